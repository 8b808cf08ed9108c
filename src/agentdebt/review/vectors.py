"""Saving and loading the comments' vectors, which jobs hand on beside the table of comments."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from agentdebt.core.tables.table import Table
from agentdebt.review.comment import Comment


def write_vectors(comments: Sequence[Comment], file: str | Path) -> None:
    np.save(file, [(own.hunk_vector, own.text_vector) for own in comments])


def read_embedded(table: Table, file: str | Path, vectors: str | Path) -> list[Comment]:
    """Read a table's comments with their vectors. Both files are in the order of the ids."""
    each = zip(map(Comment.of, table.rows(file)), np.load(vectors), strict=True)
    return [replace(own, hunk_vector=hunk, text_vector=text) for own, (hunk, text) in each]
