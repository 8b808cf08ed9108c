"""Tests of whether an event is more common in one group than in another."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special, stats

from agentdebt.core.stats.effects import effect
from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.outcome import Outcome

_SMALL = 5  # an expected count below which the chi-squared distribution does not fit
_REACH = 40  # beyond any log odds ratio of real counts
_CONSTANT = "the event is in all of them or in none"


def across_groups(groups: Sequence[Floats]) -> Outcome:
    """Run the chi-squared test of whether an event's rate differs among several groups."""
    table = np.array([[group.sum(), len(group) - group.sum()] for group in groups])
    n = int(table.sum())
    if not table.sum(axis=0).all():
        return Outcome(n, not_testable=_CONSTANT)
    result = stats.chi2_contingency(table)
    if (result.expected_freq < _SMALL).mean() > 0.2 or result.expected_freq.min() < 1:
        return Outcome(n, not_testable="too few events for the chi-squared test")
    return Outcome(n, "chi_squared", float(result.statistic), float(result.pvalue))


def crude_odds(groups: Groups, alpha: float) -> Outcome:
    """Estimate and test the odds ratio, ignoring the strata.

    The test is chi-squared with Yates's correction, and the interval Woolf's. With small counts,
    they are Fisher's test and an exact interval.
    """
    table = np.array([[side.sum(), len(side) - side.sum()] for side in groups.sides], dtype=int)
    if not table.sum(axis=0).all():
        return Outcome(len(groups.values), not_testable=_CONSTANT)
    result, fisher = stats.chi2_contingency(table), stats.fisher_exact(table)
    if result.expected_freq.min() < _SMALL or not table.all():
        exact = common_odds(groups, alpha)
        test, statistic, p = "fisher", None, fisher.pvalue
        low, high = exact.effect_low, exact.effect_high
    else:
        test, statistic, p = "chi_squared", float(result.statistic), result.pvalue
        reach = math.exp(-special.ndtri(alpha / 2) * math.sqrt((1 / table).sum()))
        low, high = fisher.statistic / reach, fisher.statistic * reach
    size = effect("odds_ratio", float(fisher.statistic), low, high)
    return Outcome(len(groups.values), test, statistic, float(p), **size)


def common_odds(groups: Groups, alpha: float) -> Outcome:
    """Estimate and test the strata's common odds ratio, by exact conditional logistic regression.

    It holds with rare events and tiny strata. The interval excludes 1 just when p is below alpha.
    """
    tables = [own for own in groups.tables() if 0 < own[2] < own[3]]
    if not tables:
        return Outcome(len(groups.values), not_testable="the event varies in no stratum")
    nulls = [_null(*margins) for _, *margins in tables]
    seen = sum(first - max(0, size + ones - total) for first, size, ones, total in tables)
    most = sum(len(null) - 1 for null in nulls)
    # Far from the estimate, the chances of counts near the observed one would underflow.
    centre = _mantel_haenszel(tables)
    near = _convolved(nulls, centre)

    def chances(log_odds: float) -> Floats:
        return _tilted(near, log_odds - centre)

    def solve(weights: Floats, target: float) -> float:
        found = optimize.brentq(lambda at: chances(at) @ weights - target, -_REACH, _REACH)
        return math.exp(found)

    counts, null = np.arange(most + 1.0), _tilted(_convolved(nulls, 0), 0)
    p = min(1.0, 2 * float(min(null[: seen + 1].sum(), null[seen:].sum())))
    ratio = 0.0 if not seen else math.inf if seen == most else solve(counts, seen)
    low = solve((counts >= seen).astype(float), alpha / 2) if seen else 0.0
    high = solve((counts <= seen).astype(float), alpha / 2) if seen < most else math.inf
    size = effect("odds_ratio", ratio, low, high)
    return Outcome(len(groups.values), "exact_conditional", p=p, **size)


def _null(size: int, ones: int, total: int) -> Floats:
    """Return the log probability, up to a constant, of each possible count in the first group."""
    counts = np.arange(max(0, size + ones - total), min(size, ones) + 1)
    cells = counts, size - counts, ones - counts, total - size - ones + counts
    return np.asarray(-special.gammaln(np.array(cells) + 1).sum(axis=0))


def _mantel_haenszel(tables: list[tuple[int, int, int, int]]) -> float:
    """Return the logarithm of the Mantel-Haenszel odds ratio, kept finite."""
    first, size, ones, total = np.array(tables, dtype=float).T
    above = (first * (total - size - ones + first) / total).sum()
    below = ((size - first) * (ones - first) / total).sum()
    return math.log((above or 0.1) / (below or 0.1))


def _convolved(nulls: list[Floats], log_odds: float) -> Floats:
    """Return the log probability of each total of the strata's counts, under this odds ratio."""
    chances = np.ones(1)
    for null in nulls:
        chances = np.convolve(chances, _tilted(null, log_odds))
    with np.errstate(divide="ignore"):
        return np.log(chances)


def _tilted(log_chances: Floats, log_odds: float) -> Floats:
    """Return the probabilities of the counts after the odds are multiplied by `exp(log_odds)`."""
    return np.asarray(special.softmax(log_chances + log_odds * np.arange(len(log_chances))))
