"""The readings and findings in which every analyzer reports on source code."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Values = Mapping[str, float]


class Reading(NamedTuple):
    """The metrics' values for one entity, file or project."""

    level: str  # `project`, `package`, `file`, `class` or `method`
    entity: str  # a package's, class's or method's name, as the tables spell it
    path: str  # from the top of the repository; empty above the level of a file
    values: Values  # What the analyzer does not say is absent.


class Finding(NamedTuple):
    """A violation of a rule, or a smell."""

    rule: str
    priority: str  # in the analyzer's own words
    path: str
    line: int | None
    entity: str  # the method or class that holds it; empty if there is none, or it is unknown
    message: str
    anchor: str = ""  # Stays the same while the offending code does, wherever that moves.


class Report(NamedTuple):
    """All that an analyzer says about a file or a state."""

    readings: list[Reading]
    findings: list[Finding]


def as_json(reports: Sequence[Report]) -> dict[str, Any]:
    """Return the reports' readings and findings as plain values."""
    readings = (reading for report in reports for reading in report.readings)
    return {
        "readings": [own._asdict() | {"values": dict(own.values)} for own in readings],
        "findings": [finding._asdict() for report in reports for finding in report.findings],
    }
