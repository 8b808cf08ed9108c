"""Which source files have changed together, in the history up to a commit."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations

from agentdebt.core.git.command import readable
from agentdebt.core.git.store import Store

FEWEST_COMMITS = 2
# A larger commit is a sweep, such as a new licence header, and says nothing of design.
MOST_FILES = 30

Pairs = frozenset[tuple[str, ...]]


class CoChanges:
    """The pairs of files that have changed together, in the history up to the commit `end`.

    The caller moves `end`. Only the commits between the old end and the new one are then read.
    """

    def __init__(self, store: Store, suffixes: tuple[str, ...]) -> None:
        self.end: str | None = None
        self._store, self._suffixes = store, suffixes
        self._counted: str | None = None
        self._commits: Counter[tuple[str, ...]] = Counter()
        self._pairs = Pairs()

    def pairs(self) -> Pairs:
        """Return the pairs of paths that at least `FEWEST_COMMITS` commits have changed together.

        Each pair is sorted. The result stays the same object until its content changes.
        """
        if self.end and self.end != self._counted:
            span = f"{self._counted}...{self.end}" if self._counted else self.end
            flipped: set[tuple[str, ...]] = set()
            for sign, paths in self._changes(span):
                for pair in combinations(sorted(paths), 2) if len(paths) <= MOST_FILES else ():
                    self._commits[pair] += sign
                    if self._commits[pair] == FEWEST_COMMITS - (sign < 0):
                        flipped ^= {pair}
            self._counted, self._pairs = self.end, self._pairs ^ flipped if flipped else self._pairs
        return self._pairs

    @contextmanager
    def moved(self, paths: Mapping[str, str]) -> Iterator[None]:
        """Give the pairs of moved files to their new paths, for the length of the block.

        `paths` maps old paths to new ones. `end` must not change meanwhile.
        """
        if not paths:
            yield
            return
        pairs = self.pairs()
        if affected := {pair for pair in pairs if not paths.keys().isdisjoint(pair)}:
            renamed = (tuple(sorted({paths.get(own, own) for own in pair})) for pair in affected)
            self._pairs = pairs - affected | {pair for pair in renamed if len(pair) == 2}
        yield
        self._pairs = pairs

    def _changes(self, span: str) -> Iterator[tuple[int, list[str]]]:
        """Yield each commit's sign and source files. The sign is -1 on the span's left side."""
        options = "--left-right", "--no-merges", "--no-renames", "--name-only", "-z"
        # No path holds two slashes in a row.
        log = self._store.git("log", *options, "--format=//%m", span, "--")
        for commit in log.split(b"//")[1:]:
            names = commit[2:].removeprefix(b"\n").split(b"\0")
            paths = [path for path in map(readable, names) if path.endswith(self._suffixes)]
            yield -1 if commit.startswith(b"<") else 1, paths
