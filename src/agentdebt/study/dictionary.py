"""The data dictionary, docs/reference/tables.md, written from the declarations."""

from agentdebt.core.tables.table import Table
from agentdebt.study.tables import all_tables

_INTRODUCTION = """# Result tables

Written by `make docs` from the tables' declarations. Paths are under `results/`.

Rows are sorted by the **key** columns. A missing value is an empty cell, never a zero. In a CSV
file, text that a spreadsheet would run as a formula has an apostrophe in front.

These names mean the same in every table:

| Name | Holds |
|---|---|
| `n` | How many units the row's estimate rests on |
| `low`, `high` | The ends of the interval of the row's `difference` or `mean` |
| `X_low`, `X_high` | The ends of the interval of `X`, where `effect` is short for `effect_size` |
| `missing` | Why a value is missing; but in `tables/patches.csv`, the count of that status |
| `not_testable` | Why there is no p-value |
| `against` | The other side of a comparison |"""


def dictionary() -> str:
    return "\n\n".join([_INTRODUCTION, *map(_section, all_tables())])


def _section(table: Table) -> str:
    lines = [f"## `{table.path}`", "", f"One row per {table.one_row_per}.", ""]
    lines += ["| Column | Type | Meaning |", "|---|---|---|"]
    for name, column in table.columns.items():
        shown = f"**{name}**" if name in table.key else name
        lines.append(f"| {shown} | `{column.type}` | {column.meaning} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(dictionary())
