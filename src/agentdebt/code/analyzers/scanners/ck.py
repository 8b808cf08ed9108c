"""The scanner `ck`, which gives metrics of classes and methods."""

import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners import java, process
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.core.runtime import tools

JAR = tools.Artifact(
    "com.github.mauricioaniche:ck:0.7.0:jar:jar-with-dependencies",
    "2ddfdc275b6b59c2033e03253c4fec511c338fe494a10b70f651bc039a72c74d",
)

_TABLES = ("class", "method", "syntax")
_NOT_METRICS = {"file", "class", "type", "method", "constructor", "line", "modifiers", "hasJavaDoc"}
# No jars; all files in one partition, whatever the memory; field usage, without which TCC is 0.
_ARGUMENTS = ("false", "1000000", "true")

CkRow = Mapping[str, str]


class Ck:
    """Installs and runs CK, and reads its tables."""

    def __init__(self, _section: Mapping[str, Any]) -> None:
        self.settings = {"version": 1, "ck": JAR, "java": tools.packages(java.ENVIRONMENT)}
        self.versions = {"ck": JAR.version} | tools.pinned_in(java.ENVIRONMENT, "ck")

    def prepare(self) -> None:
        java.java()
        java.install(JAR)

    def scan(self, sources: Path, output: Path, seconds: float) -> None:
        jar, scratch = next(java.install(JAR).glob("*.jar")), sources.parent
        launch = (java.java(), *java.OPTIONS, "-cp", jar, Path(__file__).with_name("CkSyntax.java"))
        ended = process.run([*launch, sources, *_ARGUMENTS, "./"], scratch, seconds, java.VARIABLES)
        if ended.status:
            raise ScanError(f"CK stopped with status {ended.status}: {ended.last_words}")
        for name in _TABLES:
            table = (scratch / f"{name}.csv").read_bytes().replace(bytes(sources) + b"/", b"")
            (output / f"{name}.csv.gz").write_bytes(gzip.compress(table, mtime=0))

    def read(self, output: Path) -> Report:
        classes, methods, syntax = (_rows(output / f"{name}.csv.gz") for name in _TABLES)
        misread = {row["file"] for row in syntax if row["verdict"] == "misread"}
        classless = [Reading("file", "", row["file"], {}) for row in syntax]
        readings = [*_readings(classes, methods), *classless]
        return Report([reading for reading in readings if reading.path not in misread], [])


def _rows(file: Path) -> list[CkRow]:
    with gzip.open(file, "rt", encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def _readings(classes: list[CkRow], methods: list[CkRow]) -> Iterator[Reading]:
    entities: dict[str, dict[str, str]] = defaultdict(dict)  # by file and CK's name
    for row in sorted(classes, key=lambda row: (row["file"], row["class"])):  # outer ones first
        known = entities[row["file"]]
        known[row["class"]] = _class_entity(row, known)
        yield Reading("class", known[row["class"]], row["file"], _values(row) | {"rows": 1})
    for row in sorted(methods, key=lambda row: (row["file"], row["class"], row["method"])):
        if not row["method"].startswith("(initializer"):
            holder = entities[row["file"]].get(row["class"])
            name = "<init>" if row["constructor"] == "true" else row["method"].partition("/")[0]
            entity = f"{holder}#{name}" if holder else ""
            yield Reading("method", entity, row["file"], _values(row))


def _class_entity(row: CkRow, outer_ones: Mapping[str, str]) -> str:
    """Return a class's name as the tables spell it, or nothing for a local or anonymous one.

    CK joins nested names with `$`, which may also be part of a name.
    """
    name = row["class"]
    outer = max((o for o in outer_ones if name.startswith(f"{o}$")), key=len, default=None)
    if outer is None or row["type"] == "class":
        return "" if row["type"] == "anonymous" else name
    own = name[len(outer) + 1 :]
    is_member = outer_ones[outer] and row["type"] != "anonymous" and not own[:1].isdigit()
    return f"{outer_ones[outer]}.{own}" if is_member else ""


def _values(row: CkRow) -> dict[str, float]:
    """Return a row's metrics, without any undefined cohesion, for which CK writes NaN or -1."""
    numbers = {name: float(cell) for name, cell in row.items() if name not in _NOT_METRICS}
    return {name: number for name, number in numbers.items() if number >= 0}
