"""Following lines from one version of a file to the next, as `git blame` does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from agentdebt.core.git.diffs import FILE_START, LineEdit, hunks_in
from agentdebt.core.git.store import Store

Mark = TypeVar("Mark")

_AT_ONCE = 1000  # pairs of blobs, whose diffs are in memory together
_NUMBER = re.compile(rb"diff --git a/(\d+)")


def edited_marks(
    marks: list[Mark | None], hunks: Iterable[LineEdit], mark: Mark | None = None
) -> tuple[list[Mark | None], list[Mark | None]]:
    """Return the mark of each line of a file after the hunks, and the marks that they remove.

    Added lines get `mark`. A file's list may stop anywhere after its last line that has one.
    """
    new: list[Mark | None] = []
    gone: list[Mark | None] = []
    done = 0
    for removed, added in hunks:
        start, stop = removed.start - 1, removed.stop - 1
        kept = marks[done:start]
        new += kept + [None] * (start - done - len(kept)) + [mark] * len(added)
        gone += marks[start:stop]
        done = stop
    return new + marks[done:], gone


def hunks_between(store: Store, blobs: Iterable[tuple[str, str]]) -> Iterator[list[LineEdit]]:
    """Yield what `Store.hunks` returns for each pair of an old and a new blob, but faster.

    Git takes many pairs at once only as two trees, which are written to the store.
    """
    waiting = iter(blobs)
    while pairs := list(islice(waiting, _AT_ONCE)):
        old, new = (_tree_of(store, side) for side in zip(*pairs, strict=True))
        diff = store.git("diff-tree", "--text", "--unified=0", "--ignore-all-space", old, new)
        parts = ((_NUMBER.match(part), part) for part in FILE_START.split(diff))
        hunks = {int(number[1]): hunks_in(part) for number, part in parts if number}
        yield from (hunks.get(at, []) for at in range(len(pairs)))


def _tree_of(store: Store, blobs: Sequence[str]) -> str:
    entries = "".join(f"100644 blob {blob}\t{at}\n" for at, blob in enumerate(blobs))
    return store.git("mktree", stdin=entries.encode()).decode().strip()
