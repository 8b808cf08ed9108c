"""Comparing a recomputed table with the archived one."""

import csv
import filecmp
import math
import sys
from collections.abc import Callable, Collection, Iterator
from itertools import filterfalse, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet

from agentdebt.archive.tables import withheld_columns
from agentdebt.core.tables.table import Row, Table

# Another processor or library may round a sum otherwise. The second is for values that should be
# zero; a p-value of 1e-13 is no such value.
RELATIVE, ABSOLUTE = 1e-9, 1e-12


class FileComparison(NamedTuple):
    difference: str | None = None
    rounded: int = 0  # numbers that are equal only within the tolerance


def compare(
    table: Table,
    archived: Path,
    recomputed: Path,
    later: Collection[str] = (),
    is_later_row: Callable[[Row], bool] = lambda _: False,
) -> FileComparison:
    """Compare the two files, save in the text that is withheld and in what came `later`."""
    if not archived.is_file():
        return FileComparison("the archive lacks it")
    if not recomputed.is_file():
        return FileComparison("it was not recomputed")
    if filecmp.cmp(archived, recomputed, shallow=False):
        return FileComparison()
    try:
        now = filterfalse(is_later_row, _rows(table, recomputed, ()))
        return _by_rows(table, _rows(table, archived, later), now)
    except (ValueError, OSError, csv.Error, pa.ArrowException) as error:
        return FileComparison(f"it cannot be compared: {error}")


def _by_rows(table: Table, archived: Iterator[Row], recomputed: Iterator[Row]) -> FileComparison:
    first, differing, rounded = None, 0, 0
    withheld = withheld_columns(table)
    for number, (old, new) in enumerate(zip_longest(archived, recomputed), 1):
        if old is None or new is None:
            problem = f"is only in the {'replication' if old is None else 'archive'}"
        else:
            unequal = [name for name in old if old[name] != new[name] and name not in withheld]
            apart = [name for name in unequal if not _is_close(name, old[name], new[name])]
            rounded += len(unequal) - len(apart)
            if not apart:
                continue
            problem = f"has {apart[0]} {old[apart[0]]!a} in the archive, and {new[apart[0]]!a} now"
        differing += 1
        key = ", ".join(ascii((old or new)[name]) for name in table.key)
        first = first or f"row {number} ({key}) {problem}"
    return FileComparison(first and f"{first}; rows that differ: {differing}", rounded)


def _is_close(column: str, old: Any, new: Any) -> bool:
    if not (isinstance(old, float) and isinstance(new, float)):
        return False
    is_p = column.split("_")[0] in ("p", "q")
    return math.isclose(old, new, rel_tol=RELATIVE, abs_tol=0 if is_p else ABSOLUTE)


def _rows(table: Table, file: Path, later: Collection[str]) -> Iterator[Row]:
    if file.suffix == ".parquet":
        check_columns(table, pyarrow.parquet.read_schema(file).names, later)
        yield from table.stream(file)
        return
    csv.field_size_limit(sys.maxsize)
    with file.open(newline="", encoding="utf-8") as stream:
        reader = csv.reader(stream)
        check_columns(table, names := next(reader, []), later)
        numbers = [name for name in names if table.columns[name].type == pa.float64()]
        for cells in reader:
            row: Row = {name: cell or None for name, cell in zip(names, cells, strict=True)}
            yield row | {name: float(row[name]) for name in numbers if row[name]}


def check_columns(table: Table, found: list[str], later: Collection[str]) -> None:
    expected = [name for name in table.columns if name in found or name not in later]
    if sorted(found) != sorted(expected):
        raise ValueError("its columns are not those of this agentdebt")
