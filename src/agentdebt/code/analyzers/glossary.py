"""The list of metrics, docs/reference/metrics.md, written from the catalogue."""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from agentdebt.code.analyzers.registry import ANALYZERS, SCANNERS
from agentdebt.code.languages.registry import named

_INTRODUCTION = """# Metrics

Written by `make docs` from `resources/metrics.csv`, which also has each
tool's own name for a metric. [Analyzers](analyzers.md#the-catalogue) explains the columns.

The analyzers are {analyzers}.
There are {count} metrics, of which {free} need no licence, and {built_in} no tool at all.
**Primary** ones are on the report's first page.
[The default analyzers](../method/analyzers.md#python) says what their words mean in Python.
Where the languages are *apart*, they count differently, and
[a study of both](../method/analyzers.md#a-study-of-both-languages) has the metric once for each."""
_HEADER = "| Metric | Definition | ISO 25010 | Worse | Adds up by | RQ3 | Languages | Analyzers |"
_WITH_A_TOOL = {name for name, own in ANALYZERS.items() if own.environment or own.package}
_BUILT_IN = ANALYZERS.keys() - _WITH_A_TOOL - SCANNERS.keys()
_LICENSED = {name for name, own in ANALYZERS.items() if own.needs_licence}


def glossary(catalogue: Path) -> str:
    """Return the page as Markdown."""
    with catalogue.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    measured_by = [[name for name in ANALYZERS if row[name]] for row in rows]
    categories = defaultdict(list)
    for row, analyzers in zip(rows, measured_by, strict=True):
        categories[row["category"]].append(_line(row, analyzers))
    text = _INTRODUCTION.format(
        analyzers=", ".join(f"`{name}`" for name in ANALYZERS),
        count=len(rows),
        free=sum(not _LICENSED.issuperset(analyzers) for analyzers in measured_by),
        built_in=sum(not _BUILT_IN.isdisjoint(analyzers) for analyzers in measured_by),
    )
    for category, lines in categories.items():
        text += f"\n\n## {category.capitalize()}\n\n"
        text += "\n".join([_HEADER, "|---" * 8 + "|", *lines])
    return text


def _line(row: dict[str, str], analyzers: list[str]) -> str:
    name = f"**`{row['metric']}`**" if row["primary"] == "true" else f"`{row['metric']}`"
    cells = (row[column] for column in ("characteristic", "worse", "aggregation", "inject"))
    definition = f"{row['label']}. {row['definition']}".replace("|", r"\|")
    languages = ", ".join(named(key).name for key in row["languages"].split())
    languages += " (apart)" if row["by_language"] == "true" else ""
    return f"| {' | '.join([name, definition, *cells, languages, ', '.join(analyzers)])} |"


if __name__ == "__main__":
    print(glossary(Path(sys.argv[1])))
