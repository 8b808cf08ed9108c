"""Fetching a project's measures and issues within the server's limits, and reading them."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.report import Finding, Reading, Report, Values
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.code.analyzers.scanners.sonarqube.api import SonarApi, total

_NEWER = "software_quality_maintainability_"
_SMELLS = ("code_smells", f"{_NEWER}issues")
# More than the catalogue uses, so that a new row there needs no new scan. Never `coverage`,
# which is 0 where no test was run.
KEYS = (
    *("sqale_index", "sqale_rating", "sqale_debt_ratio"),
    "effort_to_reach_maintainability_rating_a",
    *(f"{_NEWER}remediation_effort", f"{_NEWER}rating", f"{_NEWER}debt_ratio", *_SMELLS),
    *("ncloc", "lines", "files", "classes", "functions", "statements", "lines_to_cover"),
    *("complexity", "cognitive_complexity", "comment_lines", "comment_lines_density"),
    *("duplicated_lines", "duplicated_lines_density", "duplicated_blocks", "duplicated_files"),
)
_NOT_SUMS = ("_rating", "_ratio", "_density", "_rating_a")
_KEYS_AT_ONCE = 15
_MOST_ISSUES = 10_000  # No search gives more.
_FILE = "results.json.gz"


def fetch(api: SonarApi, project: str, sources: Path, output: Path, failed: list[str]) -> None:
    """Save the server's own pages of measures and issues in `output`.

    `failed` lists the files that the scanner gave up on. The path of `sources` is taken out of
    the issues' messages.
    """
    known = {metric["key"] for page in api.pages("metrics/search") for metric in page["metrics"]}
    keys = [key for key in KEYS if key in known]  # One unknown key would fail a request.
    measures = [
        page
        for start in range(0, len(keys), _KEYS_AT_ONCE)
        for page in api.pages(
            "measures/component_tree",
            component=project,
            metricKeys=",".join(keys[start : start + _KEYS_AT_ONCE]),
            s="path",  # By name, which is the default, pages might overlap.
        )
    ]
    values = _values_by_path(measures)
    counted = next((key for key in _SMELLS if key in values[""]), None)
    if not counted:
        raise ScanError("SonarQube gave no count of code smells")
    smelly = [path for path in values if path and values[path].get(counted)]
    issues = _issue_pages(api, project, smelly, counted)
    # A search that lags behind, or is cut short, would otherwise read as removed smells.
    listed = len({issue["key"] for page in issues for issue in page["issues"]})
    if listed != values[""][counted]:
        raise ScanError(f"SonarQube counts {values[''][counted]:.0f} smells, but lists {listed}")
    for issue in (issue for page in issues for issue in page["issues"] if "message" in issue):
        issue["message"] = relative(issue["message"], sources).replace(f"{sources}/", "")
    saved = {"component_tree": measures, "issues": issues, "failed": failed}
    (output / _FILE).write_bytes(gzip.compress(json.dumps(saved).encode(), mtime=0))


def relative(message: str, folder: Path | str) -> str:
    """Return a message in which the quoted paths start from the folder."""
    return message.replace(f'"{folder}"', '"."').replace(f'"{folder}/', '"')


def read(output: Path) -> Report:
    """Read what `fetch` saved, without the files that were not analysed in full."""
    saved = json.loads(gzip.decompress((output / _FILE).read_bytes()))
    report = report_from(saved["component_tree"], saved["issues"])
    # A file that SonarQube could not parse still has lines, and a debt of 0.
    analysed = [
        reading
        for reading in report.readings
        if not reading.path or ("ncloc" in reading.values and reading.path not in saved["failed"])
    ]
    return report._replace(readings=analysed)


def report_from(measures: list[Any], issues: list[Any]) -> Report:
    """Make a report from pages of `measures/component_tree` and of `issues/search`."""
    readings = [
        Reading("file" if path else "project", "", path, values)
        for path, values in sorted(_values_by_path(measures).items())
    ]
    findings = [_finding(issue) for page in issues for issue in page["issues"]]
    return Report(
        readings, sorted(findings, key=lambda f: (f.path, f.line or 0, f.rule, f.message))
    )


def additive(values: Values) -> dict[str, int]:
    """Return the measures that add up over files, with debt and smells under their older keys."""
    newer = {"sqale_index": f"{_NEWER}remediation_effort", "code_smells": f"{_NEWER}issues"}
    older = {key: values[own] for key, own in newer.items() if own in values} | dict(values)
    kept = (key for key in older if not key.startswith(_NEWER) and not key.endswith(_NOT_SUMS))
    return {key: round(older[key]) for key in kept}


def _issue_pages(api: SonarApi, project: str, smelly: list[str], counted: str) -> list[Any]:
    kind = {"types": "CODE_SMELL"}
    if counted != "code_smells":
        kind = {"impactSoftwareQualities": "MAINTAINABILITY"}

    def search(component: str) -> list[Any] | None:
        # 10.2 renamed `componentKeys`. A server passes over the name that it does not know.
        where = {"componentKeys": component, "components": component}
        pages = api.pages("issues/search", **where, **kind, resolved="false", s="FILE_LINE")
        first = next(pages)
        return [first, *pages] if total(first) <= _MOST_ISSUES else None

    return search(project) or [p for path in smelly for p in search(f"{project}:{path}") or []]


def _values_by_path(pages: list[Any]) -> dict[str, dict[str, float]]:
    """Return each file's measures. Those of the project are under the empty path."""
    values: dict[str, dict[str, float]] = defaultdict(dict)
    for page in pages:
        values[""].update(_values(page["baseComponent"]))
        for component in page["components"]:
            if component["qualifier"] in ("FIL", "UTS"):
                values[component["path"]].update(_values(component))
    return values


def _values(component: Any) -> Iterator[tuple[str, float]]:
    for measure in component["measures"]:
        if measure["metric"] in KEYS and "value" in measure:
            yield measure["metric"], float(measure["value"])


def _finding(issue: Any) -> Finding:
    impacts = {i["softwareQuality"]: i["severity"] for i in issue.get("impacts", [])}
    return Finding(
        rule=issue["rule"],
        priority=issue.get("severity") or impacts.get("MAINTAINABILITY", ""),
        path=issue["component"].removeprefix(issue["project"]).removeprefix(":"),
        line=issue.get("line"),
        entity="",
        message=issue.get("message", ""),
        anchor=issue.get("hash", ""),  # of the line, white space aside
    )
