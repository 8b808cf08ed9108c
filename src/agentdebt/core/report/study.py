"""What every study's results say of themselves."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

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


@dataclass(frozen=True)
class StudyResults:
    title: str
    alpha: float
    synthetic: bool

    @property
    def confidence(self) -> str:
        return f"{100 * (1 - self.alpha):g}%"
