"""Reading numbers, names and lists from the cells of an export."""

import ast
import json
import re
from typing import Any

from agentdebt.core.io.records import Record

_NOTHING = {"", "nan", "nat", "none", "null", "n/a", "na", "<na>", "#n/a", "-", "{}", "[]"}
YES = {"true", "yes", "y", "1", "1.0"}
NO = {"false", "no", "n", "0", "0.0"}
# NumPy prints a list without commas, and Python would join its names into one.
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")


def whole(record: Record, name: str) -> int | None:
    """Return a field as a whole number, or None if it is blank.

    12.0 is accepted, since pandas writes that in a column with gaps. 2.000 is not: it may be two
    thousand.
    """
    if (cell := term(record, name)) is None:
        return None
    if not (digits := re.fullmatch(r"#?([0-9]{1,18})(?:[.,]00?)?", cell)):
        raise record.error(
            f"`{name}` is `{cell[:40]}`, and no whole number; if a spreadsheet has formatted it, "
            "save the column as text"
        )
    return int(digits[1])


def term(record: Record, *names: str) -> str | None:
    """Return the first of these fields that has a value, such as a type or a status.

    It may be a short text, or an object with a `name`. Words like `N/A` count as no value.
    """
    for name in names:
        if name in record.fields:
            value = record.fields[name]
            if isinstance(value, str):
                word: str | None = value.strip()
            else:
                word = _name(value) if isinstance(value, dict) else record.word(name)
            if word and word.lower() not in _NOTHING:
                return word
    return None


def labels(record: Record, *names: str) -> list[str]:
    """Return the names in a field that holds a list, a repeated column, or a list in one cell."""
    if (given := record.get(*names)) is None:
        return []
    if not isinstance(given, (list, tuple)):
        given = _listed(term(record, *names) or "")
    return [name for name in map(_name, given) if name]


def parsed(cell: str) -> Any:
    """Parse a cell that a program wrote. Return None for any other text."""
    try:
        try:
            return json.loads(cell)
        except json.JSONDecodeError:
            return ast.literal_eval(_QUOTED.sub(lambda m: m[1] + ("," if m[2] else ""), cell))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _listed(cell: str) -> list[Any]:
    """Split a list that was saved into one cell, by a program or by hand."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith("[") else ():
        try:
            return list(parse(cell))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return re.split("[,;]", cell)


def _name(value: Any) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in value if key.lower() == "name"), None)
    return "" if value is None else str(value).strip()
