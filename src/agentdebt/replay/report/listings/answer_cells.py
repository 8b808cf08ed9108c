"""The columns in which the tables of answers show a share, or a difference in debt."""

from collections.abc import Callable, Mapping, Sequence

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Column, from_row
from agentdebt.core.report.words import between, in_sentence
from agentdebt.core.stats.answer import LESS, MORE, UNDECIDED
from agentdebt.core.tables.table import Row
from agentdebt.replay.answers.basis import APPLIED
from agentdebt.replay.answers.debt import MAY_DO_LESS, TOO_FEW

SHARE = "measure", "mean", "low", "high", "n", "unlisted", "inference", "link"
DEBT = "verdict", "difference", "low", "high", "n", "tied", "copies", "basis", "inference", "link"
REMEDY = "undecided", "more_issues", "more_projects"
PAIRED = "verdict", "undecided", "difference", "low", "high", "n", "inference"
ALONE = "This speaks of these projects alone"

_KINDS = {APPLIED: "untested"}
_TONES = {MORE: "worse", LESS: "better"}


def side_by_side(**rows: Row | None) -> Row:
    """Join rows into one, with each row's name in front of its columns."""
    return {
        f"{name}_{field}": (row or {}).get(field)
        for name, row in rows.items()
        for field in (*SHARE, *DEBT, *REMEDY, "typical")
    }


def column_of(
    heading: str, name: str, fields: Sequence[str], show: Callable[[Row], Cell]
) -> Column:
    """Return a column that shows one of the rows that `side_by_side` joined."""

    def cell(row: Row) -> Cell:
        return Cell(numbers.MISSING) if row["n"] is None else show(row)

    return from_row(heading, f"{name}_", fields, cell)


def debt_heading(leading: Row | None) -> str:
    """Return the heading of the column that shows the answers on the leading metric."""
    measure = f": {in_sentence(leading['label'])} per fix" if leading else ""
    return f"Debt against the human{measure}"


def shares(headings: Mapping[str, str]) -> list[Column]:
    """Return a column for each of these rows of overview.csv."""
    return [column_of(heading, name, SHARE, share_cell) for name, heading in headings.items()]


def share_cell(row: Row) -> Cell:
    """Show a share with its interval and its number of tasks."""
    text = f"{'at least ' if row['unlisted'] else ''}{numbers.percent(row['mean'])}"
    ending = {"compiles": "of {:,} compile", "overlap": "in {:,}"}.get(row["measure"], "of {:,}")
    text = f"{text} {ending.format(row['n'])}"
    return Cell(text, between(row, numbers.percent), link=row["link"] or "")


def debt_cell(row: Row) -> Cell:
    """Show a verdict with its difference, its interval and its number of tasks."""
    verdict, n = row["verdict"], row["n"]
    if not n:
        return Cell(verdict.capitalize(), "no fix to compare")
    fixes = f"{n:,} {_KINDS.get(row['basis'], row['basis'])} {'fix' if n == 1 else 'fixes'}"
    fixes += f" ({row['copies']:,} copied)" if row["copies"] else ""
    equal = row["tied"] == n
    aside = f"equal in {fixes}" if equal else _joined(between(row, numbers.rough), f"in {fixes}")
    text = f"{verdict.capitalize()}: {numbers.rough(row['difference'])}"
    return Cell(text, aside, verdict in _TONES, _TONES.get(verdict, ""), link=row["link"])


def paired_cell(row: Row, is_share: bool, who: str = "it") -> Cell:
    """Show the difference between two arms, with its verdict, its interval and its pairs."""
    if not row["n"]:
        return Cell(numbers.MISSING)
    scale, unit = (100, " points") if is_share else (1, "")

    def size(value: float | None) -> str:
        return numbers.rough(value and value * scale)

    asides = [between(row, size), f"in {numbers.counted(row['n'], 'pair')}"]
    asides += [f"{who} may only have done less"] if row["undecided"] == MAY_DO_LESS else []
    return Cell(
        f"{row['verdict'].capitalize()}: {size(row['difference'])}{unit}",
        _joined(*asides),
        strong=row["verdict"] != UNDECIDED,
        note=ALONE if row["inference"] == "issues" else None,
    )


def remedy(why: str | None, issues: int | None, projects: int | None) -> str:
    """Say what would decide an answer, or nothing if it is decided."""
    if why == MAY_DO_LESS:
        return "tests, since doing less adds less debt too"
    if not (issues or projects):
        return {None: "", TOO_FEW: "patches that can be compared"}.get(why, "more issues")
    amount, unit = projects or issues or 0, "more project" if projects else "more issue"
    rounded = numbers.counted(round(amount, 2 - len(str(amount))), unit)
    return f"about {rounded}{', at a guess' if why == TOO_FEW else ''}"


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
