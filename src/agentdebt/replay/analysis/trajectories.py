"""RQ3: each release's metrics, had a model made the fixes that the human made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import NOT_OF_RELEASES, Metric
from agentdebt.core.stats.noise import Floats, float_noise
from agentdebt.core.stats.trend import slope, theil_sen
from agentdebt.core.tables.columns import ALL_MODELS, NOT_SAMPLED
from agentdebt.core.tables.frames import Positions, positions
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.changes import MEASURE, Changes, MetricChange
from agentdebt.replay.analysis.design import LEFT_OUT, Design
from agentdebt.replay.analysis.patch_matrix import Flags
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.tables.findings import SLOPES
from agentdebt.replay.tables.variants import REGISTERED

FEWEST_RELEASES = 3


@dataclass(frozen=True)
class Trajectory:
    """One author's value of a metric at each release, or the reason that there are none."""

    values: Floats | None  # by position; NaN where a release has none
    coverage: float | None = None
    missing: str | None = None
    counted: Floats | None = None  # by position, the tasks so far that add a difference


_NOT_DRAWN = Trajectory(None, missing="the repository is not in the sample")
_OF_A_PATCH = Trajectory(None, missing=NOT_OF_RELEASES)


def why_not_injectable(metric: Metric) -> str:
    """Return why patches' changes of a metric cannot be added to a release's value."""
    if metric.of_patch:
        return NOT_OF_RELEASES
    kinds = {"max": "a maximum", "min": "a minimum", "rating": "a rating of the whole project"}
    return f"{kinds.get(metric.aggregation, 'this metric')} cannot be injected"


