"""Looking rows up by key."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Positions = NDArray[np.intp]


def positions(frame: pd.DataFrame, *by: str) -> Callable[..., Positions]:
    """Return a function from these columns' values to the positions of their rows, if any."""
    found: Mapping[Any, Any] = frame.groupby(list(by)).indices
    return lambda *key: found.get(key if by[1:] else key[0], np.zeros(0, np.intp))


def index_from(names: Sequence[str], keys: Iterable[tuple[Any, ...]]) -> pd.MultiIndex:
    """Return an index of plain objects. Pandas would convert Arrow's text on each lookup."""
    columns = list(zip(*keys, strict=True)) or [() for _ in names]
    return pd.MultiIndex.from_arrays(
        [pd.Index(own, dtype=object) for own in columns], names=[*names]
    )


def find(index: pd.MultiIndex, rows: pd.DataFrame) -> Positions:
    """Return the position of each row's key in the index, or -1."""
    if index.empty or rows.empty:
        return np.full(len(rows), -1)
    return index.get_indexer(pd.MultiIndex.from_frame(rows[list(index.names)]))


def groups(frame: pd.DataFrame, *by: str) -> Callable[..., pd.DataFrame]:
    """Return a function from these columns' values to their rows."""
    at = positions(frame, *by)
    return lambda *key: frame.iloc[at(*key)]
