"""Entities as RQ1 compares them: by name alone, or by name and by the folder that holds them."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from agentdebt.code.languages.language import Language
from agentdebt.code.languages.registry import language_of

Entity = tuple[str, str]  # its place, which is empty if places do not count, and its name


def place_of(language: Language, root: str, level: str) -> str:
    """Return the folder that tells an entity from others of its name.

    That is the source root for a class or method, and the module for a package, since production
    code and its tests share their packages.
    """
    return language.module_of(root) if level == "package" else root


def entities_in(
    rows: Iterable[Mapping[Any, Any]], level: str, roles: Collection[str], placed: bool
) -> set[Entity]:
    """Return the entities of one level and of some roles among rows of the table `entities`.

    With `placed`, entities of one name in different places count as different.
    """
    # Packages follow from their classes, so that a dropped file takes its package along.
    column, found_at = ("package", "class") if level == "package" else ("entity", level)
    return {
        (place_of(language_of(row["path"]), row["root"], level) if placed else "", row[column])
        for row in rows
        if row["level"] == found_at and row["role"] in roles
    }