def trace(
    releases: pd.DataFrame, changes: Changes, design: Design
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one project's rows of trajectories.csv and of slopes.csv, without its name."""
    if not design.evolution:
        return _points([], []), pd.DataFrame(_left_out(design), columns=[*SLOPES.columns])
    project = Project(releases, changes)
    sources = dict(zip(releases["analyzer"], releases["source"].fillna("measured"), strict=True))
    traced: list[tuple[Row, Floats, Floats]] = []
    slopes: list[Row] = []
    variants = design.variants("evolution")
    for scope, metric in design.measures():
        human = project.observed(scope, metric)
        for variant, trajectories in project.trajectories(design.models, scope, metric, variants):
            window = project.task_window if variant == "task_window" else range(len(project.tags))
            estimator = theil_sen if variant == "theil_sen" else slope
            for model, trajectory in trajectories.items():
                key = {"model": model, "scope": scope}
                key |= {"analyzer": metric.analyzer, "metric": metric.name}
                if variant == REGISTERED and trajectory.values is not None:
                    traced.append((key, trajectory.values, human))
                about = {"variant": variant, "source": sources.get(metric.analyzer)}
                slopes.append(key | about | _fit(trajectory, human, window, estimator))
    return _points(traced, project.tags), pd.DataFrame(slopes)


def _left_out(design: Design) -> Iterator[Row]:
    """Yield rows of slopes.csv that say why there is no slope."""
    for scope, metric in design.measures():
        about = {"scope": scope, "analyzer": metric.analyzer, "metric": metric.name}
        for model in (HUMAN, *design.models):
            yield about | {"model": model, "variant": REGISTERED, "missing": LEFT_OUT}


class Project:
    """One project's releases, to which the differences of its tasks are added."""

    def __init__(self, releases: pd.DataFrame, changes: Changes) -> None:
        self.tags = list(releases.sort_values("position")["release"].unique())
        position_of = {tag: position for position, tag in enumerate(self.tags)}
        self._release_rows = positions(releases, *MEASURE)
        self._release_at = releases["release"].map(position_of).to_numpy(dtype=int)
        self._release_value = releases["value"].to_numpy(dtype=float)
        self._changes, tasks = changes, changes.matrix.tasks
        self._drawn = bool(tasks["project_weight"].notna().all())
        # A task that a sample left out has no patch, and so lowers the coverage.
        eligible = tasks["excluded"].fillna(NOT_SAMPLED).eq(NOT_SAMPLED) & self._drawn
        self._released = np.flatnonzero(eligible & tasks["release"].notna())
        released = tasks.iloc[self._released]
        at = self._task_at = released["release"].map(position_of).to_numpy(dtype=int)
        self._weights = released["weight"].to_numpy(dtype=float)
        self.tasks_so_far = self._so_far(at)
        # The window opens one release early, or the first tasks could not move the slope.
        self.task_window = range(max(at.min() - 1, 0), at.max() + 1) if len(at) else range(0)

    def trajectories(
        self, models: Sequence[str], scope: str, metric: Metric, variants: Sequence[str]
    ) -> Iterator[tuple[str, dict[str, Trajectory]]]:
        """Yield each variant with the trajectories of the human, each model, and their mean."""
        human, terms = self.observed(scope, metric), self.terms(metric)
        observed = [self.observed(scope, term) for term in terms]
        by_term = [self._changes.by_variant(scope, term, variants) for term in terms]
        for variant, *changes in zip(variants, *by_term, strict=True):
            weights = self._weights if variant == "weighted" else 1
            excess = np.array([weights * _excess(own)[:, self._released] for own in changes])
            injected = {
                model: self._counterfactual(human, observed, excess[:, place])
                if terms
                else Trajectory(None, missing=why_not_injectable(metric))
                for place, model in enumerate(models)
            }
            if injected:
                injected[ALL_MODELS] = _mean(list(injected.values()), human)
            own = _OF_A_PATCH if metric.of_patch else Trajectory(human)
            found = {HUMAN: own} | injected
            yield variant, found if self._drawn else dict.fromkeys(found, _NOT_DRAWN)

    def with_only(self, chosen: Flags, model: str, scope: str, metric: Metric) -> Floats:
        """Return an injectable metric's values with only the patches chosen by release and task.

        A release has none if one of its chosen patches has none.
        """
        terms, row = self.terms(metric), self._changes.matrix.authors.index(model) - 1
        excess = np.array([_excess(self._changes.registered(scope, own))[row] for own in terms])
        lacking = np.isnan(excess).any(axis=0)
        added = np.where(chosen[:, lacking].any(axis=1), np.nan, np.nan_to_num(excess) @ chosen.T)
        sums = [self.observed(scope, term) + own for term, own in zip(terms, added, strict=True)]
        return value_of(sums, self.observed(scope, metric))

    def observed(self, scope: str, metric: Metric) -> Floats:
        """Return a metric's value at each release of the real history."""
        values = np.full(len(self.tags), np.nan)
        rows = self._release_rows(scope, metric.analyzer, metric.name)
        values[self._release_at[rows]] = self._release_value[rows]
        return values

    def added_up(self, amounts: Floats) -> Floats:
        """Return by release the sum of the amounts of the tasks that are released by then."""
        return self._so_far(self._task_at, amounts[self._released])

    def terms(self, metric: Metric) -> list[Metric]:
        """Return the sums through which a metric is injected: itself, or a ratio's two terms."""
        if not metric.injectable:
            return []
        if metric.aggregation == "sum":
            return [metric]
        return [self._changes.term(metric, name) for name in (metric.numerator, metric.denominator)]

    def _so_far(self, at: Positions, amounts: Floats | None = None) -> Floats:
        """Return by release the sum of the amounts up to it, or else their number."""
        return np.cumsum(np.bincount(at, amounts, len(self.tags)), dtype=float)

    def _counterfactual(self, human: Floats, observed: list[Floats], excess: Floats) -> Trajectory:
        """Add a model's excess to the observed releases. `observed` and `excess` are by term."""
        if not len(self._task_at):
            return Trajectory(None, missing="no task is in a release")
        usable = np.isfinite(excess).all(axis=0)  # Half a ratio's change would distort it.
        at = self._task_at[usable]
        coverage = len(at) / len(self._task_at)
        if not len(at):
            return Trajectory(None, 0.0, "no released task has a usable patch")
        if not at.any():
            return Trajectory(None, coverage, "patches in the first release cannot move a slope")
        # The patches of a release without a value still count in the later ones.
        terms = zip(observed, excess, strict=True)
        values = value_of([term + self._so_far(at, own[usable]) for term, own in terms], human)
        known = np.flatnonzero(np.isfinite(values))
        if len(known) >= FEWEST_RELEASES and not ((known[0] < at) & (at <= known[-1])).any():
            return Trajectory(None, coverage, "no patch lies between releases that have a value")
        return Trajectory(values, coverage, counted=self._so_far(at))


def _excess(change: MetricChange) -> Floats:
    """Return each model's change minus the human's, by task."""
    values, noise = change
    excess = values[1:] - values[0]
    return np.where(abs(excess) <= np.maximum(noise[1:], noise[0]), 0, excess)


def value_of(terms: Sequence[Floats], human: Floats) -> Floats:
    """Return a sum as it is, or the ratio of two."""
    above, *below = terms
    if not below:
        return above
    return above / np.where((below[0] > 0) & np.isfinite(human), below[0], np.nan)


def _mean(trajectories: list[Trajectory], human: Floats) -> Trajectory:
    """Return the mean trajectory of the models that have one.

    It is never a median, which is biased on skewed differences.
    """
    present = [(t.values - human, t.coverage) for t in trajectories if t.values is not None]
    if not present:
        return trajectories[0]
    # Of the differences, since the mean of three equal floats need not equal them.
    differences, coverages = zip(*present, strict=True)
    return Trajectory(human + np.mean(differences, axis=0), float(np.mean(coverages)))


def _points(traced: list[tuple[Row, Floats, Floats]], tags: list[str]) -> pd.DataFrame:
    keys = pd.DataFrame([key for key, _, _ in traced], columns=["model", *MEASURE])
    values, human = (np.array([each[side] for each in traced]).ravel() for side in (1, 2))
    return keys.loc[keys.index.repeat(len(tags))].assign(
        position=list(range(len(tags))) * len(traced),
        release=tags * len(traced),
        value=values,
        impossible=(values < 0) & (human >= 0),
    )


def _fit(
    trajectory: Trajectory, human: Floats, window: range, estimator: Callable[..., float]
) -> Row:
    row: Row = {"releases": len(window), "coverage": trajectory.coverage}
    row |= {"slope": None, "noise": None, "missing": trajectory.missing}
    if (values := trajectory.values) is None:
        return row
    span = np.arange(window.start, window.stop)
    own, observed = span[np.isfinite(values[span])], span[np.isfinite(human[span])]
    row["releases"] = len(own)
    if len(own) < FEWEST_RELEASES:
        lacking = " have a value" if len(window) >= FEWEST_RELEASES else ""
        return row | {"missing": f"fewer than {FEWEST_RELEASES} releases{lacking}"}
    total = estimator(own, values[own])
    if len(own) < len(observed):  # A release that only the human has must make no difference.
        total = total - estimator(own, human[own]) + estimator(observed, human[observed])
    return row | {"slope": total, "noise": float(float_noise(values[own]).max())}
