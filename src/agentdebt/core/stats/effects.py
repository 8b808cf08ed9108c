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
    effect_low: float
    effect_high: float


def effect(measure: str, size: float, low: float, high: float) -> Effect:
    low, high = min(low, size), max(high, size)
    return Effect(
        effect_measure=measure,
        effect_size=float(size),
        effect_low=float(low),
        effect_high=float(high),
    )


def rank_biserial(signed_ranks: Floats, alpha: float) -> Effect:
    """With Wilson's interval for the positive ranks' share, from the ranks' effective number.

    It excludes zero just when Wilcoxon's normal approximation rejects, and has a width at r = 1.
    """
    total = abs(signed_ranks).sum()
    r = signed_ranks.sum() / total
    pull = special.ndtri(alpha / 2) ** 2 * np.square(signed_ranks).sum() / total**2
    reach = math.sqrt(pull * (1 - r**2 + pull))
    low, high = np.clip([(r - reach) / (1 + pull), (r + reach) / (1 + pull)], -1, 1)
    return effect("rank_biserial", r, low, high)


def cohen_dz(t: float, n: int, alpha: float) -> Effect:
    """From the noncentral t distribution."""
    if t**2 > _FAR:
        ends = np.sort(np.sign(t) * _far_ends(abs(t), n - 1, alpha))
    else:
        ends = special.nctdtrinc(n - 1, _tails(alpha), t)
    return effect("cohen_dz", *(np.array([t, *ends]) / math.sqrt(n)))


def kendall_w(q: float, n: int, arms: int, alpha: float) -> Effect:
    """From the noncentral chi-squared distribution, which errs on the wide side as W grows."""
    ends = _shifts(lambda x, shift: special.chndtr(x, arms - 1, shift), q, arms - 1, alpha)
    return effect("kendall_w", *np.minimum(np.array([q, *ends]) / (n * (arms - 1)), 1))


def partial_eta_squared(f: float, above: float, below: float, alpha: float) -> Effect:
    """From the noncentral F distribution with these degrees of freedom."""

    def cdf(x: float, shift: float) -> float:
        return float(special.ncfdtr(above, below, shift, x / above))

    if (estimate := f * above) > _FAR:
        ends = _far_ends(math.sqrt(estimate), below, alpha) ** 2
    else:
        ends = _shifts(cdf, estimate, above, alpha)
    shifts = np.array([estimate, *ends])
    return effect("partial_eta_squared", *(shifts / (shifts + below)))


def _tails(alpha: float) -> Floats:
    return np.array([1 - alpha / 2, alpha / 2])


def _far_ends(t: float, freedom: float, alpha: float) -> Floats:
    """The errors of a mean and of its standard deviation, added as if both were normal."""
    by_deviation = t * (np.sqrt(special.chdtri(freedom, _tails(alpha)) / freedom) - 1)
    return np.asarray(t + np.hypot(by_deviation, special.ndtri(alpha / 2)) * [-1, 1])


def _shifts(
    cdf: Callable[[float, float], float], statistic: float, by_chance: float, alpha: float
) -> Floats:
    """The noncentralities that would put the statistic at the edge of either tail.

    The upper one is for no less than what chance gives on average, or it would shrink to zero.
    """

    def solve(x: float, tail: float) -> float:
        if cdf(x, 0) <= tail:
            return 0.0
        beyond = x + 1
        while cdf(x, beyond) > tail:
            beyond *= 2
        return float(optimize.brentq(lambda shift: cdf(x, shift) - tail, 0, beyond))

    return np.array([solve(statistic, 1 - alpha / 2), solve(max(statistic, by_chance), alpha / 2)])
