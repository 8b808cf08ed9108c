"""The Field study's tables, as the report needs them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.core.report.rows import grouped, rows_of, where
from agentdebt.core.report.study import StudyResults, WrittenTables
from agentdebt.core.tables.table import Row
from agentdebt.field import tables as tables
from agentdebt.field.config import NO_AGENT
from agentdebt.field.debt import tables as debt
from agentdebt.field.debt.summary import ALL_REPOSITORIES
from agentdebt.field.explorer.change_list import ChangeList
from agentdebt.field.tables import ALL_AGENTS, ALL_COHORTS, ANSWERED, MEASURES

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
    answers: list[Row]
    changes: ChangeList
    statuses: list[Row]
    ownership: list[Row]  # of all repositories together
    survival: list[Row]
    emptied: list[Row]  # the last state of each repository that has no production code any more

    @cached_property
    def agents(self) -> list[str]:
        """Return the agents' cohorts, followed by their pool if there are several."""
        own = sorted({*self.changes.rows["cohort"]}.difference(NO_AGENT))
        with_pulls = {row["cohort"] for row in self.provenance}.difference(NO_AGENT)
        return own + [ALL_AGENTS] * (len(with_pulls) > 1)

    @property
    def leading(self) -> Metric | None:
        """Return the metric of debt that leads, if any is measured."""
        return next(iter(self.changes.metrics), None)

    @cached_property
    def today(self) -> list[Row]:
        """Return the owners of each language's code in its last month."""
        kinds = grouped(self.ownership, "language", "analyzer").values()
        return [row for own in kinds for row in where(own, month=own[-1]["month"])]

    def answers_on(self, measure: str, analyzer: str | None = None) -> list[Row]:
        return where(self.answers, measure=measure, analyzer=analyzer)

    def summary_of(self, measure: str, cohort: str) -> Row | None:
        """Return the summary of all of a cohort's pull requests that have the measure."""
        return next(iter(where(self.summary, measure=measure, cohort=cohort, sample="all")), None)

    def sides(self, measure: str) -> tuple[Row | None, Row | None]:
        """Return the summaries of all agents together, and of the reference."""
        own = filter(None, (self.summary_of(measure, cohort) for cohort in reversed(self.agents)))
        return next(own, None), self.summary_of(measure, self.reference)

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
    written: WrittenTables, catalogue: Path, title: str, alpha: float, reference: str, window: int
) -> FieldResults:
    """Read the Field study's result tables."""
    pulls = written.frame(tables.PULL_REQUESTS, ["cohort", "basis", "landing"])
    repositories, changes = written.rows(tables.REPOSITORIES), ChangeList(written, catalogue)
    owned = written.frame(debt.OWNERSHIP)
    last = owned.dropna(subset="commit").drop_duplicates("repository", keep="last")
    heads = {row["repository"]: row["head"] for row in repositories}
    return FieldResults(
        title,
        alpha,
        any(row["synthetic"] for row in repositories),
        reference,
        window,
        provenance=rows_of(pulls.value_counts(dropna=False).reset_index()),
        repositories=repositories,
        attrition=written.rows(tables.ATTRITION),
        summary=written.rows(tables.SUMMARY),
        tests=written.rows(tables.TESTS),
        balance=written.rows(tables.BALANCE),
        answers=list(_labelled(written.rows(tables.ANSWERS), changes)),
        changes=changes,
        statuses=written.rows(debt.STATUSES),
        ownership=rows_of(owned[owned["repository"] == ALL_REPOSITORIES]),
        survival=written.rows(debt.SURVIVAL),
        emptied=rows_of(last[last["commit"] != last["repository"].map(heads)]),
    )


def _labelled(answers: list[Row], changes: ChangeList) -> Iterator[Row]:
    """Yield the answers in the page's order, each with its measure's label and kind."""
    by_measure = grouped(answers, "analyzer", "measure")
    others = (((None, name), MEASURES[name].label) for name in ANSWERED)
    for (analyzer, name), label in [*changes.labels.items(), *others]:
        is_share = not analyzer and (MEASURES[name].is_rate or name == "survival")
        for row in by_measure.get((analyzer, name), ()):
            yield row | {"label": label, "is_share": is_share}


def findings_of(analyzer: str) -> str:
    """Return what an analyzer's findings are called."""
    return "design smells" if analyzer == "syntax" else "violations"


def name_of(cohort: str) -> str:
    """Return a cohort's name for readers."""
    return _NAMES.get(cohort, cohort)


def is_higher(test: Row) -> bool:
    """Say whether a test's effect is above neutral: 1 for an odds ratio, and otherwise 0."""
    return bool(test["effect_size"] > (1 if test["effect_measure"] == "odds_ratio" else 0))
