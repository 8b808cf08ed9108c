"""The Field study's tables, as the report needs them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agentdebt.core.report.rows import grouped, rows_of, where
from agentdebt.core.report.study import StudyResults
from agentdebt.core.tables.table import Row
from agentdebt.field import tables as tables
from agentdebt.field.config import NO_AGENT
from agentdebt.field.tables import ALL_AGENTS, ALL_COHORTS, MEASURES

_NAMES = {ALL_AGENTS: "All agents", ALL_COHORTS: "All", "mixed": "Several agents"}


@dataclass(frozen=True)
class FieldResults(StudyResults):
    reference: str
    window: int
    provenance: list[Row]  # how many pull requests have each cohort, basis and landing
    repositories: list[Row]
    attrition: list[Row]
    summary: list[Row]
    tests: list[Row]
    balance: list[Row]

    @cached_property
    def agents(self) -> list[str]:
        """Return the agents' cohorts, followed by their pool if there are several."""
        cohorts = {row["cohort"] for row in self.provenance}
        own = sorted(cohorts.difference(NO_AGENT))
        return own + [ALL_AGENTS] * (len(own) > 1)

    def contrasts(self, cohort: str) -> dict[str, dict[str, Row]]:
        """Return a cohort's tests against the reference, by measure and variant.

        Only the measures that both sides have are included.
        """
        own = grouped(where(self.tests, cohort=cohort, against=self.reference), "measure")
        return {
            name: {row["variant"]: row for row in own[name]}
            for name in MEASURES
            if any(row["n"] for row in own.get(name, ()))
        }

    def is_found(self, test: Row) -> bool:
        """Say whether a test is significant after Benjamini and Hochberg's adjustment."""
        return test["p_bh"] is not None and test["p_bh"] < self.alpha


def read_field(
    results: Path, title: str, alpha: float, reference: str, window: int
) -> FieldResults:
    """Read the Field study's result tables from the folder `results`."""
    pulls = tables.PULL_REQUESTS.frame(
        results / tables.PULL_REQUESTS.path, ["cohort", "basis", "landing"]
    )
    provenance = rows_of(pulls.value_counts(dropna=False).reset_index())
    others = tables.ATTRITION, tables.SUMMARY, tables.TESTS, tables.BALANCE
    repositories, *rows = (t.rows(results / t.path) for t in (tables.REPOSITORIES, *others))
    synthetic = any(row["synthetic"] for row in repositories)
    return FieldResults(title, alpha, synthetic, reference, window, provenance, repositories, *rows)


def name_of(cohort: str) -> str:
    """Return a cohort's name for readers."""
    return _NAMES.get(cohort, cohort)


def is_higher(test: Row) -> bool:
    """Say whether a test's effect is above neutral: 1 for an odds ratio, and otherwise 0."""
    return bool(test["effect_size"] > (1 if test["effect_measure"] == "odds_ratio" else 0))
