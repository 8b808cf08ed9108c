"""Looking rows up by key."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd


def groups(frame: pd.DataFrame, *by: str) -> Callable[..., pd.DataFrame]:
    """A function from these columns' values to their rows, of which there may be none."""
    positions: Mapping[Any, Any] = frame.groupby(list(by)).indices
    return lambda *key: frame.iloc[positions.get(key if by[1:] else key[0], [])]
