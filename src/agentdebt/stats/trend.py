"""Trends over time: least-squares slopes, and linear mixed models."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agentdebt.stats.outcome import Outcome


def slope(x: ArrayLike, y: ArrayLike) -> float:
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    centred = x - x.mean()
    return float(centred @ (y - y[0]) / (centred @ centred))


def fit_mixed(data: pd.DataFrame, formula: str, group: str, random: str = "1") -> Any:
    """By REML. The result says whether it converged."""
    from statsmodels.regression.mixed_linear_model import MixedLM  # slow to import

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = MixedLM.from_formula(formula, data, groups=group, re_formula=random)
        return model.fit(reml=True, method=["bfgs", "powell"])


def interaction(data: pd.DataFrame, fewest_groups: int = 2) -> Outcome:
    """Does `value` grow faster with `time` where `arm` is 1? Intercepts vary by `group`."""
    n = len(data)
    if (groups := data["group"].nunique()) < fewest_groups:
        return Outcome(
            n, not_testable=f"too few groups: {groups}, where {fewest_groups} are needed"
        )
    if not data.groupby(["group", "time"])["value"].agg(np.ptp).any():
        return Outcome(n, not_testable="no variation: the arms are equal throughout")
    try:
        fit = fit_mixed(data, "value ~ time * arm", "group")
    except np.linalg.LinAlgError:
        return Outcome(n, not_testable="the mixed model is singular")
    with np.errstate(invalid="ignore"):
        z, p = float(fit.tvalues["time:arm"]), float(fit.pvalues["time:arm"])
    if not (fit.converged and np.isfinite(z)):
        return Outcome(n, not_testable="the mixed model did not converge")
    effect = float(fit.params["time:arm"])
    return Outcome(n, "mixed_model", z, p, effect_measure="slope_difference", effect_size=effect)
