"""The declaration of a result table, by which its files are found, written and read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

# Snakemake reads the declarations for every job on a cluster, and has no use for pandas.
if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

# What `write_sorted` holds in memory at once, and so what `stream` does when it reads that file.
_GROUP_CHARACTERS = 16_000_000
_GROUP_ROWS = 10_000
_BATCH_ROWS = 1 << 20
_BATCH_BYTES = 1 << 23

# A spreadsheet runs a cell that starts like a formula. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


class ColumnSpec(NamedTuple):
    type: pa.DataType
    meaning: str


def text(meaning: str) -> ColumnSpec:
    return ColumnSpec(pa.string(), meaning)


def integer(meaning: str) -> ColumnSpec:
    return ColumnSpec(pa.int64(), meaning)


def number(meaning: str) -> ColumnSpec:
    return ColumnSpec(pa.float64(), meaning)


def flag(meaning: str) -> ColumnSpec:
    return ColumnSpec(pa.bool_(), meaning)


def moment(meaning: str) -> ColumnSpec:
    return ColumnSpec(pa.timestamp("ms", tz="UTC"), meaning)


def texts(meaning: str) -> ColumnSpec:
    return ColumnSpec(pa.list_(pa.string()), meaning)


def records(meaning: str, **fields: pa.DataType) -> ColumnSpec:
    return ColumnSpec(pa.list_(pa.struct(fields)), meaning)


@dataclass(frozen=True)
class Table:
    """A result table. The targets, the clean-up, the archive and the report all go by this.

    `written` and `recomputed` are each true, false, or the name of a setting of the study, such as
    `field.judge`: they then hold if the study has that setting.
    """

    path: str
    """Where it lies under results/. It has a file for each value of the path's wildcards."""
    one_row_per: str
    key: Mapping[str, ColumnSpec]
    """The columns that identify a row, and by which the rows are sorted."""
    values: Mapping[str, ColumnSpec]
    for_each: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    """A wildcard's values, or the setting that lists them. `study/tables.py` has the usual ones."""
    written: bool | str = True
    """Whether a run of its study writes it without being asked to."""
    recomputed: bool | str = True
    """Whether a replication computes it again. If not, it is taken from the archive as given."""

    @property
    def file(self) -> str:
        """Return its path from the folder of a run, wildcards and all, as a rule needs it."""
        return f"results/{self.path}"

    @property
    def columns(self) -> dict[str, ColumnSpec]:
        return {**self.key, **self.values}

    @property
    def schema(self) -> pa.Schema:
        return pa.schema((name, column.type) for name, column in self.columns.items())

    def write(self, rows: Iterable[Row] | pd.DataFrame, file: str | Path) -> None:
        """Write the rows in key order. A column that a row lacks is missing, and so is NaN."""
        table = self._in_order(rows)
        if self.path.endswith(".csv"):
            write_csv(table, file)
        else:
            pyarrow.parquet.write_table(table, file)

    @contextmanager
    def writer(self, file: str | Path) -> Iterator[Callable[[pd.DataFrame], None]]:
        """Write a CSV table of any size, in parts that follow each other in key order."""
        with pyarrow.csv.CSVWriter(str(file), self.schema) as csv:
            yield lambda rows: csv.write_table(_substitute(self._in_order(rows), _FORMULA, "'"))

    def write_sorted(self, rows: Iterable[Row], file: str | Path) -> None:
        """Write a Parquet table of any size, from rows that already come in key order."""
        with pyarrow.parquet.ParquetWriter(file, self.schema) as writer:
            for group in _groups(rows):
                writer.write_table(self._arrow(group))

    def stream(self, file: str | Path, columns: Sequence[str] | None = None) -> Iterator[Row]:
        """Yield the rows of a Parquet table of any size."""
        with pyarrow.parquet.ParquetFile(file) as reader:
            for group in range(reader.num_row_groups):
                for batch in reader.iter_batches(_GROUP_ROWS, [group], columns, use_threads=False):
                    yield from batch.to_pylist()

    def batches(self, file: str | Path, columns: Sequence[str]) -> Iterator[pd.DataFrame]:
        """Yield a table of any size, a part at a time. Text comes as categories."""
        words = [name for name in columns if self.columns[name].type == pa.string()]
        if self.path.endswith(".csv"):
            with pyarrow.csv.open_csv(file, **self._csv_options(columns)) as reader:
                for batch in reader:
                    yield _substitute(pa.table(batch), _GUARD, "").to_pandas(categories=words)
        else:
            with pyarrow.parquet.ParquetFile(file, read_dictionary=words) as reader:
                for batch in reader.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                    yield batch.to_pandas(use_threads=False)

    def rows(self, file: str | Path) -> list[Row]:
        rows: list[Row] = self._read(file).to_pylist()
        return rows

    def frame(self, file: str | Path, columns: Sequence[str] | None = None) -> pd.DataFrame:
        frame: pd.DataFrame = self._read(file, columns).to_pandas()
        return frame

    def gather(
        self,
        files: Iterable[str | Path],
        project: str | None = None,
        columns: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Join the files, or one project's, and add a column for each wildcard of the path."""
        import pandas as pd

        frames = [
            self.frame(file, columns).assign(**wildcards)
            for file, wildcards in self.locate(files, project)
        ]
        empty: pd.DataFrame = (
            self.schema.empty_table().select(columns or [*self.columns]).to_pandas()
        )
        none = empty.assign(**dict.fromkeys(self._pattern.groupindex, ""))
        return pd.concat(frames or [none], ignore_index=True)

    def scan(
        self, files: Iterable[str | Path], columns: Sequence[str], project: str | None = None
    ) -> Iterator[pd.DataFrame]:
        """Yield what `gather` would return, a part at a time."""
        import pandas as pd

        for file, wildcards in self.locate(files, project):
            for batch in self.batches(file, columns):
                first = np.zeros(len(batch), np.int8)
                for name, value in wildcards.items():
                    batch[name] = pd.Categorical.from_codes(first, pd.Index([value]))
                yield batch

    def locate(
        self, files: Iterable[str | Path], project: str | None = None
    ) -> Iterator[tuple[str | Path, dict[str, str]]]:
        """Yield each of the files, or of one project's, with the values of its path's wildcards."""
        for file in files:
            match = self._pattern.search(str(file))
            assert match, f"{file} is not a {self.path}"
            if project is None or match["project"] == project:
                yield file, match.groupdict()

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", self.path) + "$")

    def _in_order(self, rows: Iterable[Row] | pd.DataFrame) -> pa.Table:
        return self._arrow(rows).sort_by([(name, "ascending") for name in self.key])

    def _arrow(self, rows: Iterable[Row] | pd.DataFrame) -> pa.Table:
        columns = _by_column(rows, self.columns)
        arrays = [pa.array(columns[f.name], f.type, from_pandas=True) for f in self.schema]
        return pa.table(arrays, schema=self.schema)

    def _read(self, file: str | Path, columns: Sequence[str] | None = None) -> pa.Table:
        if not self.path.endswith(".csv"):
            return pyarrow.parquet.ParquetFile(file).read(columns)
        return _substitute(pyarrow.csv.read_csv(file, **self._csv_options(columns)), _GUARD, "")

    def _csv_options(self, columns: Sequence[str] | None) -> dict[str, Any]:
        return {
            "read_options": pyarrow.csv.ReadOptions(block_size=_BATCH_BYTES),
            "parse_options": pyarrow.csv.ParseOptions(newlines_in_values=True),
            "convert_options": pyarrow.csv.ConvertOptions(
                column_types=self.schema,
                null_values=[""],
                strings_can_be_null=True,
                include_columns=columns,
            ),
        }


def write_csv(table: pa.Table, file: str | Path) -> None:
    """Write a CSV file in which no text can be run as a spreadsheet's formula."""
    pyarrow.csv.write_csv(_substitute(table, _FORMULA, "'"), file)


def _groups(rows: Iterable[Row]) -> Iterator[list[Row]]:
    group: list[Row] = []
    characters = 0
    for row in rows:
        group.append(row)
        characters += sum(len(str(value)) for value in row.values() if value is not None)
        if characters >= _GROUP_CHARACTERS or len(group) == _GROUP_ROWS:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _by_column(rows: Iterable[Row] | pd.DataFrame, names: Iterable[str]) -> dict[str, Any]:
    import pandas as pd

    if isinstance(rows, pd.DataFrame):
        return {name: rows[name] if len(rows) else [] for name in names}
    listed = list(rows)
    return {name: [row.get(name) for row in listed] for name in names}


def _substitute(table: pa.Table, pattern: re.Pattern[str], replacement: str) -> pa.Table:
    for position, column in enumerate(table.schema):
        if column.type == pa.string():
            distinct = table[position].unique()
            cells = [cell and pattern.sub(replacement, cell) for cell in distinct.to_pylist()]
            at = pyarrow.compute.index_in(table[position], distinct)
            table = table.set_column(position, column, pa.array(cells, column.type).take(at))
    return table
