"""The tables behind the first screen: the answers, their parts, and the broken rules."""

from collections.abc import Iterator, Sequence

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Column, Listing, count, numeric, prose, words
from agentdebt.core.report.rows import where
from agentdebt.core.stats.answer import MORE
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import COMPILING, FAILING, PASSING
from agentdebt.replay.cases.views import View
from agentdebt.replay.report.answers import BASES
from agentdebt.replay.report.listings.answer_cells import (
    DEBT,
    REMEDY,
    column_of,
    debt_cell,
    debt_heading,
    remedy,
    shares,
    side_by_side,
)
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.answers import RULE_ANSWERS

MOST_PROJECTS = 50
MOST_RULES = 5

_MODEL = words("Model", "model")
_BY_VERDICT = {
    PASSING: "Passing patches",
    FAILING: "Failing patches",
    COMPILING: "All that compile",
}
_TRAINING = {
    "before": "Fixed before its training ended",
    "after": "Fixed after it",
    "undated": "Fixed on an unknown date",
}


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of the answers, of their parts and of the rules."""
    yield from (_answers(results), _left_out(results), _rules(results))
    yield _by_verdict(results, "passing-failing", "Passing and failing patches", slice(1))
    yield _by_verdict(
        results, "passing-failing-other", "The same, by other measures", slice(1, None)
    )
    largest = sorted(results.projects, key=lambda project: -project["tasks"])[:MOST_PROJECTS]
    cut = f" These are the {MOST_PROJECTS} largest." if results.projects[MOST_PROJECTS:] else ""
    projects = {row["project"]: row["project"] for row in largest} if largest[1:] else {}
    caption = f"Each row speaks of its project alone.{cut}"
    yield Listing("projects-answers", "By project", caption, *_parts(results, "project", projects))
    languages = {row["language"]: row["language"].capitalize() for row in results.projects}
    caption = (
        "An answer pools the languages only if its measure is defined alike in them. Any other "
        "measure has an answer for each language, which its name gives."
    )
    yield Listing("languages", "By language", caption, *_parts(results, "language", languages))
    caption = (
        "A model may have seen a fix that was made before its training ended. Later fixes may "
        "also differ in other ways, so a gap is a sign of memory, and no proof."
    )
    title = "Before and after the end of training"
    yield Listing("training", title, caption, *_parts(results, "training", _TRAINING))


def _answers(results: Results) -> Listing:
    def heading(model: str, basis: str) -> Cell:
        return Cell(model, f"among {BASES[basis]}")

    return Listing(
        "answers",
        "Every answer",
        "The mean change per fix, in production code. A typical fix is the mean size of the "
        "human's change, up or down. Each answer is judged alone, so among many, one may be off "
        "by chance. A small study may not have met the rare huge differences, and its interval is "
        "then too narrow. A difference leads to its cases, the largest first.",
        [
            words("Measure", "label", "analyzer", "metric"),
            column_of("Debt, against the human", "debt", DEBT, debt_cell),
            numeric("The model's change", numbers.rough, "change"),
            numeric("The human's", numbers.rough, "human_change"),
            numeric("A typical fix", lambda size: numbers.rough(size, ""), "typical"),
            words("Speaks of", "inference", "projects", show=_speaks_of),
            prose("What would decide it", *REMEDY, show=remedy),
        ],
        [row | side_by_side(debt=row) for m in results.models for row in results.answers.of(m)],
        words("", "model", "basis", show=heading),
    )


def _speaks_of(inference: str, projects: int) -> str:
    if inference == "projects":
        return "projects like these"
    return f"{numbers.counted(projects, 'project')} alone" if projects else ""


def _left_out(results: Results) -> Listing:
    return Listing(
        "answers-left-out",
        "What the answers leave out",
        "Each issue is counted under the first reason that holds, so a row adds up to all issues.",
        [
            _MODEL,
            count("All issues", "tasks"),
            count("It quotes its fix", "quotes_fix"),
            count("No usable patch", "not_applied"),
            count("No production code", "no_production"),
            count("Not known to work", "not_in_basis"),
            count("Not measured", "not_measured"),
            count("Compared", "n"),
        ],
        [row for model in results.models for row in results.answers.of(model)[:1]],
    )


def _by_verdict(results: Results, name: str, title: str, metrics: slice) -> Listing:
    answers, rows = results.answers, []
    for by_model in list(zip(*map(answers.of, results.models), strict=True))[metrics]:
        for row in by_model:
            parts = {part: answers.part(row, "verdict", part) for part in _BY_VERDICT}
            rows += [row | side_by_side(**parts)] if any(parts.values()) else []
    shown = [part for part in _BY_VERDICT if any(row[f"{part}_n"] for row in rows)]
    return Listing(
        name,
        title,
        "Debt against the human's fixes of the same issues. Failing patches fail the tests, break "
        "others or do not compile. They are for other issues than the passing ones, and may do "
        "less than the human did, so they are never said to add less.",
        [_MODEL, *(column_of(_BY_VERDICT[part], part, DEBT, debt_cell) for part in shown)],
        rows,
        words("", "label", "analyzer", "metric"),
        stacked=True,
    )


def _parts(
    results: Results, split: str, names: dict[str, str]
) -> tuple[Sequence[Column], list[Row], Column, bool]:
    """Return the columns, rows and sections of a table that repeats the first screen by part."""
    answers, rows = results.answers, []
    for model in results.models:
        for part in names:
            found = {n: answers.measure(model, n, split, part) for n in ("overlap", "copies_fix")}
            found["works"] = answers.working(model, split, part)
            found["debt"] = answers.part(answers.leading(model), split, part)
            if any(found.values()):
                rows.append({"model": model, split: part} | side_by_side(**found))
    leading = answers.leading(results.models[0])
    columns = [
        words("", split, show=names.__getitem__),
        *shares({"works": "Works", "overlap": "Finds the place"}),
        column_of(debt_heading(leading), "debt", DEBT, debt_cell),
        *shares({"copies_fix": "Copies the fix"}),
    ]
    return columns, rows, _MODEL, True


def _rules(results: Results) -> Listing:
    def rule(name: str, model: str, analyzer: str) -> Cell:
        view = View(model, cases="counted", rule=f"{analyzer}/{name}", sort="rule")
        return Cell(name.replace("_", " "), link=view.link)

    def finding(verdict: str) -> Cell:
        return (
            Cell("More often", strong=True, tone="worse") if verdict == MORE else Cell("Undecided")
        )

    rules = [r for r in results.tables.rows(RULE_ANSWERS) if r["patches"] > r["human_patches"]]
    rules.sort(key=lambda row: (row["human_patches"] - row["patches"], row["rule"]))
    rows = [
        row
        for model in results.models
        for at, row in enumerate(where(rules, model=model))
        if at < MOST_RULES or row["verdict"] == MORE
    ]
    return Listing(
        "introduced",
        "Rules and smells that a model brings in more fixes than the human",
        "In production code, on the fixes of its answers. Listed are those that it clearly brings "
        f"more often in these projects, and its first {MOST_RULES} in any case.",
        [
            words("Rule or smell", "rule", "model", "analyzer", show=rule),
            count("The model's patches", "patches"),
            count("The human's", "human_patches"),
            count("Fixes compared", "n"),
            words("Finding", "verdict", show=finding),
        ],
        rows,
        _MODEL,
    )
