"""Two independent groups, perhaps within strata."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agentdebt.core.stats.noise import Floats


class Groups(NamedTuple):
    values: Floats
    in_first: NDArray[np.bool_]
    strata: NDArray[np.intp]  # numbered from 0

    @property
    def sides(self) -> tuple[Floats, Floats]:
        return self.values[self.in_first], self.values[~self.in_first]

    def comparable(self) -> "Groups":
        """Return the groups without the strata that have only one of them."""
        sizes, firsts = np.bincount(self.strata), np.bincount(self.strata, self.in_first)
        kept = ((firsts > 0) & (firsts < sizes))[self.strata]
        _, strata = np.unique(self.strata[kept], return_inverse=True)
        return Groups(self.values[kept], self.in_first[kept], strata)

    def tables(self) -> Iterator[tuple[int, int, int, int]]:
        """Yield four counts per stratum: the first group's ones and size, then both groups'.

        The values must be 0 or 1.
        """
        parts = self.values * self.in_first, self.in_first, self.values, None
        return zip(*(np.bincount(self.strata, p).astype(int).tolist() for p in parts), strict=True)
