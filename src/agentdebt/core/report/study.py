"""The base class of every study's results, as the report reads them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from agentdebt.core.tables.table import Row, Table


@dataclass(frozen=True)
class WrittenTables:
    """The tables that this study wrote into a folder, where an earlier run may have left more."""

    folder: Path
    files: Collection[str]

    def has(self, table: Table) -> bool:
        return table.file in self.files

    def rows(self, table: Table) -> list[Row]:
        """Return the table's rows, or none if this study does not write it."""
        return table.rows(self.folder / table.path) if self.has(table) else []

    def frame(self, table: Table, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Return the table as a frame, which is empty if this study does not write it."""
        return table.gather([self.folder / table.path] * self.has(table), None, columns)


@dataclass(frozen=True)
class StudyResults:
    title: str
    alpha: float
    synthetic: bool

    @property
    def confidence(self) -> str:
        """Return the intervals' confidence level as text, such as `95%`."""
        return f"{100 * (1 - self.alpha):g}%"
