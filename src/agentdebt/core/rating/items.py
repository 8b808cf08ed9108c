"""What raters are asked, and about what."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

# No spreadsheet takes this for a number or a date. A last letter tells an item's views apart.
VIEW_ID = re.compile(r"case-[0-9a-f]{12}(-[a-z])?")
# Of a sheet. The last two say whose it is, and one that was written by hand may lack them.
COLUMNS = ("case", "answer", "note", "rater", "question")
AUDIT_QUESTION = "audit"


class RatingQuestion(NamedTuple):
    name: str  # as sheets have it
    text: str
    guidance: list[str]  # paragraphs
    answers: Mapping[str, str]  # each with what it says


class View(NamedTuple):
    """One way to show an item. What an answer means may depend on it, as on the order of a pair."""

    id: str
    item: str
    labels: Mapping[str, str]  # by answer


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def item_id(*content: str) -> str:
    """Of the content alone, so that a label outlasts any sample, and fits nothing else."""
    return f"case-{digest(*content)[:12]}"


def place_in_order(seed: int, rater: str, view: str) -> str:
    """The key that sorts a rater's cases. Each has another order, so that they tire elsewhere."""
    return digest(seed, rater, view)


def sheet_name(question: str, rater: str) -> str:
    """The name of a blank sheet. No two questions share one, so neither overwrites the other."""
    return f"{rater}.csv" if question == AUDIT_QUESTION else f"{rater}.{question}.csv"
