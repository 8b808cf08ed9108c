"""Every case of a study as arrays, and the cases that a view shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agentdebt.code.analyzers.tables import FINDINGS, METRICS
from agentdebt.core.runtime.progress import counted
from agentdebt.core.stats.noise import Floats
from agentdebt.core.tables.frames import Positions, find, index_from
from agentdebt.core.tables.table import Table
from agentdebt.replay.analysis.study_metrics import NONE_APART, StudyMetrics
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.cases.contents import Case, Contents
from agentdebt.replay.cases.scores import OF_THE_ANSWERS
from agentdebt.replay.cases.views import FAILING, View
from agentdebt.replay.tables.answers import DIFFERENCES
from agentdebt.replay.tables.stages import PATCHES, SCORES
from agentdebt.replay.tables.verification import VERIFICATION

_FOR_ITS_VERDICT = "not_passing", "not_compiling"


class Introductions(NamedTuple):
    """The cases in which a model introduced one rule's findings in production code."""

    cases: Positions  # in ascending order
    excess: Floats  # how many more than the human did; NaN if the human's patch was not measured


class CaseList:
    """The cases, in the order of their projects, issues and models, which also breaks every tie.

    Each model has a patch for each task, if only a missing one. So a case's position is its task's
    times the number of models, plus its model's.
    """

    def __init__(
        self,
        results: Path,
        projects: Sequence[str],
        contents: Contents,
        metrics: StudyMetrics = NONE_APART,
    ) -> None:
        self._metrics = metrics
        self._results, self.contents, self.models = results, contents, contents.models
        self.issues = {
            project: sorted(self._read(PATCHES, ["issue"], project=project, model=HUMAN)["issue"])
            for project in sorted(projects)
        }
        self.tasks = [(project, issue) for project, own in self.issues.items() for issue in own]
        self._task_index = index_from(["project", "issue"], self.tasks)
        self._model_index = index_from(["model"], zip(self.models))
        self._spans: dict[str, range] = {}
        size = 0
        for project, own in self.issues.items():
            self._spans[project] = range(size, size := size + len(own) * len(self.models))
        self.status, self.verdict = np.full(size, "", object), np.full(size, "", object)
        self.kinds = {kind: np.zeros(size, bool) for kind in ("counted", "comparable", "tests")}
        sorts = (*contents.primary, "f1", "similarity")
        self.values = {name: np.full(size, np.nan) for name in sorts}
        found = defaultdict(list)
        for project in counted(self.issues, "projects listed"):
            self._read_patches(project)
            self._read_scores(project)
            for rule, part in self._introductions(project):
                found[rule].append(part)
        self.rules = {
            rule: Introductions(*map(np.concatenate, zip(*found[rule], strict=True)))
            for rule in sorted(found)
        }
        self._read_differences()

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, position: int) -> Case:
        task, model = divmod(position, len(self.models))
        return Case(*self.tasks[task], self.models[model])

    def shown_by(self, view: View) -> Positions:
        """Return the positions of a view's cases, in its order. The explorer does the same."""
        span = self._spans[view.project] if view.project else range(len(self))
        if view.model:
            span = span[self.models.index(view.model) :: len(self.models)]
        at = np.arange(span.start, span.stop, span.step)
        if view.verdict:
            at = at[np.isin(self.verdict[at], FAILING.get(view.verdict, [view.verdict]))]
        if view.cases:
            at = at[self.kinds[view.cases][at]]
        values = self.values[view.sort][at] if view.sort in self.values else np.zeros(len(at))
        if view.rule:
            rule = self.rules.get(view.rule, Introductions(at[:0], values[:0]))
            at, kept, of_rule = np.intersect1d(at, rule.cases, True, True)
            values = rule.excess[of_rule] if view.sort == "rule" else values[kept]
        return at[np.argsort(values if view.order == "lowest" else -values, kind="stable")]

    def _read_patches(self, project: str) -> None:
        for model in self.models:
            own = {"project": project, "model": model}
            rows = self._read(PATCHES, ["issue", "status", "similarity", "test_updated"], **own)
            at = self._positions(rows.assign(**own))
            self.status[at], self.values["similarity"][at] = (
                _words(rows["status"]),
                rows["similarity"],
            )
            self.kinds["tests"][at] = rows["test_updated"].eq(True) & rows["status"].eq("applied")
            if self.contents.verdicts:
                rows = self._read(VERIFICATION, ["issue", "verdict", "own_tests_compile"], **own)
                at = self._positions(rows.assign(**own))
                self.verdict[at] = _words(rows["verdict"])
                self.kinds["tests"][at[rows["own_tests_compile"].eq(False)]] = False

    def _read_scores(self, project: str) -> None:
        file = self._results / SCORES.path.format(project=project)
        for rows in SCORES.scan([file], [*SCORES.key, "f1"]):
            scope, variant = OF_THE_ANSWERS
            wanted = rows["scope"].eq(scope) & rows["variant"].eq(variant)
            own = rows[wanted & rows["level"].eq("method") & rows["model"].isin(self.models)]
            self.values["f1"][self._positions(own)] = own["f1"]

    def _read_differences(self) -> None:
        columns = [*DIFFERENCES.key, "difference", "left_out"]
        for rows in DIFFERENCES.batches(self._results / DIFFERENCES.path, columns):
            at = self._positions(rows)
            counts = rows["left_out"].isna()
            self.kinds["counted"][at[counts]] = True
            self.kinds["comparable"][at[counts | rows["left_out"].isin(_FOR_ITS_VERDICT)]] = True
            for name, metric in self.contents.primary.items():
                own = rows["analyzer"].eq(metric.analyzer) & rows["metric"].eq(metric.name)
                self.values[name][at[own]] = rows["difference"][own]

    def _introductions(self, project: str) -> Iterator[tuple[str, Introductions]]:
        for analyzer in self.contents.finders:
            own = {"project": project, "analyzer": analyzer}
            authors = (HUMAN, *self.models)
            files = [self._results / FINDINGS.path.format(model=name, **own) for name in authors]
            rows = FINDINGS.gather(files, columns=["issue", "change", "role", "rule"])
            rows = rows[rows["change"].eq("introduced") & rows["role"].eq("production")]
            rows = self._metrics.named(rows, "rule")
            counts = rows.groupby(["project", "issue", "model", "rule"], as_index=False).size()
            by_human = counts["model"].eq(HUMAN)
            humans = counts[by_human].drop(columns="model").rename(columns={"size": "human"})
            counts = counts[~by_human].merge(humans, "left")
            excess = counts["size"] - counts["human"].fillna(0)
            counts["excess"] = excess.where(counts["issue"].isin(self._measured(own)))
            counts["at"] = self._positions(counts)
            for rule, of_rule in counts.sort_values("at").groupby("rule"):
                arrays = of_rule["at"].to_numpy(), of_rule["excess"].to_numpy(float)
                yield f"{analyzer}/{rule}", Introductions(*arrays)

    def _measured(self, own: dict[str, str]) -> set[str]:
        """Return the issues whose human patch an analyzer measured, so that none found is zero."""
        file = self._results / METRICS.path.format(model=HUMAN, **own)
        return {
            issue
            for rows in METRICS.batches(file, ["issue", "scope", "missing"])
            for issue in rows["issue"][rows["scope"].eq("all") & rows["missing"].isna()].unique()
        }

    def _read(self, table: Table, columns: Sequence[str], **wildcards: str) -> pd.DataFrame:
        return table.frame(self._results / table.path.format(**wildcards), columns)

    def _positions(self, rows: pd.DataFrame) -> Positions:
        tasks, models = find(self._task_index, rows), find(self._model_index, rows)
        assert (tasks >= 0).all(), "a table has a row for an issue that is no task"
        assert (models >= 0).all(), "a table has a row for a model that the study lacks"
        return np.asarray(tasks * len(self.models) + models)


def _words(column: "pd.Series[str]") -> NDArray[np.object_]:
    """Return a column of a few distinct words, with only one object for each of them."""
    codes, words = pd.factorize(column.fillna(""))
    return np.asarray(words.to_numpy(object)[codes])
