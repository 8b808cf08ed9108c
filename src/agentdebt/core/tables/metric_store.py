"""A long table, turned so that it can be read one measure at a time in constant memory.

Tables come project by project, whereas a test needs one measure of all projects.
"""

import math
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agentdebt.core.tables.frames import find

# Stored values have these bits flipped, so that what was never written is NaN, and takes no space.
_NAN = np.float64("nan").view(np.uint64)


class MetricStore:
    """Numbers in a temporary file, by measure, field, arm (such as a model) and unit (a task).

    The names of each index are the columns that hold its keys in the rows that fill the store.
    """

    def __init__(
        self,
        measures: pd.MultiIndex,
        fields: Sequence[str],
        arms: pd.MultiIndex,
        units: pd.MultiIndex,
    ) -> None:
        self._axes, self._fields = (measures, arms, units), fields
        self._place = {key: place for place, key in enumerate(measures)}
        self._shape = len(measures), len(fields), len(arms), len(units)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the store)
        self._file.truncate(_NAN.nbytes * math.prod(self._shape))
        weakref.finalize(self, self._file.close)

    def fill(self, batches: Iterable[pd.DataFrame]) -> Self:
        """Store the rows' values. A row whose keys are in no index is passed over."""
        for rows in batches:
            found = np.array([find(axis, rows) for axis in self._axes])
            known = (found >= 0).all(axis=0)
            if known.any():
                measure, arm, unit = found[:, known]
                cells = np.memmap(self._file, np.uint64, "r+", shape=self._shape)
                for place, field in enumerate(self._fields):
                    values = rows[field].to_numpy(dtype=float)[known]
                    cells[measure, place, arm, unit] = values.view(np.uint64) ^ _NAN
        return self

    def read(self, *measure: str) -> NDArray[np.float64]:
        """Return one measure's values, by field, arm and unit."""
        cells = np.empty(self._shape[1:], np.uint64)
        self._file.seek(self._place[measure] * cells.nbytes)
        self._file.readinto(cells.data)
        cells ^= _NAN
        return cells.view(np.float64)
