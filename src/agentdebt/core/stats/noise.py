"""Telling real differences from rounding errors, which a rank test would count like any other.

No fixed number of decimals can: an error in a sum of 1e9 outweighs a real change of a share.
"""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_RELATIVE_ERROR = 32 * np.finfo(float).eps
_CANCELLED = 1e-9


def float_noise(values: ArrayLike) -> Floats:
    """Return a bound on the rounding error of a little arithmetic on each value."""
    return np.asarray(_RELATIVE_ERROR * np.abs(values), dtype=float)


def denoise(differences: ArrayLike, noise: ArrayLike) -> Floats:
    """Return the differences without their rounding errors.

    Those within their noise of zero become zero, and those within it of each other's size get the
    same size.
    """
    values = np.asarray(differences, dtype=float)
    bounds = np.broadcast_to(np.asarray(noise, dtype=float), values.shape)
    sizes = np.abs(values)
    real = np.flatnonzero(sizes > bounds)
    order = real[np.argsort(sizes[real])]
    ordered, bounds = sizes[order], bounds[order]
    firsts = ordered.copy()
    firsts[1:][np.diff(ordered) <= np.minimum(bounds[1:], bounds[:-1])] = 0
    firsts = np.maximum.accumulate(firsts)
    # Dense values are each close to the next, yet none may move further than its noise.
    tied = np.where(ordered - firsts <= bounds, firsts, ordered)
    clean = np.zeros(len(values))
    clean[order] = np.copysign(tied, values[order])
    return clean


def denoise_blocks(blocks: Floats, noise: Floats) -> Floats:
    """Return the blocks with a column's values made equal where they are within its noise."""
    blocks = blocks.copy()
    for earlier, later in combinations(blocks, 2):
        np.copyto(later, earlier, where=abs(later - earlier) <= noise)
    return blocks


def clean_mean(values: Floats) -> float:
    """Return the mean: exactly zero if the values cancel out, and NaN if there are none."""
    if not len(values):
        return np.nan
    mean = float(values.mean())
    return 0.0 if abs(mean) <= _CANCELLED * np.abs(values).mean() else mean
