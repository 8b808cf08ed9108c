"""The tables that lead the Field study's page: the answers, and what deserves a look."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import (
    Cell,
    Listing,
    count,
    day,
    from_row,
    numeric,
    p_value,
    prose,
    words,
)
from agentdebt.core.report.rows import rows_of, total, where
from agentdebt.core.report.words import in_sentence
from agentdebt.core.stats.answer import LESS, MORE
from agentdebt.core.tables.table import Row
from agentdebt.field.answers import PER_LINES
from agentdebt.field.config import NO_AGENT
from agentdebt.field.explorer.change_list import ID_LENGTH, link, name_of_change
from agentdebt.field.report.answer_cells import FIELDS, answer_cell, gap
from agentdebt.field.report.results import FieldResults, name_of
from agentdebt.field.tables import ALL_AGENTS, MEASURES

MOST_ROWS = 5

_RATES = {"revert_named": "Reverted", "churn": "Churn", "any_smell": "With a security smell"}
_LEFT = "Smells and violations left"


def first_listings(results: FieldResults) -> Iterator[Listing]:
    """Yield the overview, the changes and files to look at, and every answer."""
    yield from (make(results) for make in (_overview, _changes, _files, _answers))


def _overview(results: FieldResults) -> Listing:
    leading, lone = results.leading, results.changes.rows.query("lone")["cohort"]

    def row(cohort: str) -> Row:
        def is_own(name: str) -> bool:
            return name not in NO_AGENT if cohort == ALL_AGENTS else name == cohort

        def answer(prefix: str, *measure: str) -> Row:
            found = next(iter(where(results.answers_on(*measure), cohort=cohort)), {})
            return {prefix + field: found.get(field) for field in FIELDS}

        view = link(cases="agents") if cohort == ALL_AGENTS else link(cohort=cohort)
        own = {"cohort": cohort, "link": view, "lone_commits": sum(map(is_own, lone))}
        own["pull_requests"] = total(
            [r for r in results.provenance if is_own(r["cohort"])], "count"
        )
        own |= answer("debt_", leading.name, leading.analyzer) if leading else {}
        for name in _RATES:
            summary = results.summary_of(name, cohort) or {}
            own |= answer(f"{name}_", name) | {f"{name}_mean": summary.get("mean")}
        return own

    def size(pulls: int, commits: int) -> Cell:
        aside = f"and {numbers.counted(commits, 'lone commit')}" if commits else ""
        return Cell(numbers.count(pulls), aside)

    def debt(answer: Row) -> Cell:
        return answer_cell(answer, False) if answer["verdict"] else Cell(numbers.MISSING)

    columns = [
        words("Cohort", "cohort", "link", show=lambda own, to: Cell(name_of(own), link=to)),
        numeric("Pull requests", size, "pull_requests", "lone_commits"),
    ]
    if leading:
        heading = f"Debt: {in_sentence(leading.label)} per {PER_LINES} lines"
        columns.append(from_row(heading, "debt_", FIELDS, debt))
    for name, heading in _RATES.items():
        show = _rate_cell if MEASURES[name].is_rate else _mean_cell
        columns.append(from_row(heading, f"{name}_", ["mean", *FIELDS], show))
    alone = any(own["inference"] == "files" for own in results.answers)
    return Listing(
        "field-overview",
        "Each agent against like pull requests",
        f"A verdict compares with {results.reference} pull requests of the same repository and "
        f"size, with a {results.confidence} interval that allows for changes to the same file. "
        f"{'It speaks of these repositories alone. ' * alone}"
        "People choose what to give an agent, so a difference need not be the agent's doing.",
        columns,
        [row(cohort) for cohort in (*results.agents, results.reference)] * bool(results.agents),
        stacked=True,
    )


def _rate_cell(row: Row) -> Cell:
    text = numbers.MISSING if row["mean"] is None else f"{numbers.number(100 * row['mean'], 1)}%"
    return _with_verdict(text, row, is_share=True)


def _mean_cell(row: Row) -> Cell:
    return _with_verdict(numbers.rough(row["mean"], ""), row, is_share=False)


def _with_verdict(text: str, row: Row, is_share: bool) -> Cell:
    if row["verdict"] in (MORE, LESS):
        return Cell(text, f"{row['verdict']}: {gap(row, is_share)}", strong=True)
    return Cell(text, row["verdict"] or "")


def _changes(results: FieldResults) -> Listing:
    def title(text: str | None, repository: str, number: float | None, commit: str | None) -> Cell:
        name = f"{repository} {name_of_change(number, commit)}"
        place = f"{repository} {commit[:ID_LENGTH]}" if commit else name
        return Cell(text or name, name * bool(text), link=link(at=place, open="this"))

    return Listing(
        "field-look-changes",
        "The agents' changes that most deserve a look",
        "Those that left the most smells and violations in today's code, and then those with the "
        "most security smells and churn. Each leads to its places.",
        [
            prose("Change", "title", "repository", "number", "commit", show=title),
            words("Agent", "cohort", show=name_of),
            day("Landed", "merged"),
            count(_LEFT, "left"),
            count("Security smells", "security_smells"),
            count("Churn", "churn"),
            count("Changed lines", "changed_lines"),
        ],
        rows_of(results.changes.worth_a_look().head(MOST_ROWS)),
    )


def _files(results: FieldResults) -> Listing:
    def file(path: str, repository: str) -> Cell:
        return Cell(path, repository, link=link(repository=repository, file=path, cases="agents"))

    by_file = results.changes.left_by_agents().groupby(["repository", "path"])
    rows = [
        {"repository": repository, "path": path, "left": left}
        | {"changes": (own := by_file.get_group((repository, path)))["position"].nunique()}
        | {"rule": own["rule"].mode()[0], "cohort": own["cohort"].mode()[0]}
        for repository, path, left in by_file.size().nlargest(MOST_ROWS).reset_index().to_numpy()
    ]
    return Listing(
        "field-look-files",
        "The files that most deserve a look",
        "Those with the most smells and violations left that agents introduced.",
        [
            prose("File", "path", "repository", show=file),
            count(_LEFT, "left"),
            count("From changes", "changes"),
            words("Most often", "rule"),
            words("Mostly by", "cohort", show=name_of),
        ],
        rows,
    )


def _answers(results: FieldResults) -> Listing:
    def level(value: float | None, is_share: bool) -> str:
        return numbers.percent(value) if is_share else numbers.rough(value, "")

    def speaks_of(inference: str | None, repositories: int) -> str:
        if inference == "repositories":
            return f"repositories like these {repositories:,}"
        return f"{'these' if repositories > 1 else 'this'} {repositories:,} alone" * bool(inference)

    return Listing(
        "field-answers",
        "Every answer",
        f"Debt is the change of production code per {PER_LINES} changed lines. The difference is "
        "adjusted for repository and size, and the two means are not. Each answer is judged alone, "
        "so among many, one may be off by chance.",
        [
            words("Measure", "label", "analyzer", "measure"),
            from_row(
                f"Against {results.reference}",
                "",
                [*FIELDS, "is_share"],
                lambda row: answer_cell(row, row["is_share"]),
            ),
            p_value("p", "p"),
            numeric("The agent's", level, "mean", "is_share"),
            numeric("The like ones'", level, "mean_against", "is_share"),
            count("Like ones", "n_against"),
            count("Without a like one", "unmatched"),
            words("Speaks of", "inference", "repositories", show=speaks_of),
        ],
        [row for cohort in results.agents for row in where(results.answers, cohort=cohort)],
        words("Cohort", "cohort", show=name_of),
    )
