"""The parts of a report's sentences."""

from collections.abc import Iterable
from typing import NamedTuple

from agentdebt.core.report import numbers
from agentdebt.core.tables.table import Row


class Sentence(NamedTuple):
    """A question of a first screen, with its answer."""

    name: str
    question: str
    answer: str


def listed(items: Iterable[str]) -> str:
    """Join items as in a sentence: `a, b and c`."""
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def in_sentence(label: str) -> str:
    """Return a label as it stands inside a sentence: in lower case, unless it is an acronym."""
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def between(row: Row, show: numbers.Format) -> str:
    """Return a row's interval in words, or nothing if it has none."""
    return "" if row["low"] is None else f"{show(row['low'])} to {show(row['high'])}"


def in_brackets(row: Row, show: numbers.Format) -> str:
    """Return a row's interval as it follows a number in a sentence, or nothing if it has none."""
    return f" ({own})" if (own := between(row, show)) else ""
