"""The tables of compounding, as the report reads them, and the trajectory that answers RQ3."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric, labels_of, leading_first
from agentdebt.core.report.rows import grouped, rows_of, total
from agentdebt.core.report.study import WrittenTables
from agentdebt.core.tables.table import Row, Table
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.compounding.inference import UNFINISHED
from agentdebt.replay.tables import compounding
from agentdebt.replay.tables.chains import ACCOUNT, ADDED_UP, CARRIED, CHAINED, FILE_WINS

TRAJECTORIES = {ADDED_UP: "Added up", CARRIED: "Carried", CHAINED: "Chained"}  # the best last


class Growth:
    """The tests of the primary metrics' trajectories, and the accounts of the histories."""

    def __init__(self, tables: WrittenTables, metrics: Sequence[Metric]) -> None:
        self._tables = tables
        batches = self._batches(compounding.COMPOUNDING_TESTS)
        rows = (row for own in batches for row in rows_of(own[own["primary"].eq(True)]))
        self._tests = grouped(rows, "model", "analyzer", "metric", "contrast", "variant")
        answered = {key[1:3] for key, own in self._tests.items() if any(r["verdict"] for r in own)}
        self.metrics = leading_first(m for m in metrics if (m.analyzer, m.name) in answered)
        self._labels = labels_of(self.metrics)

    def leading(self, models: Sequence[str]) -> Metric | None:
        """Return the first metric that has a history, or else the first that is added up."""
        for wanted in ({CARRIED, CHAINED}, {ADDED_UP}):
            for metric in self.metrics:
                if any(row["trajectory"] in wanted for row in self.answers(models, metric)):
                    return metric
        return None

    def answers(self, models: Sequence[str], metric: Metric) -> list[Row]:
        """Return each model's best trajectory that has a slope. A chain must have been finished."""
        found = []
        for model in models:
            own = (r for r in self.trajectories(model, metric) if r["undecided"] != UNFINISHED)
            found += [row for row in own if row["projects"] and not row["unfinished"]][-1:]
        return found

    def trajectories(self, model: str, metric: Metric, variant: str = FILE_WINS) -> list[Row]:
        """Return a model's trajectories against the human's, each with its history's account."""
        rows = {n: self.contrast(model, metric, f"{n} - {HUMAN}", variant) for n in TRAJECTORIES}
        return [
            row | {"trajectory": name} | self.account(model, name, variant)
            for name, row in rows.items()
            if row
        ]

    def contrast(
        self, model: str, metric: Metric, contrast: str, variant: str = FILE_WINS
    ) -> Row | None:
        """Return the test of a slope, with the `peak` and the `last` difference beside it."""
        key = metric.analyzer, metric.name
        if not (rows := self._tests.get((model, *key, contrast, variant))):
            return None
        tests = {row["summary"]: row for row in rows}
        ends = {"": "difference", "_low": "low", "_high": "high", "_verdict": "test_verdict"}
        sizes = {name + end: own[of] for name, own in tests.items() for end, of in ends.items()}
        return tests["slope"] | sizes | {"label": self._labels[key], "worse": metric.worse}

    def account(self, model: str, trajectory: str, variant: str = FILE_WINS) -> Row:
        """Return the sums of a history's accounts, each at its project's last release."""
        rows = self._ends.get((model, trajectory, variant), [])
        sums = {n: total(rows, n) if rows else None for n in ("tasks", "placed", *ACCOUNT)}
        return sums | {"unfinished": sum(bool(row["missing"]) for row in rows)}

    @cached_property
    def outcomes(self) -> dict[tuple[str, str], Counter[str]]:
        """Count what became of the tasks, by model and trajectory."""
        counts = defaultdict[tuple[str, str], Counter[str]](Counter)
        for rows in self._batches(compounding.HISTORY_TASKS):
            main = rows[rows["variant"] == FILE_WINS][["model", "trajectory", "outcome"]]
            for model, trajectory, outcome in main.to_numpy():
                counts[model, trajectory][outcome] += 1
        return counts

    def points(self, projects: Collection[str], metric: Metric) -> Iterator[Row]:
        """Yield these projects' rows of compounding.csv."""
        for rows in self._batches(compounding.COMPOUNDING):
            is_own = rows["analyzer"].eq(metric.analyzer) & rows["metric"].eq(metric.name)
            yield from rows_of(rows[is_own & rows["project"].isin(projects)])

    @cached_property
    def _ends(self) -> dict[tuple[str, str, str], list[Row]]:
        history, ends = ["project", "model", "trajectory", "variant"], {}
        for rows in self._batches(compounding.HISTORIES):
            for row in rows_of(rows.drop_duplicates(history, keep="last")):
                ends[tuple(row[name] for name in history)] = row
        return grouped(ends.values(), *history[1:])

    def _batches(self, table: Table) -> Iterator[pd.DataFrame]:
        if self._tables.has(table):
            yield from table.batches(self._tables.folder / table.path, [*table.columns])
