"""Sums by key, for more keys than a dictionary can afford: 16 bytes each."""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Amounts = NDArray[np.int64]
Positions = NDArray[np.intp]

_RECENT_KEYS, _GROWTH = 30_000, 20


class Sums(NamedTuple):
    """A sum for each key, in two parallel arrays."""

    keys: Keys  # distinct, in order
    values: Amounts

    def among(self, keys: Keys) -> tuple[Positions, Positions]:
        """Return where the keys that both have lie in `keys`, and where in these sums.

        The keys must be distinct and sorted.
        """
        if len(self.keys) < len(keys):  # The shorter array is looked up in the longer.
            return _found(self.keys, keys)[::-1]
        return _found(keys, self.keys)

    def joined(self, other: "Sums") -> "Sums":
        """Return these sums, but for those of 0, with those of other keys."""
        own = self if (kept := self.values != 0).all() else Sums(*(side[kept] for side in self))
        if not len(own.keys):
            return other
        at = own.keys.searchsorted(other.keys) + np.arange(len(other.keys))
        is_own = np.ones(len(own.keys) + len(at), bool)
        is_own[at] = False
        both = Sums(np.empty(len(is_own), np.uint64), np.empty(len(is_own), np.int64))
        both.keys[at], both.keys[is_own] = other.keys, own.keys
        both.values[at], both.values[is_own] = other.values, own.values
        return both


class Tally:
    """Sums by key that can be added to cheaply.

    A key's sum changes in place. New keys gather in a small array and then in a larger one, so that
    their cost does not grow with the largest.
    """

    def __init__(self) -> None:
        self._levels = [_empty(), _empty(), _empty()]

    def get(self, keys: Keys) -> Amounts:
        """Return each key's sum, or 0 if it has none. The keys must be distinct and sorted."""
        sums = np.zeros(len(keys), np.int64)
        for level in self._levels:
            asked, held = level.among(keys)
            sums[asked] = level.values[held]
        return sums

    def add(self, change: Sums) -> Amounts:
        """Add to some keys' sums, and return what those were before."""
        before, is_new = np.zeros(len(change.keys), np.int64), np.ones(len(change.keys), bool)
        for level in self._levels:
            asked, held = level.among(change.keys)
            before[asked], is_new[asked] = level.values[held], False
            level.values[held] += change.values[asked]
        if is_new.any():
            self._take_in(Sums(change.keys[is_new], change.values[is_new]))
        return before

    def _take_in(self, new: Sums) -> None:
        for at, most in enumerate((_RECENT_KEYS, _RECENT_KEYS * _GROWTH, inf)):
            self._levels[at] = self._levels[at].joined(new)
            if len(self._levels[at].keys) <= most:
                return
            new, self._levels[at] = self._levels[at], _empty()


def net(keys: Keys, amounts: Amounts) -> Sums:
    """Add up the amounts by key, and drop the keys whose sum is 0."""
    order = keys.argsort()
    keys, amounts = keys[order], amounts[order]
    if (differs := keys[1:] != keys[:-1]).all():
        return Sums(keys, amounts)
    starts = np.flatnonzero(np.concatenate([[True], differs]))
    values = np.add.reduceat(amounts, starts)
    return Sums(keys[starts[values != 0]], values[values != 0])


def _found(few: Keys, many: Keys) -> tuple[Positions, Positions]:
    """Return where the keys that two sorted arrays share lie in the shorter, and in the longer."""
    at = many.searchsorted(few)
    (shared,) = (many.take(at, mode="clip") == few).nonzero() if len(few) else (at,)
    return shared, at[shared]


def _empty() -> Sums:
    return Sums(np.zeros(0, np.uint64), np.zeros(0, np.int64))
