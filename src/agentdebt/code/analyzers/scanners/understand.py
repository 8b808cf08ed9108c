"""SciTools Understand: one CSV file that mixes files, packages, classes and methods."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners.brought import Call, Program, number_in, one_file
from agentdebt.core.io.records import Record, field_name, read_records
from agentdebt.core.runtime.user_messages import UserError

_LABELS = ("kind", "name", "file")
# Not its averages and ratios, which are rounded, and named differently in each version.
_METRICS = ("Count", "Sum", "Max", "Percent", "Cyclomatic", "Essential", "Knots")
_LEVELS = {"file": "file", "method": "method", "constructor": "method", "lambda": "method"}
_LEVELS |= dict.fromkeys(("class", "interface", "enum", "record", "annotation"), "class")
# A method's counts of these include those of its lambdas and its local classes.
_ENCLOSED = ("CountLine", "CountStmt", "CountSemicolon")
# Parameters and type arguments, but not the brackets of `.(Anon_1)`.
_SIGNATURE = re.compile(r"(?<!\.)\([^()]*\)|<[^()]*>")


class _Row(NamedTuple):
    level: str
    name: str
    is_constructor: bool
    values: dict[str, float]


def run(call: Call, sources: Path, output: Path) -> None:
    database = output / "state.und"
    call("create", "-db", database, "-languages", "java")
    call("add", sources, database)
    call(
        *("settings", "-metrics", "all", "-metricsOutputFile", output / "metrics.csv"),
        *("-metricsShowDeclaredInFile", "on", "-metricsDeclaredInFileDisplayMode", "FullPath"),
        database,
    )
    call("analyze", database)
    call("metrics", database)


def read(export: Path) -> Report:
    """Read the one CSV file of an export."""
    file = one_file(export, ".csv")
    if not file:
        raise UserError(f"{export}: there is no CSV file; export Understand's metrics as one")
    by_path = defaultdict(list)
    for record in read_records(file, _LABELS):
        _check_header(record)
        kind = (record.word("kind") or "").lower().removesuffix(" type").split(" ")
        level = _LEVELS.get(kind[-1])
        name = record.word("name") or ""
        path = record.word("file") or (name if level == "file" else "")
        if level and path.endswith(".java") and not {"unknown", "unresolved"} & set(kind):
            row = _Row(level, _SIGNATURE.sub("", name), "constructor" in kind, _values(record))
            by_path[path].append(row)
    return Report([r for path, rows in by_path.items() for r in _readings(file, path, rows)], [])


def fits(readings: Sequence[Reading], source: bytes) -> bool:
    """Return whether the readings can be of this source, by its number of lines."""
    counted = (r.values.get("CountLine") for r in readings if r.level == "file")
    return all(lines in (None, len(source.splitlines())) for lines in counted)


def _check_header(record: Record) -> None:
    if not {"kind", "name", "file"} <= record.fields.keys():
        raise UserError(
            f"{record.file}: the columns `Kind`, `Name` and `File` are needed; export again with "
            "`-metricsShowDeclaredInFile on -metricsDeclaredInFileDisplayMode FullPath`"
        )
    if "CountLineCode" not in record.columns:
        raise UserError(
            f"{record.file}: there is no column `CountLineCode`, in that letter case; export "
            "again with `-metrics all`, and keep the columns' short names"
        )


def _values(record: Record) -> dict[str, float]:
    cells = {c: number_in(record, field_name(c)) for c in record.columns if c.startswith(_METRICS)}
    return {
        column: value / 100 if column.startswith("Percent") else value
        for column, value in cells.items()
        if value is not None
    }


def _readings(file: Path, path: str, rows: list[_Row]) -> Iterator[Reading]:
    listed = sum(row.level == "file" for row in rows)
    if listed != 1:
        raise UserError(
            f"{file}: {path} has {listed} rows of the kind `File`, not one; export one analysis "
            "whole, with `-metricsDeclaredInFileDisplayMode FullPath`"
        )
    classes = _member_classes([row.name for row in rows if row.level == "class"])
    for row in rows:
        if row.level == "method":
            yield _method(row, path, classes)
        else:
            yield Reading(row.level, row.name if row.name in classes else "", path, row.values)


def _member_classes(names: list[str]) -> set[str]:
    """Return the names without anonymous and local classes (`A.(Anon_1)`, `A.method.Local`)."""
    members: set[str] = set()
    for name in sorted(names, key=len):
        is_nested = any(name.startswith(f"{outer}.") for outer in members)
        if "(" not in name and (not is_nested or name.rpartition(".")[0] in members):
            members.add(name)
    return members


def _method(row: _Row, path: str, classes: set[str]) -> Reading:
    """Return a method's reading. A lambda or an anonymous class counts for the method around it."""
    owner = max((name for name in classes if row.name.startswith(f"{name}.")), key=len, default="")
    member, _, inner = row.name.removeprefix(f"{owner}.").partition(".")
    if member == owner.rpartition(".")[2] and (inner or row.is_constructor):
        member = "<init>"
    entity = f"{owner}#{member}" if owner and "(" not in member else ""
    own = {name: v for name, v in row.values.items() if not (inner and name.startswith(_ENCLOSED))}
    return Reading("method", entity, path, own)


UNDERSTAND = Program(run, read, fits)
