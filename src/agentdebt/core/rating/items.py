"""The questions that raters are asked, and the items that they are asked about."""

import hashlib
import re
from collections.abc import Mapping
from typing import NamedTuple

# No spreadsheet takes this id for a number or a date. A last letter tells an item's views apart.
VIEW_ID = re.compile(r"case-[0-9a-f]{12}(-[a-z])?")
# A sheet's columns. The last two say whose it is; a sheet written by hand may lack them.
COLUMNS = ("case", "answer", "note", "rater", "question")
AUDIT_QUESTION = "audit"


class RatingQuestion(NamedTuple):
    name: str  # as written in a sheet's column `question`
    text: str
    guidance: list[str]  # paragraphs
    answers: Mapping[str, str]  # each answer with its explanation


class View(NamedTuple):
    """One way to show an item. What an answer means may depend on it, as on the order of a pair."""

    id: str
    item: str
    labels: Mapping[str, str]  # by answer


def digest(*parts: object) -> str:
    """Return the SHA-256 of the parts' texts, joined so that they cannot run into each other."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def item_id(*content: str) -> str:
    """Return an item's id, which depends on its content alone.

    So a label stays valid in any later sample, and cannot be applied to another item.
    """
    return f"case-{digest(*content)[:12]}"


def place_in_order(seed: int, rater: str, view: str) -> str:
    """Return the key that sorts a rater's cases.

    Each rater gets a different order, so that they do not all tire on the same cases.
    """
    return digest(seed, rater, view)


def sheet_name(question: str, rater: str) -> str:
    """Return a blank sheet's file name, which differs by question so that none is overwritten."""
    return f"{rater}.csv" if question == AUDIT_QUESTION else f"{rater}.{question}.csv"
