"""A change's debt for programs: as our own JSON, and as SARIF 2.1.0."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from agentdebt.code.analyzers.report import Finding
from agentdebt.code.debt.duplicates import RULE as DUPLICATED
from agentdebt.code.debt.result import Debt, Method, Value
from agentdebt.core.git.command import original

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MORE_COMPLEX = "more_complex_method"
_MOST_RESULTS = 25_000  # GitHub refuses a run with more.
_OWN_RULES = {
    _MORE_COMPLEX: "A method's cognitive complexity rises.",
    DUPLICATED: "A stretch of code occurs elsewhere too.",
}


def as_json(debt: Debt, failures: Sequence[str]) -> dict[str, Any]:
    """Return all that is known of the change."""
    methods = (
        method._asdict() | {"values": {name: _value(own) for name, own in method.values.items()}}
        for method in debt.methods
    )
    return {
        "base": debt.base,
        "languages": debt.languages,
        "files": debt.files,
        "metrics": _metrics(debt),
        "methods": list(methods),
        "introduced": list(map(_finding, debt.introduced)),
        "removed": list(map(_finding, debt.removed)),
        "not_measured": debt.gaps,
        "notes": debt.notes,
        "failures": list(failures),
    }


def as_sarif(debt: Debt, failures: Sequence[str]) -> dict[str, Any]:
    """Return what the change introduces as warnings, and methods that it complicates as notes."""
    results = [_result(finding, "warning") for finding in debt.introduced]
    results += (_result(own, "note") for own in filter(None, map(_complicated, debt.methods)))
    said = [("error", gap) for gap in debt.gaps] + [("note", note) for note in debt.notes]
    if len(results) > _MOST_RESULTS:
        more, results = len(results) - _MOST_RESULTS, results[:_MOST_RESULTS]
        said.append(("warning", f"There are {more:,} more results, which --json lists."))
    rules = sorted({result["ruleId"] for result in results})
    run = {
        "tool": {
            "driver": {
                "name": "agentdebt",
                "version": version("agentdebt"),
                "rules": [_rule(rule, debt) for rule in rules],
            }
        },
        "invocations": [
            {
                "executionSuccessful": not debt.gaps,
                "toolExecutionNotifications": [
                    {"level": level, "message": _message(words)} for level, words in said
                ],
            }
        ],
        "results": results,
        "properties": {"base": debt.base, "metrics": _metrics(debt), "failures": list(failures)},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _metrics(debt: Debt) -> dict[str, Any]:
    return {name: _value(total.value) for name, total in debt.totals.items()}


def _value(value: Value) -> dict[str, float | None]:
    return value._asdict() | {"change": value.change}


def _finding(finding: Finding) -> dict[str, Any]:
    return {name: own for name, own in finding._asdict().items() if name != "anchor"}


def _complicated(method: Method) -> Finding | None:
    """Return a finding if a method that was there before has become harder to understand."""
    value = method.values.get("cognitive")
    if not value or (value.change or 0) <= 0:
        return None
    said = f"cognitive complexity {value.before} before, and {value.after} now"
    said += f", in its {method.definitions} definitions together" * (method.definitions > 1)
    return Finding(_MORE_COMPLEX, "", method.path, method.line, method.name, said)


def _rule(name: str, debt: Debt) -> dict[str, Any]:
    """Return a rule with the three texts that GitHub asks for. A smell has a metric of its name."""
    definitions = {own.metric.name: own.metric.definition for own in debt.totals.values()}
    about = (definitions | _OWN_RULES).get(name, f"A violation of the linter's rule {name}.")
    texts = {"shortDescription": name, "fullDescription": about, "help": about}
    return {"id": name} | {field: _message(words) for field, words in texts.items()}


def _result(finding: Finding, level: str) -> dict[str, Any]:
    """Return a result. GitHub's action adds its fingerprint, but only if it has a line."""
    file = {"uri": quote(original(finding.path)), "uriBaseId": "%SRCROOT%"}
    place = {"artifactLocation": file, "region": {"startLine": finding.line or 1}}
    location: dict[str, Any] = {"physicalLocation": place}
    if finding.entity:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.entity}]
    within = f" in {finding.entity}" if finding.entity else ""
    message = _message(f"{finding.rule}{within}: {finding.message}")
    return {"ruleId": finding.rule, "level": level, "message": message, "locations": [location]}


def _message(words: str) -> dict[str, str]:
    """Keep the words as text: in SARIF, braces hold a placeholder, and `[a](b)` is a link.

    Other brackets stay as they are, since only a link's are unescaped for the reader.
    """
    if "](" in words:
        words = re.sub(r"[\\\[\]]", r"\\\g<0>", words)
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", words)}
