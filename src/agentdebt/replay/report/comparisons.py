"""The rows of tests.csv, in the order and with the words in which the report gives them."""

from collections.abc import Iterable, Sequence
from itertools import product

import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.report.numbers import MINUS, MISSING, amount, number
from agentdebt.core.report.rows import grouped, rows_of, where
from agentdebt.core.tables.columns import ALL_MODELS
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.tables.variants import REGISTERED

OMNIBUS = "omnibus"
MIXED_MODEL = "mixed_model"
SYMBOLS = {
    "rank_biserial": "r",
    "cohen_dz": "d_z",
    "kendall_w": "W",
    "partial_eta_squared": "η²",
    "slope_difference": "β",
}
# The readings that claim a difference, and those that claim that there is none.
FOUND = ("worse", "better", "higher", "lower", "differ")
SAME = ("identical", "equivalent")
NOT_TESTABLE = "not testable"


class Comparisons:
    """The tests that the report shows, in its order.

    Each row gains the columns of `ComparisonNames.describe`, and its two verdicts in words, as
    `reading` and `calibrated_reading`.
    """

    def __init__(self, tests: pd.DataFrame, names: "ComparisonNames") -> None:
        shown = tests[tests["variant"].isin([REGISTERED, "by_lines", MIXED_MODEL])]
        rows = [names.describe(row) for row in rows_of(shown[shown["scope"] != "with_scratch"])]
        for row in rows:
            row["reading"] = reading(row, "verdict")
            row["calibrated_reading"] = reading(row, "calibrated_verdict")
        rows.sort(key=lambda row: row["order"])
        self._rows = grouped(rows, "hypothesis", "scope", "variant", "primary")
        self._pooled = len(names.models) > 1

    def of(
        self, hypothesis: str, scope: str = "all", variant: str = REGISTERED, primary: bool = True
    ) -> list[Row]:
        """Return a hypothesis's tests in one scope and variant, on primary or other metrics."""
        rows = self._rows.get((hypothesis, scope, variant, primary), [])
        if (hypothesis, variant) == ("H03", REGISTERED) and not self._pooled:
            return [
                row for row in rows if row["model"] != ALL_MODELS
            ]  # It would repeat the one model.
        return rows


class ComparisonNames:
    """The labels and the order of a study's comparisons, for readers."""

    def __init__(self, models: Sequence[str], metrics: Sequence[Metric]) -> None:
        self.models = models
        self._metrics = {(metric.analyzer, metric.name): metric for metric in metrics}
        self._places = {key: at for at, key in enumerate(self._metrics)}
        self._arms = {arm: at for at, arm in enumerate([ALL_MODELS, *models, HUMAN])}
        self._levels = {pair: at for at, pair in enumerate(product(LEVELS, LEVELS))}

    def describe(self, row: Row) -> Row:
        """Add the metric's `label`, `worse` side and `category`, `arms`, `subject` and `order`."""
        measure = row["analyzer"], row["metric"]
        metric = self._metrics.get(measure)
        arms = () if row["contrast"] == OMNIBUS else tuple(row["contrast"].split(" - "))
        if row["hypothesis"] == "H01":
            order = [self._arms.get(row["model"], 0), self._levels.get(arms, -1)]
        else:
            order = [self._arms.get(arm, 0) for arm in arms]
        return row | {
            "label": label_of(metric) if metric else score_name(row["metric"]),
            "worse": metric.worse if metric else None,
            "category": metric.category if metric else None,
            "arms": arms,
            "subject": _subject(row["hypothesis"], arms),
            "order": (self._places.get(measure, 0), row["metric"], *order),
        }


def reading(row: Row, column: str) -> str:
    """Return a verdict as readers see it.

    Only against the human do `higher` and `lower` become `worse` or `better`.
    """
    verdict: str = row[column] or "not_testable"
    judged = row["hypothesis"] in ("H02b", "H03") and row["worse"] in ("higher", "lower")
    if judged and verdict in ("higher", "lower"):
        return "worse" if verdict == row["worse"] else "better"
    return verdict.replace("_", " ")


def contrasts(tests: Iterable[Row]) -> list[Row]:
    """Return the tests that compare two arms."""
    return [test for test in tests if test["arms"]]


def omnibuses(tests: Iterable[Row]) -> list[Row]:
    """Return the tests that compare all arms at once."""
    return where(tests, contrast=OMNIBUS)


def effect(measure: str | None, size: float | None) -> str:
    """Format an effect size with its symbol, such as `r = 0.31`."""
    if measure is None or size is None:
        return MISSING
    return f"{SYMBOLS[measure]} = {(amount if measure == 'slope_difference' else number)(size)}"


def name_of(model: str) -> str:
    """Return a model's name for readers."""
    return "the models' mean" if model == ALL_MODELS else model


def label_of(metric: Metric) -> str:
    """Return a metric's label with its analyzer, since several analyzers may measure it."""
    opened = f"{metric.label[:-1]}, " if metric.label.endswith(")") else f"{metric.label} ("
    return f"{opened}{metric.analyzer})"


def score_name(score: str) -> str:
    return score.upper() if score in ("f1", "mcc") else score.capitalize()


def direction(worse: str) -> str:
    """Say in words which direction of a metric is worse."""
    return "no direction is worse" if worse == "neither" else f"{worse} is worse"


def _subject(hypothesis: str, arms: tuple[str, ...]) -> str:
    if not arms:
        return {"H01": "all levels", "H02a": "all models"}.get(hypothesis, "all authors")
    return name_of(arms[0]) if arms[1] == HUMAN else f" {MINUS} ".join(arms)
