"""Dividing a large study's tasks among jobs, so that more tasks leave most batches as they are.

Each task has a fixed place on a line, next to the others of its project. The line is halved until
no stretch holds too many. A batch is a stretch, and its name says which.
"""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator

Task = tuple[str, str]  # project and issue

_BITS = 64


def divide(tasks: Iterable[Task], size: int) -> dict[str, list[Task]]:
    """Return batches of at most `size` tasks, by their names."""
    placed = sorted((_place(task), task) for task in tasks)

    def halve(start: int, depth: int) -> Iterator[tuple[str, list[Task]]]:
        length = 1 << _BITS - depth
        first, end = bisect_left(placed, (start,)), bisect_left(placed, (start + length,))
        if end - first > size and depth < _BITS:
            yield from halve(start, depth + 1)
            yield from halve(start + length // 2, depth + 1)
        elif end > first:
            yield f"{start:016x}-{depth}", [task for _, task in placed[first:end]]

    return dict(halve(0, 0))


def holds(batch: str, task: Task) -> bool:
    """Return whether the task belongs to the batch of this name."""
    start, depth = batch.split("-")
    return (int(start, 16) ^ _place(task)) >> _BITS - int(depth) == 0


def _place(task: Task) -> int:
    return int.from_bytes(b"".join(hashlib.sha256(name.encode()).digest()[:4] for name in task))
