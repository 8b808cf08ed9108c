"""What each patch changed in each metric, from which RQ2 and RQ3 start."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import COUNT, Metric
from agentdebt.code.analyzers.tables import METRICS
from agentdebt.code.roles import SCOPES
from agentdebt.core.stats.noise import Floats, float_noise
from agentdebt.core.tables.frames import index_from
from agentdebt.core.tables.metric_store import MetricStore
from agentdebt.core.tables.table import Table
from agentdebt.replay.analysis.design import CODE_LINES, SUBSETS
from agentdebt.replay.analysis.patch_matrix import PatchMatrix
from agentdebt.replay.analysis.study_metrics import StudyMetrics
from agentdebt.replay.tables.variants import REGISTERED

MEASURE = ["scope", "analyzer", "metric"]

_SIDES = ["before", "after"]
# A sum's parts are rounded to millionths, so the same edit of two classes can differ by a few.
_ROUNDING = 5e-6


class MetricChange(NamedTuple):
    """A metric after minus before each patch, with its noise, by author and task.

    A patch that is left out has NaN.
    """

    values: Floats
    noise: Floats


class Changes:
    """Every metric's value before and after each patch, read one metric at a time."""

    def __init__(
        self, matrix: PatchMatrix, metrics: Sequence[Metric], values: Iterable[pd.DataFrame]
    ) -> None:
        self.matrix = matrix
        self._metrics = {(metric.analyzer, metric.name): metric for metric in metrics}
        measures = index_from(MEASURE, [(scope, *key) for scope in SCOPES for key in self._metrics])
        self._cube = MetricStore(measures, _SIDES, matrix.author_index, matrix.task_index).fill(
            values
        )

    def registered(self, scope: str, metric: Metric) -> MetricChange:
        """Return the changes of the applied patches only, since an empty one would look clean."""
        return next(self.by_variant(scope, metric, [REGISTERED]))

    def by_variant(
        self, scope: str, metric: Metric, variants: Iterable[str]
    ) -> Iterator[MetricChange]:
        """Yield each variant's changes: the registered ones, unless the variant alters them."""
        matrix, (before, after) = self.matrix, self._cube.read(scope, metric.analyzer, metric.name)
        noise = self._rounding(scope, metric) + float_noise(np.fmax(abs(before), abs(after)))
        applied = np.where(matrix.applied, after - before, np.nan)
        for variant in variants:
            if variant in SUBSETS:
                yield MetricChange(np.where(matrix.subsets[variant], applied, np.nan), noise)
            elif variant in ("with_empty", "with_unusable"):
                values = np.where(matrix.empty, after - before, applied)
                # A patch that adds no line has no mean and no maximum of them.
                has_zero = metric.aggregation == "sum" or not metric.of_patch
                if variant == "with_unusable" and has_zero:
                    values[matrix.faulty & ~np.isnan(before).all(axis=0)] = 0
                yield MetricChange(values, np.nan_to_num(noise))
            elif variant in ("per_changed_line", "per_kloc"):
                size = self._kloc(scope) if variant == "per_kloc" else matrix.changed_lines(scope)
                size = np.where(size > 0, size, np.nan)
                yield MetricChange(applied / size, noise / size)
            else:
                yield MetricChange(applied, noise)

    def term(self, metric: Metric, name: str) -> Metric:
        """Return the metric with this name that is a ratio's numerator or denominator."""
        return self._metrics[metric.analyzer, name]

    def _rounding(self, scope: str, metric: Metric) -> Floats | float:
        if metric.denominator.endswith(COUNT):
            _, count = self._cube.read(scope, metric.analyzer, metric.denominator)
            return rounding_of(metric, count)
        return rounding_of(metric, 1)

    def _kloc(self, scope: str) -> Floats:
        """Return each base's thousands of lines in a scope, as `syntax` counts them if it ran."""
        counting = [analyzer for analyzer, name in self._metrics if name == CODE_LINES]
        analyzer = "syntax" if "syntax" in counting else min(counting)
        before, _ = self._cube.read(scope, analyzer, CODE_LINES)
        return np.asarray(np.fmax.reduce(before) / 1000)


def rounding_of(metric: Metric, count: Floats | float) -> Floats | float:
    """Return the most by which rounding can move a metric's change.

    A sum has `_ROUNDING`, a mean has that divided by its count, and any other metric has none.
    """
    if metric.denominator.endswith(COUNT):
        return np.asarray(_ROUNDING / np.fmax(count, 1))
    return _ROUNDING * (metric.aggregation == "sum")


def read_changes(
    files: Sequence[str | Path],
    matrix: PatchMatrix,
    metrics: StudyMetrics,
    project: str | None = None,
    table: Table = METRICS,
) -> Changes:
    """Read the tables of metrics, of one project or of all."""
    batches = table.scan(files, ["issue", "scope", "metric", *_SIDES], project)
    listed = metrics.of(project) if project else metrics.listed
    return Changes(matrix, listed, map(metrics.named, batches))
