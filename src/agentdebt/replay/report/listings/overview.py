"""The table of the first screen: a row for each model, and one for the human."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Column, Listing, numeric, words
from agentdebt.core.report.rows import grouped, where
from agentdebt.core.report.words import in_sentence, listed
from agentdebt.core.stats.answer import LESS, MORE, SAME, UNDECIDED
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.cases.views import View
from agentdebt.replay.report.listings.answer_cells import (
    ALONE,
    DEBT,
    REMEDY,
    SHARE,
    column_of,
    debt_cell,
    debt_heading,
    remedy,
    share_cell,
    side_by_side,
)
from agentdebt.replay.report.results import Results
from agentdebt.replay.verification.verdicts import PASSES

_MEASURES = "works", "debt", "overlap", "ships_test", "copies_fix"
_MOST_NAMED = 2


def listings(results: Results) -> Iterator[Listing]:
    """Yield the table of the first screen."""
    rows = [_row(results, author) for author in (*results.models, HUMAN)]
    inferences = {row[f"{name}_inference"] for row in rows for name in _MEASURES} - {None}

    def marked(show: Callable[[Row], Cell]) -> Callable[[Row], Cell]:
        """Mark the exceptions, where only some intervals speak of projects like these."""
        alone = {"issues": ALONE} if len(inferences) > 1 else {}
        return lambda row: show(row)._replace(note=alone.get(row["inference"]))

    def share(heading: str, name: str) -> Column:
        return column_of(heading, name, SHARE, marked(share_cell))

    leading = results.answers.leading(results.models[0])
    debt = column_of(debt_heading(leading), "debt", (*DEBT, *REMEDY, "typical"), marked(_debt))
    projects = len(results.projects)
    these = "this project" if projects == 1 else f"these {projects:,} projects"
    about = "projects like these" if "projects" in inferences else f"{these} alone"
    unpriced = "" if results.attempts else " Recorded patches come without a cost."
    yield Listing(
        "overview",
        "The answers, by author",
        f"Ranges are {results.confidence} intervals, and speak of {about}. Debt is that of "
        "production code. The place is the overlap of the changed methods with the human's."
        f"{_quoting(results)}{unpriced}",
        [
            words("Author", "model"),
            _or_human(share("Works", "works"), lambda _: Cell("The reference")),
            share("Finds the place", "overlap"),
            _or_human(debt, _humans_own),
            Column("Other debt", ["others", "others_link"], _linked, "prose"),
            share("Ships a test", "ships_test"),
            share("Copies the fix", "copies_fix"),
            numeric("Cost per attempt", _cost, "cost", "tokens", "estimated"),
        ],
        rows,
        stacked=True,
    )


def _debt(row: Row) -> Cell:
    cell, needed = debt_cell(row), remedy(*(row[name] for name in REMEDY))
    if not row["n"]:
        return cell
    last = f"needs {needed}" if needed else f"a typical fix is {numbers.rough(row['typical'], '')}"
    return cell._replace(aside=f"{cell.aside}; {last}")


def _row(results: Results, author: str) -> Row:
    answers = results.answers
    leading, working = answers.leading(author), answers.working(author)
    views = {
        "overlap": View(author, sort="f1", order="lowest"),
        "ships_test": View(author, cases="tests"),
        "copies_fix": View(author, sort="similarity"),
    }
    found = {name: (answers.measure(author, name), view) for name, view in views.items()}
    found["works"] = working, View(author)
    if leading and working and working["measure"] == "passes":
        found["works"] = working, View(author, verdict=PASSES, sort=_sort(leading))
    linked = {
        name: row and row | {"link": view.link if row["mean"] and author != HUMAN else ""}
        for name, (row, view) in found.items()
    }
    reference = answers.leading(results.models[0]) if author == HUMAN else None
    return (
        {"model": author, "human_overall": reference and reference["human_overall"]}
        | side_by_side(debt=leading, **linked)
        | _others(answers.of(author)[1:])
        | _usage(results, author)
    )


def _sort(answer: Row) -> str:
    return f"{answer['analyzer']}/{answer['metric']}"


def _others(answers: list[Row]) -> Row:
    """Sum up the answers on the metrics that do not lead, and name those that differ."""
    by_verdict, parts = grouped(answers, "verdict"), []
    for verdict in (MORE, LESS, SAME, UNDECIDED):
        names = [in_sentence(row["label"]) for row in by_verdict.get(verdict, [])]
        if names:
            named = verdict in (MORE, LESS) and len(names) <= _MOST_NAMED
            parts.append(f"{verdict} in {listed(names)}" if named else f"{len(names)} {verdict}")
    text = "; ".join(parts)
    differing = [*by_verdict.get(MORE, []), *by_verdict.get(LESS, [])]
    link = differing[0]["link"] if len(differing) == 1 else "#table-answers" if parts else ""
    return {"others": text[:1].upper() + text[1:], "others_link": link}


def _linked(text: str, link: str) -> Cell:
    return Cell(text or numbers.MISSING, link=link)


def _usage(results: Results, author: str) -> Row:
    for row in where(results.attempts, model=author):
        sides = row["input_tokens"], row["output_tokens"]
        tokens = None if None in sides else sum(sides) / row["paid"]
        cost = numbers.ratio(row["cost"], row["priced"])
        return {"cost": cost, "tokens": tokens, "estimated": row["estimated"]}
    return dict.fromkeys(("cost", "tokens", "estimated"))


def _cost(cost: float | None, tokens: float | None, estimated: int | None) -> Cell:
    about = "about " if estimated else ""
    used = "" if tokens is None else f"{about}{numbers.count(tokens)} tokens"
    if cost is None:
        return Cell(used or numbers.MISSING)
    return Cell(about + numbers.amount(cost), used)


def _or_human(column: Column, show: Callable[[float | None], Cell]) -> Column:
    """Return the column with its own cell for the human, who is not compared with anyone."""

    def cell(author: str, overall: float | None, *values: object) -> Cell | str:
        return show(overall) if author == HUMAN else column.show(*values)

    return replace(column, fields=["model", "human_overall", *column.fields], show=cell)


def _humans_own(change: float | None) -> Cell:
    """Keep the human's change out of the cell's text, where it would pass for a difference."""
    own = "" if change is None else f"itself {numbers.rough(change)}, over all fixes"
    return Cell("The reference", own)


def _quoting(results: Results) -> str:
    count = sum(row["quotes_fix"] for row in results.answers.of(results.models[0])[:1])
    issues = "issue that quotes its" if count == 1 else "issues that quote their"
    return f" Left out: {count:,} {issues} fix." if count else ""
