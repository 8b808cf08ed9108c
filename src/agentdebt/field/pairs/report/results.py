"""The tables of pairs, as the report needs them."""

from dataclasses import dataclass
from pathlib import Path

from agentdebt.core.report.rows import grouped, rows_of, where
from agentdebt.core.report.study import StudyResults
from agentdebt.core.tables.table import Row
from agentdebt.field.pairs import tables as tables
from agentdebt.field.pairs.tables import JUDGE, PAIRS, RULE
from agentdebt.field.tables import REPOSITORIES


@dataclass(frozen=True)
class PairResults(StudyResults):
    reference: str
    judge: str | None
    missing: list[Row]  # how many lack a state, by pair and reason
    answers: list[Row]
    states: list[Row]
    gaps: list[Row]
    tests: list[Row]
    ranks: list[Row]
    stability: list[Row]
    calibration: list[Row]
    criteria: list[Row]

    @property
    def variants(self) -> list[str]:
        return [JUDGE, RULE] if self.judge else [RULE]

    def is_calibrated(self, variant: str) -> bool:
        return all(row["passed"] for row in where(self.criteria, variant=variant))

    def mark(self, variant: str) -> str:
        """Describe who decided a variant's states, and whether it is calibrated.

        Every title of the variant has this mark, since a table may be copied alone.
        """
        how = "all by rule" if variant == RULE else f"judged by {self.judge}"
        return f"{how}, {'calibrated' if self.is_calibrated(variant) else 'uncalibrated'}"


def read_pairs(
    results: Path, title: str, alpha: float, reference: str, judge: str | None
) -> PairResults:
    """Read the result tables on pairs from the folder `results`."""
    synthetic = any(row["synthetic"] for row in REPOSITORIES.rows(results / REPOSITORIES.path))
    decided = tables.DECIDED.frame(results / tables.DECIDED.path, ["pair", "missing"])
    missing = rows_of(decided.value_counts().sort_index().reset_index())
    found = tables.PAIR_ANSWERS, tables.DISTRIBUTIONS, tables.GAPS, tables.PAIR_TESTS, tables.RANKS
    checks = tables.STABILITY, tables.CALIBRATION, tables.CRITERIA
    rows = (table.rows(results / table.path) for table in (*found, *checks))
    return PairResults(title, alpha, synthetic, reference, judge, missing, *rows)


def by_pair(rows: list[Row]) -> list[Row]:
    """Sort rows by their pair, from the requirement down to the module."""
    own = grouped(rows, "pair")
    return [row for pair in (*PAIRS, tables.ALL) for row in own.get(pair, ())]
