"""A buffer for more rows than would fit in memory as dictionaries."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet

from agentdebt.core.tables.table import Row, Table

_LOOSE_ROWS = 20_000


class RowBuffer:
    """Collects rows and keeps them compressed, at a few bytes each, until it writes their table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._loose: list[Row] = []
        self._packed: list[bytes] = []

    def extend(self, rows: Iterable[Row], **shared: Any) -> None:
        self._loose += (row | shared for row in rows)
        if len(self._loose) >= _LOOSE_ROWS:
            self._pack()

    def absorb(self, other: Self) -> None:
        self._packed += other._packed
        self.extend(other._loose)

    def rows(self) -> list[Row]:
        rows: list[Row] = self._joined().to_pylist()
        return rows

    def write(self, file: str | Path) -> None:
        order = [(name, "ascending") for name in self._table.columns]
        pyarrow.parquet.write_table(self._joined().sort_by(order), file)

    def _joined(self) -> pa.Table:
        # A thread of Arrow's that still holds a Python object aborts the process as it exits.
        opened = (
            pyarrow.parquet.ParquetFile(io.BytesIO(p), pre_buffer=False) for p in self._packed
        )
        return pa.concat_tables(
            [*(part.read(use_threads=False) for part in opened), self._latest()]
        )

    def _latest(self) -> pa.Table:
        return pa.Table.from_pylist(self._loose, self._table.schema)

    def _pack(self) -> None:
        stream = io.BytesIO()
        pyarrow.parquet.write_table(self._latest(), stream)
        self._packed.append(stream.getvalue())
        self._loose = []
