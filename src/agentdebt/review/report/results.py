"""The Review study's tables, as the report needs them."""

from collections.abc import Mapping
from dataclasses import dataclass

from agentdebt.core.report.rows import rows_of, where
from agentdebt.core.report.study import StudyResults, WrittenTables
from agentdebt.core.tables.table import Row
from agentdebt.review import tables as tables

METHODS = {
    "majority": "Always the majority",
    "vote": "Three neighbours' vote",
    "zero_shot_llm": "Zero-shot language model",
    "logistic_regression": "Logistic regression",
    "linear_svc": "LinearSVC, as published",
    "tuned_svc": "LinearSVC, tuned (ours)",
}
INPUTS = {"comment": "Labelling a comment", "diff": "Routing from the diff alone"}


@dataclass(frozen=True)
class ReviewResults(StudyResults):
    k: int
    routes: Mapping[str, str]
    threshold: float
    judge: str | None
    labels: list[Row]  # how many comments, by category and source of the label
    attrition: list[Row]
    classifiers: list[Row]
    self_training: list[Row]
    parts: list[Row]
    leaks: list[Row]
    quality: list[Row]
    routing: list[Row]
    agreement: list[Row]
    rated: list[Row]

    @property
    def measures(self) -> dict[str, str]:
        """The measures to report, with their headings. The first is the headline."""
        checked = where(self.agreement, rater="judge", against="raters")
        mark = f"{self.judge}, {'see the raters' if checked else 'unchecked by raters'}"
        judged = {"judge": f"Judge's score ({mark})"} if self.judge else {}
        return judged | {"rouge_l": "ROUGE-L", "cosine": "Cosine"}

    def measured(self, given: str, split: str = "pull_request") -> dict[str, Row]:
        """Return the scores on four categories for one input and split, by method."""
        rows = where(self.classifiers, categories=4, input=given, split=split, missing=None)
        return {name: row for name in METHODS for row in where(rows, method=name)}


def read_review(
    written: WrittenTables,
    title: str,
    alpha: float,
    k: int,
    routes: Mapping[str, str],
    threshold: float,
    judge: str | None,
) -> ReviewResults:
    columns = ["category", "labelled_by", "synthetic"]
    comments = tables.COMMENTS.frame(written.folder / tables.COMMENTS.path, columns)
    labels = rows_of(comments[columns[:2]].value_counts(dropna=False).reset_index())
    labelling = tables.ATTRITION, tables.CLASSIFIERS, tables.SELF_TRAINING
    testing = tables.PARTS, tables.LEAKS, tables.QUALITY, tables.ROUTING
    rows = map(written.rows, (*labelling, *testing, tables.AGREEMENT, tables.RATED))
    synthetic = bool(comments["synthetic"].any())
    return ReviewResults(title, alpha, synthetic, k, routes, threshold, judge, labels, *rows)
