"""The calibrated tests, which take only projects as independent, unlike the registered ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from agentdebt.core.stats.arms import Arms, Contrast, Units
from agentdebt.core.stats.clustered import clustered_mean
from agentdebt.core.stats.family import ONE_ARM
from agentdebt.core.stats.noise import denoise
from agentdebt.core.stats.outcome import ALL_EQUAL, Calibrated
from agentdebt.core.stats.ranks import centred_ranks, friedman, sign_flip_p, signed_ranks, too_few
from agentdebt.core.stats.trend import Trends


class Thresholds(NamedTuple):
    alpha: float
    equivalence: float  # the smallest mean difference of interest, in standard deviations


def calibrate_family(
    arms: Arms, contrasts: Sequence[Contrast], thresholds: Thresholds, omnibus: bool = True
) -> dict[Contrast | None, Calibrated]:
    """Test each contrast, and with `omnibus` all arms together, which is under the key None."""
    found: dict[Contrast | None, Calibrated] = {}
    found.update((own, calibrate_pair(arms.pairs(own), thresholds)) for own in contrasts)
    if omnibus and len(arms.names) == 2:
        found[None] = found[contrasts[0]]
    elif omnibus:
        found[None] = calibrate_arms(arms.blocks, thresholds.alpha)
    return found


def calibrate_pair(pairs: Units, thresholds: Thresholds) -> Calibrated:
    """Test paired differences by flipping the signs of the projects' signed-rank sums.

    It also estimates their mean, and tests that for equivalence.
    """
    differences, projects = pairs
    count, mean = int(np.count_nonzero(np.bincount(projects))), clustered_mean(pairs)
    low, high = mean.interval(thresholds.alpha)
    found = Calibrated(count, difference=mean.value, difference_low=low, difference_high=high)
    if reason := too_few(count, "projects", 2, thresholds.alpha):
        return replace(found, calibrated_not_testable=reason)
    if not differences.any():
        return replace(found, calibrated_not_testable=ALL_EQUAL)
    sums = np.bincount(projects, signed_ranks(differences)).astype(float)
    margin = thresholds.equivalence * float(differences.std(ddof=1)) if np.ptp(differences) else 0
    return replace(
        found,
        calibrated_test="project_sign_flip",
        p_calibrated=sign_flip_p(sums),
        rises=bool(sums.sum() > 0),
        margin=margin,
        p_equivalence=mean.p_within(margin) if margin else 1.0,
    )


def calibrate_mean(pairs: Units, thresholds: Thresholds) -> Calibrated:
    """Test the mean of paired differences that are skewed even if the arms are alike.

    The differences between an average and a single value are such: most are small and positive, and
    a few large and negative. Flipping their signs would find a difference.
    """
    flipped = calibrate_pair(pairs, thresholds)
    if flipped.p_calibrated is None or not np.ptp(pairs.values):
        return flipped
    mean = clustered_mean(pairs)
    return replace(
        flipped, calibrated_test="cluster_robust", p_calibrated=mean.p(), rises=mean.value > 0
    )


def calibrate_arms(blocks: Units, alpha: float) -> Calibrated:
    """Run Friedman's test, with each project's rank sums as one block."""
    values, projects = blocks
    count = int(np.count_nonzero(np.bincount(projects)))
    # It needs as many projects as a contrast: with fewer, its p is too rough an approximation.
    reason = ONE_ARM if len(values) < 2 else too_few(count, "projects", 2, alpha)
    if reason or (values == values[0]).all():
        return Calibrated(count, calibrated_not_testable=reason or ALL_EQUAL)
    _, p = friedman(np.array([np.bincount(projects, ranks) for ranks in centred_ranks(values)]))
    return Calibrated(count, "project_friedman", p)


def calibrate_trends(trends: Trends, thresholds: Thresholds) -> Calibrated:
    """Test whether the arms' difference grows with time, by the mean of the projects' slopes.

    Each project weighs the same. Pooled least squares would weigh it by the cube of its length.
    """
    slopes = denoise(*trends.slopes_of_differences())
    return calibrate_mean(Units(slopes, np.arange(len(slopes))), thresholds)
