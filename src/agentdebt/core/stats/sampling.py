"""Drawing stratified samples that can be enlarged later."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from statistics import NormalDist
from typing import Any

from agentdebt.core.rating.config import Size

# A unit's strata, the coarsest first, followed by its own id.
Unit = tuple[Any, ...]


def draw_sample(units: Sequence[Unit], wanted: Size, seed: int) -> list[Unit]:
    """Draw a stratified sample of the wanted size, or else of the size by Cochran's formula."""
    size = wanted.size or cochran_size(len(units), wanted.confidence, wanted.margin)
    return draw_order(units, seed)[:size]


def cochran_size(population: int, confidence: float, margin: float) -> int:
    """Return Cochran's sample size, corrected for a finite population.

    It assumes a proportion of one half, which is the worst case.
    """
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    unbounded = (z / (2 * margin)) ** 2
    return math.ceil(population * unbounded / (population + unbounded - 1)) if population else 0


def draw_order(units: Sequence[Unit], seed: int) -> list[Unit]:
    """Order the units so that the first n, for every n, are a proportional stratified sample.

    Each unit is equally likely to take each place, so it is drawn with probability n / N exactly,
    even where its stratum is too small to be owed a whole unit.
    """
    return _order(sorted(units), 0, seed) if units else []


def _order(units: list[Unit], depth: int, seed: int) -> list[Unit]:
    if depth == len(units[0]) - 1:
        return sorted(units, key=lambda unit: _chance(seed, unit))
    strata = [list(stratum) for _, stratum in groupby(units, lambda unit: unit[depth])]
    if len(strata) == 1:
        return _order(units, depth + 1, seed)
    # Halves of equal size keep rounding errors from adding up.
    middle = min(accumulate(map(len, strata[:-1])), key=lambda end: abs(2 * end - len(units)))
    halves = _order(units[:middle], depth, seed), _order(units[middle:], depth, seed)
    return list(_interleave(*halves, start=_chance(seed, units[middle][: depth + 1])))


def _interleave(first: list[Unit], second: list[Unit], start: int) -> Iterator[Unit]:
    """Merge two orders by systematic sampling: `first` is served whenever it is owed a unit."""
    total = len(first) + len(second)
    firsts, seconds = iter(first), iter(second)
    for place in range(total):
        owed = (start + place * len(first)) % total + len(first)
        yield next(firsts if owed >= total else seconds)


def _chance(seed: int, about: Unit) -> int:
    """Return a pseudo-random number for a unit or a stratum.

    It is a hash, so that the draw within a stratum depends on no other, nor on a library's version.
    """
    text = "\0".join(map(str, (seed, *about)))
    return int.from_bytes(hashlib.sha256(text.encode()).digest())
