"""Which source files have changed together, in the history up to a commit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from heapq import heappop, heappush
from itertools import combinations
from sys import intern
from typing import NamedTuple

from agentdebt.core.git.command import readable
from agentdebt.core.git.store import Store

FEWEST_COMMITS = 2
# A larger commit is a sweep, such as a new licence header, and says nothing of design.
MOST_FILES = 30

# For each path, the others that at least `FEWEST_COMMITS` commits have changed together with it.
Partners = Mapping[str, frozenset[str]]
_Pair = tuple[str, ...]  # two paths, sorted

_OLD, _NEW = 1, 2  # bits that say which end a commit lies behind


class _Commit(NamedTuple):
    parents: list[int]  # their numbers, which are lower than its own
    paths: list[str]  # sorted; none for a merge or a sweep


class CoChanges:
    """The files that have changed together, in the history up to the commit with the id `end`.

    The caller moves `end`. Only the commits between the old end and the new one are then counted.
    """

    def __init__(self, store: Store, suffixes: tuple[str, ...], ends: Iterable[str] = ()) -> None:
        """Take the `ends` that are known to come, so that one call of git reads their history."""
        self.end: str | None = None
        self._store, self._suffixes = store, suffixes
        self._coming, self._read_ends = list(ends), list[str]()
        self._numbers: dict[str, int] = {}
        self._commits: list[_Commit] = []
        self._counted: str | None = None
        self._together: Counter[_Pair] = Counter()
        self._partners: Partners = {}

    def partners(self) -> Partners:
        """Return each path's partners. The result stays the same object until it changes."""
        if self.end and self.end != self._counted:
            if self.end not in self._numbers:
                self._read([self.end, *self._coming])
            flipped: set[_Pair] = set()
            for sign, paths in self._between(self._counted, self.end):
                for pair in combinations(paths, 2):
                    count = self._together[pair] = self._together.get(pair, 0) + sign
                    if count == FEWEST_COMMITS - (sign < 0):
                        flipped ^= {pair}
            self._counted, self._partners = self.end, _with_flipped(self._partners, flipped)
        return self._partners

    @contextmanager
    def moved(self, paths: Mapping[str, str]) -> Iterator[None]:
        """Give the partners of moved files to their new paths, for the length of the block.

        `paths` maps old paths to new ones. `end` must not change meanwhile.
        """
        if not paths:
            yield
            return
        partners = self.partners()
        old = {tuple(sorted((path, other))) for path in paths for other in partners.get(path, ())}
        rest = _with_flipped(partners, old)
        renamed = {tuple(sorted(paths.get(path, path) for path in pair)) for pair in old}
        new = [(a, b) for a, b in renamed if a != b and b not in rest.get(a, ())]
        self._partners = _with_flipped(rest, new)
        yield
        self._partners = partners

    def _read(self, ends: list[str]) -> None:
        """Read the commits up to these ends that are not known yet, parents before children."""
        asked = "".join(f"{name}\n" for name in (*ends, *(f"^{e}" for e in self._read_ends)))
        options = "--topo-order", "--reverse", "--no-renames", "--name-only", "-z", "--stdin"
        # No path holds two slashes in a row.
        log = self._store.git("log", *options, "--format=//%H %P", stdin=asked.encode())
        for entry in log.split(b"//")[1:]:
            header, _, names = entry.partition(b"\0")
            commit, *parents = header.decode().split()
            changed = map(readable, names.removeprefix(b"\n").split(b"\0"))
            paths = [intern(path) for path in changed if path.endswith(self._suffixes)]
            if commit not in self._numbers:
                self._numbers[commit] = len(self._commits)
                counted = sorted(paths) if len(paths) <= MOST_FILES else []
                self._commits.append(_Commit([self._numbers[own] for own in parents], counted))
        self._coming, self._read_ends = [], self._read_ends + ends

    def _between(self, old: str | None, new: str) -> Iterator[tuple[int, list[str]]]:
        """Yield the paths of each commit behind only one end, with -1 for `old` and 1 for `new`."""
        behind: dict[int, int] = {}
        waiting: list[int] = []  # negated, so that a commit comes out after all its children
        one_sided: set[int] = set()

        def reach(number: int, ends: int) -> None:
            if number not in behind:
                heappush(waiting, -number)
            behind[number] = behind.get(number, 0) | ends
            (one_sided.discard if behind[number] == _OLD | _NEW else one_sided.add)(number)

        reach(self._numbers[new], _NEW)
        if old:
            reach(self._numbers[old], _OLD)
        while one_sided:
            number = -heappop(waiting)
            parents, paths = self._commits[number]
            if number in one_sided:
                one_sided.remove(number)
                yield -1 if behind[number] == _OLD else 1, paths
            for parent in parents:
                reach(parent, behind[number])


def _with_flipped(partners: Partners, pairs: Iterable[_Pair]) -> Partners:
    """Return the partners with each of these pairs added, or removed if it is there."""
    flipped = defaultdict(set)
    for a, b in pairs:
        flipped[a].add(b)
        flipped[b].add(a)
    if not flipped:
        return partners
    changed = {path: partners.get(path, frozenset()) ^ own for path, own in flipped.items()}
    return {path: own for path, own in {**partners, **changed}.items() if own}
