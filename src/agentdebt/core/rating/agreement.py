"""Measures of how far two raters agree."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from statsmodels.stats.inter_rater import cohens_kappa

from agentdebt.core.stats.noise import Floats

FEWEST_FOR_AN_INTERVAL = 10


class Agreement(NamedTuple):
    """Two raters' agreement on categories. `missing` says why a value is absent."""

    n: int
    agreement: float | None = None
    kappa: float | None = None
    kappa_low: float | None = None
    kappa_high: float | None = None
    missing: str | None = None


def agreement(one: Mapping[str, str], other: Mapping[str, str], alpha: float) -> Agreement:
    """Return Cohen's kappa on the items that both labelled, with its large-sample interval."""
    pairs = [(one[item], other[item]) for item in one if item in other]
    if not pairs:
        return Agreement(0, missing="no case has both raters' labels")
    found = Agreement(len(pairs), sum(first == second for first, second in pairs) / len(pairs))
    labels = sorted({label for pair in pairs for label in pair})
    if len(labels) == 1:
        return found._replace(missing="both raters gave one label throughout")
    table = [[pairs.count((first, second)) for second in labels] for first in labels]
    with np.errstate(divide="ignore", invalid="ignore"):
        result = cohens_kappa(table)
    found = found._replace(kappa=float(result.kappa))
    if len(pairs) < FEWEST_FOR_AN_INTERVAL:
        return found._replace(missing=f"an interval takes {FEWEST_FOR_AN_INTERVAL} cases")
    # If they always agree, or one of them never varies, the interval would be a point.
    if result.var_kappa < 1e-12:
        return found._replace(missing="no interval, since the estimate of its variance is zero")
    reach = NormalDist().inv_cdf(1 - alpha / 2) * result.std_kappa
    low, high = max(result.kappa - reach, -1), min(result.kappa + reach, 1)
    return found._replace(kappa_low=low, kappa_high=high)


class ScaleAgreement(NamedTuple):
    n: int
    pearson: float | None = None
    spearman: float | None = None
    quadratic_kappa: float | None = None


def scale_agreement(one: Floats, other: Floats) -> ScaleAgreement:
    """Return the correlations and the quadratically weighted kappa of two lists of scores.

    Kappa is computed from moments and not from a table, so unused scores keep their distance, and a
    score may be a mean.
    """
    found = ScaleAgreement(len(one))
    if by_chance := one.var() + other.var() + (one.mean() - other.mean()) ** 2:
        found = found._replace(quadratic_kappa=1 - ((one - other) ** 2).mean() / by_chance)
    if len(one) < 3 or not (np.ptp(one) and np.ptp(other)):
        return found
    ranked = np.corrcoef(rankdata(one), rankdata(other))[0, 1]
    return found._replace(pearson=np.corrcoef(one, other)[0, 1], spearman=ranked)
