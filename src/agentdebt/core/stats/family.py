"""A registered family of comparisons: one normality decision, an omnibus test, and contrasts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from agentdebt.core.stats.arms import Arms, Contrast, label
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.outcome import Outcome
from agentdebt.core.stats.paired import compare_arms, compare_pair, reason_for_ranks
from agentdebt.core.stats.ranks import fewest_units

ONE_ARM = "fewer than two arms to compare"


def compare_family(
    arms: Arms, contrasts: Sequence[Contrast], alpha: float, omnibus: bool = True
) -> dict[Contrast | None, Outcome]:
    """Test each contrast, and with `omnibus` all arms together, which is under the key None.

    The omnibus test uses complete blocks, and a contrast uses all its own pairs. With two arms, the
    omnibus test is their contrast.
    """
    objection = next(_objections(arms, contrasts, alpha, omnibus), None)
    parametric = objection is None
    tested = [compare_pair(arms.pairs(own).values, parametric, alpha) for own in contrasts]
    outcomes: dict[Contrast | None, Outcome] = {}
    outcomes.update(zip(contrasts, adjust(tested, alpha), strict=True))
    if omnibus:
        outcomes[None] = tested[0] if len(arms.names) == 2 else _omnibus(arms, parametric, alpha)
    branch = objection or "parametric: Anderson-Darling rejects no paired difference"
    return {key: replace(o, branch=branch) if o.test else o for key, o in outcomes.items()}


def adjust(outcomes: Sequence[Outcome], alpha: float) -> list[Outcome]:
    """Add Bonferroni's and Benjamini and Hochberg's p-values, and the finding that follows.

    The family keeps its planned size: a contrast that cannot be tested counts as p = 1.
    """
    p = np.array([1.0 if outcome.p is None else outcome.p for outcome in outcomes])
    bonferroni, bh = np.minimum(p * len(p), 1).tolist(), benjamini_hochberg(p).tolist()
    return [
        outcome
        if outcome.p is None
        else replace(
            outcome,
            p_bonferroni=strict,
            p_bh=lenient,
            finding="robust" if strict < alpha else "borderline" if lenient < alpha else "none",
            note=outcome.note or _out_of_reach(outcome, len(outcomes), alpha),
        )
        for outcome, strict, lenient in zip(outcomes, bonferroni, bh, strict=True)
    ]


def benjamini_hochberg(p: ArrayLike) -> Floats:
    """Return the adjusted p-values. A missing one stays missing, and is no member of the family.

    SciPy's `false_discovery_control` multiplies in another order, which would change the last digit
    of about a tenth of the values in result tables.
    """
    adjusted = np.array(p, dtype=float)
    size = np.count_nonzero(~np.isnan(adjusted))
    falling = np.argsort(adjusted)[:size][::-1]
    adjusted[falling] = np.minimum.accumulate(adjusted[falling] * size / np.arange(size, 0, -1))
    return adjusted


def _omnibus(arms: Arms, parametric: bool, alpha: float) -> Outcome:
    if len(arms.names) < 2:
        return Outcome(len(arms.blocks.projects), not_testable=ONE_ARM)
    return compare_arms(arms.blocks.values, parametric, alpha)


def _objections(
    arms: Arms, contrasts: Sequence[Contrast], alpha: float, omnibus: bool
) -> Iterator[str]:
    """Yield the reasons why the family cannot have parametric tests."""
    in_blocks = list(combinations(arms.names, 2)) if omnibus else []
    for checked, subtract in ((contrasts, arms.pairs), (in_blocks, arms.pairs_in_blocks)):
        for contrast in checked:
            if reason := reason_for_ranks(subtract(contrast).values, alpha):
                yield f"rank: {label(contrast)} {reason}"


def _out_of_reach(outcome: Outcome, family: int, alpha: float) -> str | None:
    """Return a note if too few pairs differ for Wilcoxon's test to survive the correction."""
    differing, needed = outcome.n - (outcome.tied or 0), fewest_units(2, alpha / family)
    if outcome.test != "wilcoxon" or differing >= needed:
        return None
    return f"a robust finding needs {needed} pairs that differ, not {differing}"
