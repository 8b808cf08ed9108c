"""Trends over time: slopes, and a linear mixed model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special

from agentdebt.core.stats.arms import Codes
from agentdebt.core.stats.effects import effect
from agentdebt.core.stats.noise import Floats, float_noise
from agentdebt.core.stats.outcome import ALL_EQUAL, Outcome
from agentdebt.core.stats.ranks import too_few

# Bounds on the natural logarithm of the intercepts' variance over the residuals'.
_RATIO_BOUNDS = -30, 60
_PERFECT_FIT = 1e-13  # the share of the variation within groups that is left
_WARNING = "it treats a project's releases as independent, so p is not calibrated"


class MixedFit(NamedTuple):
    coefficients: Floats
    errors: Floats
    group_variance: float
    residual_variance: float
    converged: bool


class Trends(NamedTuple):
    """Two arms, in rows, at the same times of several projects. Nothing is missing."""

    values: Floats
    time: Floats
    projects: Codes

    @property
    def differences(self) -> Floats:
        first, second = self.values
        return np.where(abs(first - second) > float_noise(second), first - second, 0)

    def slopes_of_differences(self) -> tuple[Floats, Floats]:
        """Return each project's slope of the difference, and a bound on its rounding error."""
        _, project, sizes = np.unique(self.projects, return_inverse=True, return_counts=True)
        time = self.time - (np.bincount(project, self.time) / sizes)[project]
        weights = time / np.bincount(project, time**2)[project]
        noise = np.bincount(project, abs(weights) * float_noise(self.values).max(axis=0))
        return np.bincount(project, weights * self.differences).astype(float), noise.astype(float)


def slope(x: NDArray[np.integer], y: Floats) -> float:
    """Return the least-squares slope."""
    centred = x - x.mean()
    return float(centred @ (y - y[0]) / (centred @ centred))


def theil_sen(x: NDArray[np.integer], y: Floats) -> float:
    """Return the median of the slopes between all pairs of points."""
    runs = x[:, None] - x
    return float(np.median((y[:, None] - y)[runs > 0] / runs[runs > 0]))


def fit_random_intercepts(predictors: Floats, y: Floats, group: ArrayLike) -> MixedFit:
    """Fit a linear model with a random intercept per group, by REML.

    The intercept is the first coefficient. A singular model raises LinAlgError.

    Given the ratio of the two variances, the rest has a closed form. So this searches one
    dimension, on sums of squares, where statsmodels' MixedLM visits every group.
    """
    data = np.column_stack([np.ones(len(y)), predictors, y - y.mean()])
    _, of_row, sizes = np.unique(group, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(of_row, column) / sizes for column in data.T])
    centred = data - means[of_row]
    within, freedom = centred.T @ centred, len(y) - data.shape[1] + 1

    def factor(ratio: float) -> Floats:
        """Return the Cholesky factor. Its last entry squared is the residual sum of squares."""
        squares: Floats = within + means.T * (sizes / (1 + ratio * sizes)) @ means
        return np.linalg.cholesky(squares).astype(float)

    def deviance(log_ratio: float) -> float:
        logs = 2 * np.log(factor(np.exp(log_ratio)).diagonal())
        return float(
            freedom * logs[-1] + logs[:-1].sum() + np.log1p(np.exp(log_ratio) * sizes).sum()
        )

    # The deviance is flat towards a ratio of zero, where a search from afar would lose its way.
    start = min(range(*_RATIO_BOUNDS, 3), key=deviance)
    found = optimize.minimize_scalar(deviance, bounds=(start - 3, start + 3), method="bounded")
    ratio = float(np.exp(found.x))
    lower = factor(ratio)
    if lower[-1, -1] ** 2 <= _PERFECT_FIT * within[-1, -1]:
        raise np.linalg.LinAlgError("no residual variance")
    inverse, variance = np.linalg.inv(lower[:-1, :-1]), lower[-1, -1] ** 2 / freedom
    coefficients = lower[-1, :-1] @ inverse
    coefficients[0] += y.mean()
    errors = np.sqrt(variance * (inverse**2).sum(0))
    converged = found.success and found.x < _RATIO_BOUNDS[1] - 1
    return MixedFit(coefficients, errors, ratio * variance, variance, bool(converged))


def interaction(trends: Trends, alpha: float) -> Outcome:
    """Test whether the arms' slopes differ, by the registered mixed model."""
    n, projects = trends.values.size, len(np.unique(trends.projects))
    # It would reject with any number of projects, so it waits for as many as a rank test needs.
    if reason := too_few(projects, "projects", 2, alpha):
        return Outcome(n, not_testable=reason)
    if not trends.differences.any():
        return Outcome(n, not_testable=ALL_EQUAL, identical=True)
    time, arm = np.tile(trends.time, 2), np.repeat([1, 0], len(trends.time))
    predictors = np.column_stack([time, arm, time * arm])
    try:
        fit = fit_random_intercepts(predictors, trends.values.ravel(), np.tile(trends.projects, 2))
    except np.linalg.LinAlgError:
        return Outcome(n, not_testable="the mixed model is singular", converged=False)
    if not fit.converged:
        return Outcome(n, not_testable="the mixed model did not converge", converged=False)
    size, error = float(fit.coefficients[-1]), float(fit.errors[-1])
    reach = -error * special.ndtri(alpha / 2)
    at_boundary = fit.group_variance < 1e-6 * fit.residual_variance
    return Outcome(
        n,
        "mixed_model",
        size / error,
        float(2 * special.ndtr(-abs(size / error))),
        converged=True,
        note=_WARNING + ("; the intercepts' variance is estimated as zero" if at_boundary else ""),
        **effect("slope_difference", size, float(size - reach), float(size + reach)),
    )
