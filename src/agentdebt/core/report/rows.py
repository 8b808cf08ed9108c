"""Small tables as lists of rows, in which a missing value is None."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from agentdebt.core.tables.table import Row


def rows_of(frame: pd.DataFrame) -> list[Row]:
    """Return a frame's rows as dictionaries, with None for each missing value."""
    columns = (frame[name].astype(object).where(frame[name].notna(), None) for name in frame)
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def where(rows: Iterable[Row], **values: object) -> list[Row]:
    """Return the rows that have all of these values."""
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def grouped(rows: Iterable[Row], *by: str) -> dict[Any, list[Row]]:
    """Group rows by one column's value or a tuple of several, in order of first appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in by) if by[1:] else row[by[0]]].append(row)
    return dict(groups)


def total(rows: Iterable[Row], column: str) -> int:
    """Sum a column, skipping its missing values."""
    return sum(row[column] or 0 for row in rows)
