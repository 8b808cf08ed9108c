"""A family of comparisons: one normality decision, an omnibus test, and adjusted contrasts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd
from statsmodels.stats.multitest import multipletests

from agentdebt.stats.outcome import Outcome
from agentdebt.stats.paired import (
    Floats,
    compare_arms,
    compare_pair,
    denoise,
    fewest_units,
    reason_for_ranks,
)

Contrast = tuple[str, str]  # the first minus the second


def label(contrast: Contrast) -> str:
    return " - ".join(contrast)


def compare_family(
    arms: pd.DataFrame, contrasts: Sequence[Contrast], alpha: float, omnibus: bool = True
) -> dict[Contrast | None, Outcome]:
    """`arms` has a row per unit and a column per arm. The omnibus test is under None.

    It uses the complete rows, whereas each contrast uses all its own pairs.
    """
    differences = {contrast: _differences(arms, contrast) for contrast in contrasts}
    checked = list(differences.items())
    blocks = arms.dropna()
    if omnibus:
        checked += [(pair, _differences(blocks, pair)) for pair in combinations(blocks.columns, 2)]
    parametric, branch = _choose_branch(checked, alpha)
    tested = [compare_pair(values, parametric, alpha) for values in differences.values()]
    outcomes: dict[Contrast | None, Outcome] = {}
    outcomes.update(zip(contrasts, adjust(tested, alpha), strict=True))
    if omnibus:
        outcomes[None] = compare_arms(denoise(blocks), parametric, alpha)
    return {key: replace(o, branch=branch) if o.test else o for key, o in outcomes.items()}


def adjust(outcomes: Sequence[Outcome], alpha: float) -> list[Outcome]:
    """The family keeps its planned size: a contrast that cannot be tested counts as p = 1."""
    if not outcomes:
        return []
    p = [1.0 if outcome.p is None else outcome.p for outcome in outcomes]
    bonferroni, bh = (_adjusted(p, method) for method in ("bonferroni", "fdr_bh"))
    return [
        outcome
        if outcome.p is None
        else replace(
            outcome,
            p_bonferroni=strict,
            p_bh=lenient,
            finding="robust" if strict < alpha else "borderline" if lenient < alpha else "none",
            note=_out_of_reach(outcome, len(outcomes), alpha),
        )
        for outcome, strict, lenient in zip(outcomes, bonferroni, bh, strict=True)
    ]


def _out_of_reach(outcome: Outcome, family: int, alpha: float) -> str | None:
    differing, needed = outcome.n - (outcome.tied or 0), fewest_units(2, alpha / family)
    if outcome.test != "wilcoxon" or differing >= needed:
        return None
    return f"only {differing} pairs differ, where a robust finding needs {needed}"


def _adjusted(p: list[float], method: str) -> list[float]:
    return [float(value) for value in multipletests(p, method=method)[1]]


def _differences(arms: pd.DataFrame, contrast: Contrast) -> Floats:
    first, second = contrast
    return denoise((arms[first] - arms[second]).dropna())


def _choose_branch(checked: list[tuple[Contrast, Floats]], alpha: float) -> tuple[bool, str]:
    for contrast, values in checked:
        if reason := reason_for_ranks(values, alpha):
            return False, f"rank: {label(contrast)} {reason}"
    return True, "parametric: Anderson-Darling rejects no paired difference"
