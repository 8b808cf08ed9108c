"""Duplicated code: every run of `WINDOW` tokens that occurs elsewhere too."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agentdebt.code.analyzers.syntax.lines import unpack_tokens
from agentdebt.code.analyzers.syntax.tally import Keys, Positions, Sums, Tally, net

WINDOW = 100

_FILES_AT_ONCE = 200
# The tally holds, for each window, the number of files that have it, and above that the sum of
# their numbers. So when one file is left, the tally says which.
_COUNT_BITS = 24
_COUNT = (1 << _COUNT_BITS) - 1
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_NO_KEYS = np.zeros(0, np.uint64)


class Windows(NamedTuple):
    """The runs of `WINDOW` tokens in one file."""

    hashes: Keys  # by the window's first token
    keys: Keys  # the same, distinct and in order
    repeated: Positions  # the windows that the file has again, clear of themselves
    lines: NDArray[np.int32]  # by token


class Block(NamedTuple):
    """A stretch of a file in which every token lies in a duplicated window."""

    tokens: range
    lines: range


class Duplication:
    """Finds duplicated code among a set of files, as files come and go."""

    def __init__(self) -> None:
        self._files: dict[str, Windows] = {}
        self._tally = Tally()
        self._shared = Tally()  # 1 for a window that several files have: few, so quick to search
        self._numbers: dict[str, int] = {}
        self._paths: list[str] = []

    def update(self, files: Mapping[str, Windows | None]) -> set[str]:
        """Set these paths' files, or remove them, and return the paths that this may affect."""
        paths, affected = list(files), set(files)
        for at in range(0, len(paths), _FILES_AT_ONCE):
            keys: list[Keys] = []
            amounts: list[int] = []
            for path in paths[at : at + _FILES_AT_ONCE]:
                keys += _unshared(self._files.pop(path, None), new := files[path])
                amount = self._number(path) << _COUNT_BITS | 1
                amounts += -amount, amount
                if new:
                    self._files[path] = new
            change = net(np.concatenate(keys), np.repeat(amounts, list(map(len, keys))))
            if not len(change.keys):
                continue
            before = self._tally.add(change)
            after = before + change.values
            turned = (after & _COUNT > 1).astype(np.int64) - (before & _COUNT > 1)
            if len(where := np.flatnonzero(turned)):
                self._shared.add(Sums(change.keys[where], turned[where]))
            both = np.concatenate([before[where], after[where]])
            alone = set((both[both & _COUNT == 1] >> _COUNT_BITS).tolist())
            affected.update(self._paths[number] for number in alone)
        return affected

    def values(self, path: str) -> dict[str, float] | None:
        """Return the duplication metrics of one file, or None if it has no duplicate or is gone.

        A block's lines run from its first token to its last, with any comments between them.
        """
        if not (stretches := self._stretches(path)):
            return None
        (first, last), lines = stretches, self._files[path].lines
        shared_lines = np.count_nonzero(lines[first[1:]] == lines[last[:-1]])
        return {
            "duplicated_files": 1,
            "duplicated_blocks": len(first),
            "duplicated_tokens": int((last - first + 1).sum()),
            "duplicated_lines": int((lines[last] - lines[first] + 1).sum() - shared_lines),
        }

    def blocks(self, path: str) -> list[Block]:
        """Return a file's duplicated blocks."""
        if not (stretches := self._stretches(path)):
            return []
        lines = self._files[path].lines
        return [
            Block(range(first, last + 1), range(lines[first], lines[last] + 1))
            for first, last in zip(*stretches, strict=True)
        ]

    def twin(self, path: str, block: Block) -> tuple[str, int]:
        """Return the path and line of another place that has the block's first window."""
        first = block.tokens.start
        key = self._files[path].hashes[first]
        for other, (hashes, keys, _, lines) in sorted(self._files.items()):
            if (at := keys.searchsorted(key)) < len(keys) and keys[at] == key:
                places = np.flatnonzero(hashes == key)
                if len(apart := places[(abs(places - first) >= WINDOW) | (other != path)]):
                    return other, int(lines[apart[0]])
        raise AssertionError(f"a block of {path} has no twin")

    def _stretches(self, path: str) -> tuple[Positions, Positions] | None:
        """Return the first and the last tokens of a file's duplicated blocks, if it has any."""
        if path not in self._files:
            return None
        hashes, keys, starts, _ = self._files[path]
        if len(shared := keys[self._shared.get(keys) > 0]):
            starts = np.sort(np.concatenate([_positions(hashes, shared), starts]))
        if not len(starts):
            return None
        gaps = np.flatnonzero(starts[1:] - starts[:-1] > WINDOW)
        first = np.concatenate([starts[:1], starts[gaps + 1]])
        return first, np.concatenate([starts[gaps], starts[-1:]]) + WINDOW - 1

    def _number(self, path: str) -> int:
        if path not in self._numbers:
            self._numbers[path] = len(self._paths)
            self._paths.append(path)
        return self._numbers[path]


