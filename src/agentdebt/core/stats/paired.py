"""The registered tests: of paired differences, and of several arms measured on the same units."""

import math
from dataclasses import replace

import numpy as np
from scipy import special
from statsmodels.stats.diagnostic import normal_ad

from agentdebt.core.stats import effects
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.outcome import Outcome
from agentdebt.core.stats.ranks import friedman, signed_rank_p, signed_ranks, too_few

FEWEST_FOR_NORMALITY = 8


def anderson_darling(values: Floats) -> tuple[float, float]:
    """Return the statistic and the p-value of the Anderson-Darling test of normality."""
    with np.errstate(divide="ignore"):  # Sparse data gives an infinite statistic, and p = 0.
        statistic, p = normal_ad(values)
    return float(statistic), float(p)


def reason_for_ranks(differences: Floats, alpha: float) -> str | None:
    """Return why these differences cannot be taken as normal, or None if they can."""
    if len(differences) < FEWEST_FOR_NORMALITY:
        return f"has fewer than {FEWEST_FOR_NORMALITY} pairs"
    if np.ptp(differences) == 0:
        return "is constant"
    _, p = anderson_darling(differences)
    return f"is not normal (Anderson-Darling p = {p:.2g})" if p < alpha else None


def compare_pair(differences: Floats, parametric: bool, alpha: float) -> Outcome:
    """Run the two-sided paired t-test or Wilcoxon's signed-rank test.

    The differences must have no rounding noise and no missing value.
    """
    n = len(differences)
    higher, lower = int((differences > 0).sum()), int((differences < 0).sum())
    counted = Outcome(n, higher=higher, tied=n - higher - lower, lower=lower)
    if not parametric and (reason := too_few(n, "pairs", 2, alpha)):
        return replace(counted, not_testable=reason)
    if not higher + lower:
        reason = f"no variation: all {n} pairs are equal"
        return replace(counted, not_testable=reason, identical=True)
    if parametric:
        t = float(math.sqrt(n) * differences.mean() / differences.std(ddof=1))
        p = float(2 * special.stdtr(n - 1, -abs(t)))
        return replace(counted, test="paired_t", statistic=t, p=p, **effects.cohen_dz(t, n, alpha))
    ranks = signed_ranks(differences[differences != 0])
    return replace(
        counted,
        test="wilcoxon",
        statistic=float(ranks[ranks > 0].sum()),
        p=signed_rank_p(ranks),
        **effects.rank_biserial(ranks, alpha),
    )


def compare_arms(blocks: Floats, parametric: bool, alpha: float) -> Outcome:
    """Run the repeated-measures ANOVA or Friedman's test. Rows are arms, and columns units."""
    arms, n = blocks.shape
    if not parametric and (reason := too_few(n, "complete blocks", arms, alpha)):
        return Outcome(n, not_testable=reason)
    if (blocks == blocks[0]).all():
        reason = f"no variation: the arms are equal in all {n} blocks"
        return Outcome(n, not_testable=reason, identical=True)
    if parametric:
        return _repeated_measures_anova(blocks, alpha)
    q, p = friedman(blocks)
    return Outcome(n, "friedman", q, p, **effects.kendall_w(q, n, arms, alpha))


def _repeated_measures_anova(blocks: Floats, alpha: float) -> Outcome:
    """Compute what pingouin's `rm_anova` does, without the seconds that it takes to import."""
    arms, n = blocks.shape
    within = blocks - blocks.mean(axis=0)
    residuals = within - within.mean(axis=1, keepdims=True)
    products = residuals @ residuals.T
    effect, error = n * (within.mean(axis=1) ** 2).sum(), products.trace()
    f, freedom = float((n - 1) * effect / error), np.array([1, n - 1]) * (arms - 1)
    epsilon = error**2 / ((arms - 1) * (products**2).sum())
    above, below = epsilon * freedom
    uncorrected = special.fdtrc(*freedom, f)
    return Outcome(
        n,
        "rm_anova",
        f,
        float(special.fdtrc(above, below, f)),
        note=f"Greenhouse-Geisser epsilon = {epsilon:.6g}; uncorrected p = {uncorrected:.5g}",
        **effects.partial_eta_squared(f, above, below, alpha),
    )
