"""Tests of whether one group's values tend to be higher than another's."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special, stats

from agentdebt.core.stats.effects import effect
from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.outcome import Outcome

_DRAWS = 5000
_AT_ONCE = 250
_FEWEST = 5  # on each side; with fewer, neither a bootstrap nor a normal curve means much
_TOO_FEW = f"fewer than {_FEWEST} on one side"
_CONSTANT = "all values are equal"


def kruskal_wallis(groups: Sequence[Floats]) -> Outcome:
    values = np.concatenate(groups)
    if not np.ptp(values):
        return Outcome(len(values), not_testable=_CONSTANT)
    result = stats.kruskal(*groups)
    return Outcome(len(values), "kruskal_wallis", float(result.statistic), float(result.pvalue))


def crude_dominance(groups: Groups, alpha: float, seed: int) -> Outcome:
    """Run Mann-Whitney's test, and estimate Cliff's delta with a percentile bootstrap."""
    (first, second), n = groups.sides, len(groups.values)
    if reason := _objection(groups):
        return Outcome(n, not_testable=reason)
    result = stats.mannwhitneyu(first, second)
    low, high = np.quantile(_resampled_deltas(first, second, seed), [alpha / 2, 1 - alpha / 2])
    delta = float(2 * result.statistic / (len(first) * len(second)) - 1)
    size = effect("cliffs_delta", delta, float(low), float(high))
    return Outcome(n, "mann_whitney", float(result.statistic), float(result.pvalue), **size)


def common_dominance(groups: Groups, alpha: float) -> Outcome:
    """Run van Elteren's test, and average the strata's Cliff's deltas with its weights.

    The interval uses the test's variance, which even a stratum of two units has.
    """
    n = len(groups.values)
    if reason := _objection(groups):
        return Outcome(n, not_testable=reason)
    sizes, firsts = np.bincount(groups.strata), np.bincount(groups.strata, groups.in_first)
    ranks = pd.Series(groups.values).groupby(groups.strata).rank().to_numpy()
    scores = ranks / (sizes + 1)[groups.strata] - 0.5
    pairs = firsts * (sizes - firsts)
    error = math.sqrt(pairs / (sizes * (sizes - 1)) @ np.bincount(groups.strata, scores**2))
    if not error:
        return Outcome(n, not_testable="the values vary in no stratum")
    total, scale = float(scores @ groups.in_first), 2 / float((pairs / (sizes + 1)).sum())
    reach = float(-special.ndtri(alpha / 2)) * error
    low, high = max(-1, (total - reach) * scale), min(1, (total + reach) * scale)
    size = effect("cliffs_delta", total * scale, low, high)
    p = float(2 * special.ndtr(-abs(total) / error))
    return Outcome(n, "van_elteren", total / error, p, **size)


def _objection(groups: Groups) -> str | None:
    """Return why the groups cannot be tested, if they cannot."""
    if min(map(len, groups.sides)) < _FEWEST:
        return _TOO_FEW
    return None if np.ptp(groups.values) else _CONSTANT


def _resampled_deltas(first: Floats, second: Floats, seed: int) -> Floats:
    """Return Cliff's delta for each resample.

    Only a value's place among the smaller group's values matters, so counts of places are drawn.
    """
    if len(second) > len(first):
        return -_resampled_deltas(second, first, seed)
    levels, counts = np.unique(second, return_counts=True)
    # Even places lie between two levels, odd ones on a level.
    places = np.searchsorted(levels, first) + np.searchsorted(levels, first, "right")
    places, weights = np.unique(places, return_counts=True)
    random, deltas = np.random.default_rng(seed), []
    for _ in range(_DRAWS // _AT_ONCE):
        drawn = random.multinomial(len(second), counts / len(second), _AT_ONCE)
        below = np.pad(drawn.cumsum(axis=1), ((0, 0), (1, 0))) / len(second)
        lead = below[:, places // 2] + below[:, (places + 1) // 2] - 1
        own = random.multinomial(len(first), weights / len(first), _AT_ONCE)
        deltas.append((own * lead).sum(axis=1) / len(first))
    return np.concatenate(deltas)
