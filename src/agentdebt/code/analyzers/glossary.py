"""The list of metrics, docs/reference/metrics.md, written from the catalogue."""

import csv
import sys
from collections import defaultdict
from pathlib import Path

_INTRODUCTION = """# Metrics

Written by `make docs` from `resources/metrics.csv`, which also has each
tool's own name for a metric. [Analyzers](analyzers.md#the-catalogue) explains the columns.

There are {count} metrics, of which {free} need no licence, and {built_in} no tool at all.
**Primary** ones are on the report's first page."""
_BUILT_IN = {"syntax", "architecture", "diff"}
_LICENSED = {"understand", "codescene", "dv8"}


def glossary(catalogue: Path) -> str:
    with catalogue.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    columns = list(rows[0])
    tools = columns[columns.index("definition") + 1 :]
    measured_by = [[name for name in tools if row[name]] for row in rows]
    categories = defaultdict(list)
    for row, analyzers in zip(rows, measured_by, strict=True):
        categories[row["category"]].append(_line(row, analyzers))
    text = _INTRODUCTION.format(
        count=len(rows),
        free=sum(not _LICENSED.issuperset(analyzers) for analyzers in measured_by),
        built_in=sum(not _BUILT_IN.isdisjoint(analyzers) for analyzers in measured_by),
    )
    for category, lines in categories.items():
        text += f"\n\n## {category.capitalize()}\n\n"
        text += "| Metric | Definition | ISO 25010 | Worse | Adds up by | RQ3 | Analyzers |\n"
        text += "\n".join(["|---|---|---|---|---|---|---|", *lines])
    return text


def _line(row: dict[str, str], analyzers: list[str]) -> str:
    name = f"**`{row['metric']}`**" if row["primary"] == "true" else f"`{row['metric']}`"
    cells = (row[column] for column in ("characteristic", "worse", "aggregation", "inject"))
    definition = f"{row['label']}. {row['definition']}".replace("|", r"\|")
    return f"| {' | '.join([name, definition, *cells, ', '.join(analyzers)])} |"


if __name__ == "__main__":
    print(glossary(Path(sys.argv[1])))
