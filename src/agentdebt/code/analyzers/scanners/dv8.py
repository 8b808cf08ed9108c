"""DV8: a folder with the modularity scores, the anti-patterns and the dependency matrix."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import TypeAdapter

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners.brought import Call, Program, files_in, number_in, one_file
from agentdebt.core.io.records import read_records
from agentdebt.core.runtime.user_messages import UserError

_SCORES = {
    "decoupling-level": "decouplingLevel",
    "propagation-cost": "propagationCost",
    "independence-level": "independenceLevel",
}
_STRUCTURAL = ("Clique", "PackageCycle", "UnhealthyInheritance")
# DV8 is given no history, so it is silent on these whether or not there are any.
_HISTORICAL = ("Crossing", "ModularityViolation", "UnstableInterface")
_PATHS = TypeAdapter(list[str])
_PERCENT = r"(\d{1,3}(?:[.,]\d+)?)\s*%"
_SUMMARY_CHARACTERS = 10_000_000  # No more of the page is searched.
_SUMMARY = re.compile(
    rf"all the files, the Decoupling Level is {_PERCENT}, and the Propagation Cost is {_PERCENT}"
)


def run(call: Call, sources: Path, output: Path) -> None:
    parsed, matrix = output / "depends", output / "state.dv8-dsm"
    parsed.mkdir()
    call(
        *("depends:parser", "-inputFolder", sources, "-language", "java"),
        *("-outputFolder", parsed, "-projectName", "dependency"),
    )
    mapping = parsed / "depends-dv8map.mapping"
    types = ("-dependPath", mapping) if mapping.exists() else ()
    call("core:convert-matrix", "-outputFile", matrix, *types, *_matrices(parsed)[:1])
    for score in _SCORES:
        call(f"metrics:{score}", "-outputFile", output / f"{score}.json", matrix)
    call("arch-issue:arch-issue", "-outputFolder", output / "arch-issue", matrix)


def read(export: Path) -> Report:
    """Read the project's scores and anti-patterns, and each file's fan-in and fan-out."""
    scores = dict(_scores_in_summary(export)) | dict(_scores(export))
    files = list(_measured_files(export)) or list(_files_in_matrix(export))
    if not scores or not files:
        raise UserError(
            f"{export}: give a folder with DV8's scores (analysis-summary.html, or "
            "decoupling-level.json and propagation-cost.json) and the files that they are of "
            "(file-measure-report.csv or dependency.json)"
        )
    return Report([Reading("project", "", "", scores | _anti_patterns(export)), *files], [])


def _scores(export: Path) -> Iterator[tuple[str, float]]:
    for name, key in _SCORES.items():
        file = one_file(export, f"{name}.json")
        for record in read_records(file) if file else ():
            given = record.word(key.lower())
            if percent := re.fullmatch(_PERCENT, given or ""):
                yield key, _share(percent[1])
            elif given != "N/A":
                raise record.error(f"`{key}` is not a percentage such as 44.9%; export it again")


def _scores_in_summary(export: Path) -> Iterator[tuple[str, float]]:
    if file := one_file(export, "analysis-summary.html"):
        with file.open(encoding="utf-8", errors="replace") as page:
            words = re.sub("<[^<>]*>", "", page.read(_SUMMARY_CHARACTERS)).split()
        if sentence := _SUMMARY.search(" ".join(words)):
            yield "decouplingLevel", _share(sentence[1])
            yield "propagationCost", _share(sentence[2])


def _share(percent: str) -> float:
    return float(percent.replace(",", ".") + "e-2")


def _anti_patterns(export: Path) -> dict[str, float]:
    """Return the counts of the structural anti-patterns. DV8 omits a type that has none."""
    file = one_file(export, "anti-pattern-summary.csv")
    if not file:
        return {}
    known = {name.lower(): name for name in (*_STRUCTURAL, *_HISTORICAL, "Total")}
    counts: dict[str, float] = {}
    for record in read_records(file, ("Type", "InstanceCount")):
        kind = known.get(re.sub(r"[\W_]", "", record.word("type") or "").lower())
        instances, files = (number_in(record, f) for f in ("instancecount", "distinctfilecount"))
        if not kind or instances is None or files is None:
            raise record.error(
                f"expected a `Type` among {', '.join(known.values())}, with its `InstanceCount` "
                "and `DistinctFileCount`; use the file as DV8 wrote it"
            )
        counts |= {f"{kind}.InstanceCount": instances, f"{kind}.DistinctFileCount": files}
    if "Total.InstanceCount" not in counts:
        raise UserError(f"{file}: the row `Total` is missing; export the file again")
    names = (f"{kind}.{c}" for kind in _STRUCTURAL for c in ("InstanceCount", "DistinctFileCount"))
    return {name: counts.get(name, 0) for name in names}


def _measured_files(export: Path) -> Iterator[Reading]:
    file = one_file(export, "file-measure-report.csv")
    for record in read_records(file, ("FileName", "FanIn")) if file else ():
        path = record.word("filename")
        fan_in, fan_out = number_in(record, "fanin"), number_in(record, "fanout")
        if not path or fan_in is None or fan_out is None:
            raise record.error("expected a `FileName`, `FanIn` and `FanOut`; export the file again")
        yield Reading("file", "", path, {"FanIn": fan_in, "FanOut": fan_out})


def _files_in_matrix(export: Path) -> Iterator[Reading]:
    """Count fan-in and fan-out in the matrix, for the commands that write no report on files."""
    for matrix in (record for file in _matrices(export)[:1] for record in read_records(file)):
        try:
            paths = dict(enumerate(_PATHS.validate_python(matrix.fields["variables"])))
            edges = {(paths[cell["src"]], paths[cell["dest"]]) for cell in matrix.fields["cells"]}
        except (LookupError, TypeError, ValueError):
            raise matrix.error("this is not a matrix by Depends; export it again") from None
        fan_out = Counter(source for source, target in edges if source != target)
        fan_in = Counter(target for source, target in edges if source != target)
        for path in paths.values():
            yield Reading("file", "", path, {"FanIn": fan_in[path], "FanOut": fan_out[path]})


def _matrices(folder: Path) -> list[Path]:
    return files_in(folder, "dependency.json", "dependency-file.json")


DV8 = Program(run, read)
