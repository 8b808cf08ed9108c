"""Effect sizes, each with its interval at 1 - alpha for independent units."""

import math
from collections.abc import Callable
from typing import TypedDict

import numpy as np
from scipy import optimize, special

from agentdebt.core.stats.noise import Floats

# SciPy's noncentral distributions take seconds, or fail, far out; there they are all but normal.
_FAR = 1e5


class Effect(TypedDict):
    effect_measure: str
    effect_size: float
    effect_low: float | None
    effect_high: float | None


def effect(measure: str, size: float, low: float | None, high: float | None) -> Effect:
    """Return an effect as the fields of an `Outcome`."""
    return Effect(effect_measure=measure, effect_size=size, effect_low=low, effect_high=high)


def _enclosed(measure: str, size: float, low: float, high: float) -> Effect:
    """Return an effect whose interval is widened to hold the estimate, if need be."""
    return effect(measure, float(size), float(min(low, size)), float(max(high, size)))


def rank_biserial(signed_ranks: Floats, alpha: float) -> Effect:
    """Return the rank-biserial correlation of signed ranks.

    Its interval is Wilson's for the positive ranks' share, with the ranks' effective number. It
    excludes zero just when Wilcoxon's normal approximation rejects, and has a width even at r = 1.
    """
    total = abs(signed_ranks).sum()
    r = signed_ranks.sum() / total
    pull = special.ndtri(alpha / 2) ** 2 * np.square(signed_ranks).sum() / total**2
    reach = math.sqrt(pull * (1 - r**2 + pull))
    low, high = np.clip([(r - reach) / (1 + pull), (r + reach) / (1 + pull)], -1, 1)
    return _enclosed("rank_biserial", r, low, high)


def cohen_dz(t: float, n: int, alpha: float) -> Effect:
    """Return Cohen's dz, with an interval from the noncentral t distribution."""
    if t**2 > _FAR:
        ends = np.sort(np.sign(t) * _far_ends(abs(t), n - 1, alpha))
    else:
        ends = special.nctdtrinc(n - 1, _tails(alpha), t)
    return _enclosed("cohen_dz", *(np.array([t, *ends]) / math.sqrt(n)))


def kendall_w(q: float, n: int, arms: int, alpha: float) -> Effect:
    """Return Kendall's W, with an interval from the noncentral chi-squared distribution.

    The interval errs on the wide side as W grows.
    """
    ends = _shifts(lambda x, shift: special.chndtr(x, arms - 1, shift), q, arms - 1, alpha)
    return _enclosed("kendall_w", *np.minimum(np.array([q, *ends]) / (n * (arms - 1)), 1))


def partial_eta_squared(f: float, above: float, below: float, alpha: float) -> Effect:
    """Return partial eta squared, with an interval from the noncentral F distribution.

    `above` and `below` are the numerator's and the denominator's degrees of freedom.
    """

    def cdf(x: float, shift: float) -> float:
        return float(special.ncfdtr(above, below, shift, x / above))

    if (estimate := f * above) > _FAR:
        ends = _far_ends(math.sqrt(estimate), below, alpha) ** 2
    else:
        ends = _shifts(cdf, estimate, above, alpha)
    shifts = np.array([estimate, *ends])
    return _enclosed("partial_eta_squared", *(shifts / (shifts + below)))


def _tails(alpha: float) -> Floats:
    return np.array([1 - alpha / 2, alpha / 2])


def _far_ends(t: float, freedom: float, alpha: float) -> Floats:
    """Approximate the interval of a very large noncentrality of t.

    The errors of the mean and of the standard deviation are added as if both were normal.
    """
    by_deviation = t * (np.sqrt(special.chdtri(freedom, _tails(alpha)) / freedom) - 1)
    return np.asarray(t + np.hypot(by_deviation, special.ndtri(alpha / 2)) * [-1, 1])


def _shifts(
    cdf: Callable[[float, float], float], statistic: float, by_chance: float, alpha: float
) -> Floats:
    """Return the two noncentralities that would put the statistic at the edge of either tail.

    For the upper one, the statistic is taken as at least `by_chance`, its mean without an effect.
    Otherwise the interval would shrink to zero.
    """

    def solve(x: float, tail: float) -> float:
        if cdf(x, 0) <= tail:
            return 0.0
        beyond = x + 1
        while cdf(x, beyond) > tail:
            beyond *= 2
        return float(optimize.brentq(lambda shift: cdf(x, shift) - tail, 0, beyond))

    return np.array([solve(statistic, 1 - alpha / 2), solve(max(statistic, by_chance), alpha / 2)])
