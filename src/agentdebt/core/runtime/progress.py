"""What a long job is doing, as a line now and then: parallel jobs cannot share a bar."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from agentdebt.core.runtime import job_log

Item = TypeVar("Item")

# Seconds between two lines. They come less often as the job goes on.
FIRST_PAUSE, _LONGEST_PAUSE = 30.0, 600.0


@dataclass(eq=False)
class Count:
    what: str
    total: int | None
    done: int = 0

    def __str__(self) -> str:
        of = "" if self.total is None else f" of {self.total:,}"
        return f"{self.done:,}{of} {self.what}"


_under_way: list[object] = []


@contextmanager
def doing(step: object) -> Iterator[None]:
    """Name this step in the job's progress lines for as long as it lasts."""
    _under_way.append(step)
    try:
        yield
    finally:
        _under_way.remove(step)


@contextmanager
def counting(what: str, total: int | None = None) -> Iterator[Count]:
    """Show a count in the progress lines, as in `12 of 80 tasks built`. Add to its `done`."""
    with doing(count := Count(what, total)):
        yield count


def counted(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, and count them in the job's progress lines."""
    with counting(what, len(items) if isinstance(items, Sized) else total) as count:
        for item in items:
            yield item
            count.done += 1


@contextmanager
def reported(name: str) -> Iterator[None]:
    """Print the progress lines of the job with this name for as long as it lasts."""
    began, ended = time.monotonic(), threading.Event()

    def report() -> None:
        age = 0.0
        while not ended.wait(min(max(FIRST_PAUSE, age / 4), _LONGEST_PAUSE)):
            minutes, seconds = divmod(round(age := time.monotonic() - began), 60)
            state = ", ".join(map(str, _under_way)) or "at work"
            job_log.note(state)
            with suppress(OSError):  # Not `print`, whose lock a forked child might inherit.
                os.write(2, f"  {name}, after {minutes}:{seconds:02}: {state}\n".encode())

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
