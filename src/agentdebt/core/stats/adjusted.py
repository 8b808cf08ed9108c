"""The difference between two groups' means, like for like, where units are not independent.

It is the group's coefficient in a least-squares fit with an intercept for each stratum.
docs/method/statistics.md states the method, and benchmarks/field_nulls.py measures it.
"""

import math
from typing import NamedTuple

import numpy as np

from agentdebt.core.stats.arms import Codes
from agentdebt.core.stats.clustered import Estimate, pool
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.ranks import fewest_units

ENOUGH_PROJECTS = 10  # of equal weight, to speak of projects like these

_ENOUGH_NONZERO = 10  # values on each side, for the sides to show their own spread
_FEWEST_FILES = 3  # of equal weight
_NOTHING = 1e-9  # of a column's size, which is all that rounding leaves of it after the fit


class Sample(NamedTuple):
    """Units of two groups. Each stratum has both, and lies in one project, as each file does."""

    values: Floats
    in_first: Floats  # 1 or 0
    weights: Floats
    covariates: Floats  # a column for each
    strata: Codes
    files: Codes
    projects: Codes


class Adjusted(NamedTuple):
    """The first group's mean minus the second's. What cannot be known is NaN.

    With `across_projects`, the interval speaks of projects like these. Otherwise it speaks of
    these alone, and takes only their files for independent.
    """

    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    across_projects: bool = False


def adjusted_difference(sample: Sample, alpha: float) -> Adjusted:
    """Return the difference, with an interval that leaves out zero just if p is below `alpha`."""
    if not len(sample.values):
        return Adjusted()
    group, outcome = _residuals(sample)
    if not (information := float(group @ group)):  # The covariates tell the groups apart.
        return Adjusted()
    difference = float(group @ outcome) / information
    across = _freedom(sample.projects, group) >= ENOUGH_PROJECTS - 1 - _NOTHING
    clusters = sample.projects if across else sample.files
    freedom, firsts = _freedom(clusters, group), int(sample.in_first.sum())
    is_small = min(firsts, len(group) - firsts) < fewest_units(2, alpha)
    if is_small or freedom < _FEWEST_FILES - 1 - _NOTHING or not outcome.any():
        return Adjusted(difference, across_projects=across)

    # A stratum's own mean is fitted, which shrinks its residuals. A project holds whole strata.
    leverage = sample.weights / np.bincount(sample.strata, sample.weights)[sample.strata]
    terms = group / information / (1 if across else np.sqrt(1 - leverage))
    shares = np.bincount(clusters, group**2) / information
    left = np.bincount(clusters, terms * (outcome - difference * group))
    own = at_zero = Estimate(difference, math.sqrt((left**2 / (1 - shares)).sum()), freedom)
    nonzero = np.bincount(sample.in_first.astype(int), sample.values != 0)
    if is_sparse := nonzero.min() < _ENOUGH_NONZERO or not own.error:
        error = _error_if_alike(sample.strata, clusters, group / information, outcome)
        at_zero = Estimate(difference, error, math.inf)
    reaches = [estimate.interval(alpha)[1] - difference for estimate in (own, at_zero)]
    near, far = _towards_zero(abs(difference), *reaches), max(reaches)
    down, up = (near, far) if difference > 0 else (far, near)
    low, high = difference - down, difference + up
    if is_sparse:  # This widens no end across zero, so the test stays as it is.
        down, up = _unseen(sample, alpha)
        low = low if low > 0 else min(low, difference - down)
        high = high if high < 0 else max(high, difference + up)
    return Adjusted(difference, low, high, at_zero.p(), across)


def _residuals(sample: Sample) -> tuple[Floats, Floats]:
    """Return what the strata and the covariates leave of the group and of the values, weighted."""
    strata, weights = sample.strata, sample.weights
    columns = np.column_stack([sample.in_first, sample.values, sample.covariates])
    sums = np.column_stack([np.bincount(strata, weights * column) for column in columns.T])
    means = sums / np.bincount(strata, weights)[:, None]

    def cleaned(left: Floats, whole: Floats) -> Floats:
        is_left = np.linalg.norm(left, axis=0) > _NOTHING * np.linalg.norm(whole, axis=0)
        return np.asarray(left * is_left)

    roots = np.sqrt(weights)[:, None]
    centred = cleaned((columns - means[strata]) * roots, columns * roots)
    both, covariates = centred[:, :2], centred[:, 2:]
    left = cleaned(both - covariates @ np.linalg.lstsq(covariates, both)[0], both)
    return left[:, 0], left[:, 1]


def _freedom(clusters: Codes, group: Floats) -> float:
    """Return Bell and McCaffrey's degrees of freedom, by how much each cluster tells."""
    weights = np.bincount(clusters, group**2)
    weights = weights[weights > _NOTHING * weights.sum()]
    return pool(np.zeros(len(weights)), weights).freedom if len(weights) > 1 else 0


def _error_if_alike(strata: Codes, clusters: Codes, factors: Floats, outcome: Floats) -> float:
    """Return the standard error that the difference would have if the two groups were alike.

    A side with few events seems to have no spread, so both sides' is pooled, as in Mantel and
    Haenszel's test. That is multiplied by the clusters' design effect.
    """
    spreads = np.bincount(strata, outcome**2) / (np.bincount(strata) - 1)
    pooled, terms = float(np.bincount(strata, factors**2) @ spreads), factors * outcome
    squares = np.bincount(clusters, terms) ** 2
    if not squares.any():
        return math.sqrt(pooled)
    # The floor keeps one cluster alone from deciding, as a single revert otherwise could.
    return math.sqrt(max(pooled * squares.sum() / (terms @ terms), squares.max() / 2))


def _unseen(sample: Sample, alpha: float) -> tuple[float, float]:
    """Return how far down and up the difference could lie for extremes that one side has missed."""
    second, first = 1 - (alpha / 2) ** (1 / np.bincount(sample.in_first.astype(int)))
    bottom, top = -sample.values.min(initial=0), sample.values.max(initial=0)
    return max(first * bottom, second * top), max(first * top, second * bottom)


def _towards_zero(size: float, reach: float, reach_at_zero: float) -> float:
    """Return how far an interval reaches towards zero from a difference of this size.

    As in Wilson's interval, the end is tested with the variance that holds there. That is taken
    to change evenly between the difference and zero.
    """
    if size <= reach_at_zero:
        return reach_at_zero
    pull = (reach_at_zero**2 - reach**2) / size / 2
    return pull + math.hypot(pull, reach)
