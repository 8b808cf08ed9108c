"""The tables of answers, as the report reads and names them."""

from collections.abc import Sequence

from agentdebt.code.analyzers.catalogue import Metric, labels_of, leading_first
from agentdebt.core.report.rows import grouped
from agentdebt.core.report.study import WrittenTables
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import APPLIED, COMPILING, FAILING, PASSING
from agentdebt.replay.cases.views import View
from agentdebt.replay.tables import answers
from agentdebt.replay.verification.verdicts import PASSES

BASES = {
    PASSING: "patches that pass the tests",
    COMPILING: "patches that compile",
    APPLIED: "untested patches",
}
_VERDICTS = {PASSING: PASSES, FAILING: FAILING}  # the explorer's filter for each part


class Answers:
    """The answers by model and metric. Each row gains its metric's `label`, and a `link`."""

    def __init__(self, tables: WrittenTables, metrics: Sequence[Metric]) -> None:
        rows = tables.rows(answers.ANSWERS)
        answered = {(row["analyzer"], row["metric"]) for row in rows}
        own = [metric for metric in metrics if (metric.analyzer, metric.name) in answered]
        self.metrics = leading_first(own)
        self._labels = labels_of(own)
        self._rows = grouped(map(self._described, rows), "model", "analyzer", "metric")
        parts = map(self._described, tables.rows(answers.ANSWER_PARTS))
        self._parts = grouped(parts, "model", "analyzer", "metric", "split", "part")
        self.overview = tables.rows(answers.OVERVIEW)
        self._measures = grouped(self.overview, "model", "measure", "split", "part")

    def of(self, model: str) -> list[Row]:
        """Return a model's answers, that on the leading metric first."""
        keys = ((model, metric.analyzer, metric.name) for metric in self.metrics)
        return [row for key in keys for row in self._rows.get(key, [])]

    def leading(self, model: str) -> Row | None:
        """Return a model's answer on the leading metric, if the study has a primary metric."""
        return next(iter(self.of(model)), None)

    def part(self, answer: Row | None, split: str, part: str) -> Row | None:
        """Return an answer on a part of its tasks, if that part has any."""
        key = answer and (answer["model"], answer["analyzer"], answer["metric"], split, part)
        return next(iter(self._parts.get(key, [])), None)

    def measure(
        self, author: str, name: str, split: str = "all", part: str | None = None
    ) -> Row | None:
        """Return an author's row of overview.csv, if the measure is defined on any task."""
        return next(iter(self._measures.get((author, name, split, part), [])), None)

    def working(self, author: str, split: str = "all", part: str | None = None) -> Row | None:
        """Return the rate of passing patches or, if no test decides, that of compiling ones."""
        name = "passes" if self.measure(author, "passes") else "compiles"
        return self.measure(author, name, split, part)

    def _described(self, row: Row) -> Row:
        label = self._labels[row["analyzer"], row["metric"]]
        return row | {"label": label, "link": _link(row) if row["n"] else ""}


def _link(row: Row) -> str:
    """Return the link to an answer's cases, or nothing if no view has just those."""
    view = View(
        row["model"],
        cases="counted",
        sort=f"{row['analyzer']}/{row['metric']}",
        order="lowest" if row["difference"] < 0 else "",
    )
    match row.get("split"), row.get("part"):
        case None, _:
            return view.link
        case "project", str(project):
            return view._replace(project=project).link
        case "verdict", str(part) if part in _VERDICTS:
            return view._replace(cases="comparable", verdict=_VERDICTS[part]).link
    return ""
