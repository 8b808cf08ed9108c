"""A review comment, with the change that it is about."""

import hashlib
import re
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray

from agentdebt.core.tables.table import Row

Vector = NDArray[np.float32]

# The reviewer puts this in all that it posts, so that it never learns from its own comments.
OWN_MARK = "<!-- agentdebt"

_EXCERPT = 250  # characters
_SUGGESTION = re.compile(r"```suggestion.*?(?:```|\Z)", re.DOTALL)


def tidy(text: str | None) -> str:
    """Return the text with Unix line ends, and without white space around it."""
    return (text or "").replace("\r\n", "\n").strip()


def plain(text: str) -> str:
    """Normalize a comment for comparing, as crc-py-dataset does: lower case, no backticks."""
    return " ".join(text.replace("```suggestion", " ").replace("`", "").lower().split())


def _no_vector() -> Vector:
    return np.zeros(0, np.float32)


@dataclass(frozen=True)
class Comment:
    path: str
    hunk: str
    text: str = ""
    id: str = ""
    repository: str = ""
    pull_request: int = 0
    created: datetime | None = None
    category: str | None = None
    subcategory: str | None = None
    labelled_by: str | None = None
    confidence: float | None = None
    synthetic: bool = False
    hunk_vector: Vector = field(default_factory=_no_vector, compare=False, repr=False)
    text_vector: Vector = field(default_factory=_no_vector, compare=False, repr=False)

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(**{own.name: row[own.name] for own in fields(cls) if own.name in row})

    @property
    def row(self) -> Row:
        return {name: value for name, value in vars(self).items() if not name.endswith("_vector")}

    @property
    def pull(self) -> str:
        return f"{self.repository}#{self.pull_request}"

    @property
    def words(self) -> str:
        """The text that a labeller sees: without suggested code, like most of crc-py-dataset's."""
        return plain(_SUGGESTION.sub(" ", self.text))

    @property
    def excerpt(self) -> str:
        line = " ".join(self.text.split())
        return line if len(line) <= _EXCERPT else f"{line[:_EXCERPT]} [...]"

    @property
    def digest(self) -> str:
        """A hash of the hunk and the text, which ignores spacing, and the case of the text."""
        content = f"{' '.join(self.hunk.split())}\0{plain(self.text)}"
        return hashlib.sha256(content.encode()).hexdigest()

    def before_review(self) -> "Comment":
        """Return only what is known before anyone has reviewed the change: its path and hunk."""
        return Comment(self.path, self.hunk, hunk_vector=self.hunk_vector)
