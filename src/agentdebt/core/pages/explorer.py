"""The columns of an explorer, in the compact form that its script reads."""

import json
from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray


def digits(column: NDArray[Any]) -> str:
    """Return a column of flags, or of numbers below ten, as one digit for each row."""
    return (column.astype(np.uint8) + ord("0")).tobytes().decode()


def ranked(values: NDArray[np.float64], show: Callable[[float], str]) -> dict[str, Any]:
    """Return a column of numbers as ranks from 1, with 0 for a missing value.

    So the page sorts exactly as Python would, and formats nothing. Each of the `texts` shows the
    ranks from its entry in `firsts` on.
    """
    codes, distinct = pd.factorize(values + 0.0, sort=True)  # Adding zero turns -0 into 0.
    runs = groupby(enumerate(map(show, distinct.tolist()), 1), lambda pair: pair[1])
    firsts = [next(run) for _, run in runs]
    return {
        "ranks": (codes + 1).astype(np.int32),
        "firsts": [rank for rank, _ in firsts],
        "texts": [text for _, text in firsts],
    }


def sparse(
    positions: NDArray[Any], values: NDArray[np.float64], show: Callable[[float], str]
) -> dict[str, Any]:
    """Return a column that only the rows at these ascending positions have."""
    return ranked(values, show) | {"gaps": np.diff(positions, prepend=0)}


def as_script(data: dict[str, Any]) -> Markup:
    """Return JSON that no text in it can end as a script's content, or turn into a comment."""
    text = json.dumps(data, separators=(",", ":"), default=np.ndarray.tolist)
    return Markup(text.replace("<", "\\u003c"))