def windows_of(packed: bytes) -> Windows:
    """Return a file's windows, given its packed tokens."""
    codes, lines = unpack_tokens(packed)
    hashes = _rolling_hashes(codes)
    ordered = np.sort(hashes)
    again = np.flatnonzero(ordered[1:] == ordered[:-1])
    if not len(again):
        return Windows(hashes, ordered, again, lines)
    at = _positions(hashes, ordered[again])
    key_at = np.searchsorted(ordered[again], hashes[at])
    first, last = np.full(len(again), len(hashes)), np.zeros(len(again), int)
    np.minimum.at(first, key_at, at)
    np.maximum.at(last, key_at, at)
    apart = np.maximum(at - first[key_at], last[key_at] - at) >= WINDOW
    return Windows(hashes, np.delete(ordered, again), at[apart], lines)


def _unshared(old: Windows | None, new: Windows | None) -> tuple[Keys, Keys]:
    """Return the windows that only one version of a file has, and those that only the other."""
    gone, come = (own.keys if own else _NO_KEYS for own in (old, new))
    if not len(gone) or not len(come):
        return gone, come
    both = np.concatenate([gone, come])
    order = both.argsort(kind="stable")  # which only merges the two
    merged = both[order]
    differs = np.ones(len(both) + 1, bool)
    np.not_equal(merged[1:], merged[:-1], differs[1:-1])
    alone = order[differs[1:] & differs[:-1]]
    is_old = alone < len(gone)
    return both[alone[is_old]], both[alone[~is_old]]


def _positions(hashes: Keys, wanted: Keys) -> Positions:
    """Return where in `hashes` any of the sorted keys `wanted` occurs.

    These are mostly few, so a sieve of their top bits spares nearly all searches.
    """
    sieve = np.zeros(1 << 16, bool)
    sieve[wanted >> 48] = True
    at = np.flatnonzero(sieve[hashes >> 48]) if len(wanted) else np.zeros(0, np.intp)
    found: Positions = at[
        wanted.take(np.searchsorted(wanted, hashes[at]), mode="clip") == hashes[at]
    ]
    return found


def _rolling_hashes(codes: NDArray[np.uint32]) -> Keys:
    """Hash each window as a polynomial in its codes, modulo 2**64, by prefix sums."""
    if (count := len(codes) - WINDOW + 1) <= 0:
        return _NO_KEYS
    powers, inverses = _powers(len(codes).bit_length())
    sums = np.zeros(len(codes) + 1, np.uint64)
    (codes * powers[: len(codes)]).cumsum(out=sums[1:])
    hashes: Keys = sums[WINDOW:] - sums[:count]
    return hashes * inverses[:count]


@cache
def _powers(bits: int) -> list[Keys]:
    """Return the first 2**bits powers of the base, and those of its inverse."""
    return [np.full(1 << bits, base, np.uint64).cumprod() for base in (_BASE, _INVERSE)]
