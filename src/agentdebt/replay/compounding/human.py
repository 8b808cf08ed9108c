"""The human's releases in the scope `production`, which SQuaD's tables do not have."""

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.comparison import UNDEFINED
from agentdebt.core.stats.noise import Floats
from agentdebt.core.tables.frames import Positions, positions
from agentdebt.replay.analysis.patch_matrix import Flags
from agentdebt.replay.analysis.trajectories import Project
from agentdebt.replay.answers.basis import SCOPE


class HumanReleases:
    """Their values, from the table of releases and from the measuring of the models' histories.

    That measures the human's release too, in any study, wherever a model's differs from it.
    """

    def __init__(self, project: Project, releases: pd.DataFrame, measured: pd.DataFrame) -> None:
        self._project, self._all = project, np.arange(len(project.tags))
        once = measured.drop_duplicates(["analyzer", "metric", "position"]).sort_values("position")
        self._rows = positions(once, "analyzer", "metric")
        self._at, self._before = once["position"].to_numpy(int), once["before"].to_numpy(float)
        undefined = releases[releases["scope"].eq(SCOPE) & releases["missing"].eq(UNDEFINED)]
        self._undefined_rows = positions(undefined, "analyzer", "metric")
        self._undefined_at = undefined["position"].to_numpy(int)

    def exact(self, metric: Metric) -> Floats:
        """Return a metric's value at each release that has one in either table."""
        values, rows = self._project.observed(SCOPE, metric), self._rows_of(metric)
        values[self._at[rows]] = self._before[rows]
        return values

    def nearest(self, metric: Metric) -> Floats:
        """Return its value at the nearest release that was measured with a history, if any was."""
        if not len(rows := self._rows_of(metric)):
            return self._project.observed(SCOPE, metric)
        return np.asarray(self._before[rows[abs(self._at[rows, None] - self._all).argmin(axis=0)]])

    def undefined(self, metric: Metric) -> Flags:
        """Return where a metric is undefined. An unmeasured release goes by the nearest one."""
        found = np.isnan(self.exact(metric)) & np.isnan(self.nearest(metric))
        found &= len(self._rows_of(metric)) > 0
        found[self._undefined_at[self._undefined_rows(metric.analyzer, metric.name)]] = True
        return found

    def _rows_of(self, metric: Metric) -> Positions:
        return self._rows(metric.analyzer, metric.name)
