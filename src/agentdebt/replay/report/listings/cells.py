"""Columns that several of Replay's tables have."""

from dataclasses import replace

from agentdebt.core.report.listing import Cell, Column, words
from agentdebt.replay.report.comparisons import direction
from agentdebt.replay.report.results import SCOPES

SCOPE = words("Scope", "scope", show=SCOPES.__getitem__)
METRIC = words(
    "Metric",
    "label",
    "worse",
    "analyzer",
    "metric",
    show=lambda label, worse, *_: Cell(label, direction(worse) if worse else ""),
)


def in_each_scope(*columns: Column) -> list[Column]:
    """Repeat the columns for each scope, reading fields such as `production_mean`."""
    return [
        replace(column, group=title, fields=[f"{scope}_{name}" for name in column.fields])
        for scope, title in SCOPES.items()
        for column in columns
    ]
