"""An answer in words, as the tables and the sentences give it."""

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell
from agentdebt.core.report.words import between, in_brackets
from agentdebt.core.stats.answer import LESS, MORE
from agentdebt.core.tables.table import Row

FIELDS = "verdict", "undecided", "difference", "low", "high", "n"

_WHY = {"too_few": "too few to compare", "all_equal": "nothing varies"}


def gap(answer: Row, is_share: bool, unit: str = "") -> str:
    """Return the difference with its interval. One of shares is in percentage points."""
    show = _shown(is_share)
    return f"{show(answer['difference'])}{' points' * is_share}{unit}{in_brackets(answer, show)}"


def why_undecided(answer: Row) -> str | None:
    """Return why an answer has no interval, if it has none."""
    return _WHY.get(answer["undecided"])


def answer_cell(answer: Row, is_share: bool) -> Cell:
    """Show a verdict with its difference, its interval and its number of pull requests."""
    verdict, among = answer["verdict"].capitalize(), f"in {numbers.count(answer['n'])}"
    if why := why_undecided(answer):
        return Cell(verdict, f"{why}, {among}" if answer["n"] else "no like ones to compare")
    show = _shown(is_share)
    text = f"{verdict}: {show(answer['difference'])}{' points' * is_share}"
    return Cell(text, f"{between(answer, show)}, {among}", answer["verdict"] in (MORE, LESS))


def _shown(is_share: bool) -> numbers.Format:
    return lambda value: numbers.rough(value and value * (100 if is_share else 1))
