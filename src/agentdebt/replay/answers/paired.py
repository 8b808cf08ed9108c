"""The difference between two arms that have attempted the same tasks."""

import numpy as np

from agentdebt.core.stats.answer import UNDECIDED, bounded_mean
from agentdebt.core.stats.arms import Codes, Units
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.core.stats.noise import Floats, clean_mean, denoise
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import PASSING
from agentdebt.replay.answers.debt import TOO_FEW, ties_needed, verdict_of


def compare_arms(
    values: Floats,
    projects: Codes,
    thresholds: Thresholds,
    span: float = np.inf,
    noise: Floats | float = 0.0,
    worse: str = "higher",
    basis: str = PASSING,
) -> tuple[float, float, Row]:
    """Return each arm's mean, and the second's difference from the first with its verdict.

    `values` has a row for each arm and a column for each task. A task counts if it has both values.
    """
    alpha, equivalence = thresholds
    at = ~np.isnan(values).any(axis=0)
    bounds, (first, second) = np.broadcast_to(noise, at.shape)[at], values[:, at]
    first, second, gap = (denoise(own, bounds) for own in (first, second, second - first))
    found = bounded_mean(Units(gap, projects[at]), alpha, (-span, span))
    verdict, why = verdict_of(found, equivalence * clean_mean(abs(first)), worse, basis)
    if found.tied and found.n < ties_needed(alpha):
        verdict, why = UNDECIDED, TOO_FEW
    row = found._asdict() | {"tied": int((gap == 0).sum()), "difference": found.mean}
    return clean_mean(first), clean_mean(second), row | {"verdict": verdict, "undecided": why}
