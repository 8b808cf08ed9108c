"""CodeScene: a review of each file, as its command line or its editor plug-ins write it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.report import Finding, Reading, Report
from agentdebt.code.analyzers.scanners.brought import Call, Program, files_in
from agentdebt.core.io.records import Record, read_records

# Those that the catalogue counts. A review that does not mention one found none of it.
CATEGORIES = (
    "Brain Class",
    "Brain Method",
    "Bumpy Road Ahead",
    "Code Duplication",
    "Complex Conditional",
    "Complex Method",
    "Deep, Nested Complexity",
    "Duplicated Assertion Blocks",
    "Excess Number of Function Arguments",
    "Large Assertion Blocks",
    "Large Method",
    "Low Cohesion",
    "Overall Code Complexity",
    "Primitive Obsession",
)
_SHAPES = {"score", "review", "file_level_code_smells", "function_level_code_smells"}


def run(call: Call, sources: Path, output: Path) -> None:
    listing = output / "files.txt"
    paths = sorted(file.relative_to(sources) for file in sources.rglob("*.java"))
    listing.write_bytes(b"".join(bytes(path) + b"\n" for path in paths))
    call("review", "--file-list", listing, "--output-format", "json", into=output / "reviews.json")


def read(export: Path) -> Report:
    """Read the reviews in a file or a folder."""
    report, seen = Report([], []), set()
    for file in files_in(export, ".json", ".jsonl"):
        for review in read_records(file):
            # A review of a single file does not name it: `src/A.java.json` does.
            path = review.word("path") or file.relative_to(export).as_posix().rpartition(".")[0]
            if not path or path in seen:
                raise review.error(
                    "this review names no file, or one that is reviewed twice; give each a `path`, "
                    "or save it under its file's path with `.json` added"
                )
            seen.add(path)
            try:
                findings = list(_findings(review, path))
            except (KeyError, TypeError, AttributeError):
                raise review.error("this is not a review by CodeScene; export it again") from None
            report.readings.append(Reading("file", "", path, _values(review, findings)))
            report.findings.extend(findings)
    return report


def _values(review: Record, findings: list[Finding]) -> dict[str, float]:
    """Return a file's counts of smells, and its score.

    A file without functions has no score, which must be read neither as 0 nor as 10.
    """
    counts = dict.fromkeys(CATEGORIES, 0) | Counter(finding.rule for finding in findings)
    values: dict[str, float] = {**counts, "code-smells": len(findings)}
    score = review.get("score")
    if score is not None and (type(score) not in (int, float) or not 1 <= score <= 10):
        raise review.error(
            f"the score {score!r} is not a plain number from 1 to 10; export it again"
        )
    return values if score is None else values | {"score": score}


def _findings(review: Record, path: str) -> Iterator[Finding]:
    def finding(smell: Mapping[str, Any], line: int | None, details: str | None) -> Finding:
        is_line = line is None or (type(line) is int and 0 <= line < 2**31)
        if not (is_line and isinstance(smell["category"], str) and isinstance(details, str | None)):
            raise TypeError
        return Finding(
            smell["category"], str(smell.get("indication", "")), path, line, "", details or ""
        )

    if not _SHAPES & review.fields.keys():
        raise KeyError
    for smell in review.get("review") or []:
        for function in smell.get("functions") or [{"details": smell.get("description")}]:
            yield finding(smell, function.get("start-line"), function.get("details"))
    for smell in review.get("file_level_code_smells") or []:
        yield finding(smell, None, smell.get("details"))
    for function in review.get("function_level_code_smells") or []:
        for smell in function["code-smells"]:
            yield finding(smell, smell["highlight-range"]["start-line"], smell.get("details"))


CODESCENE = Program(run, read)
