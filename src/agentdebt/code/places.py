"""Entities as RQ1 compares them: by name alone, or by name and place."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from agentdebt.code.languages.language import Language
from agentdebt.code.languages.registry import language_of

Entity = tuple[str, str]  # where it is, or nothing if that does not count; and its name


def place_of(language: Language, root: str, level: str) -> str:
    """A class is its source root's. A package is its module's, whose code and tests share it."""
    return language.module_of(root) if level == "package" else root


def entities_in(
    rows: Iterable[Mapping[Any, Any]], level: str, roles: Collection[str], placed: bool
) -> set[Entity]:
    """Returns those of a level among rows of the table `entities`."""
    # Packages follow from their classes, so that a dropped file takes its package along.
    column, found_at = ("package", "class") if level == "package" else ("entity", level)
    return {
        (place_of(language_of(row["path"]), row["root"], level) if placed else "", row[column])
        for row in rows
        if row["level"] == found_at and row["role"] in roles
    }
