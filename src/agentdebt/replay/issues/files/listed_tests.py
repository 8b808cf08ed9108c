"""A benchmark's list of the tests that a fix turns from failing to passing."""

from typing import Any

from agentdebt.core.io.cells import parsed, term
from agentdebt.core.io.records import Record
from agentdebt.replay.issues.files.columns import TEST_LISTS


def listed_tests(record: Record) -> list[str] | None:
    """Return the tests' names as given, or None if the row lists none or they cannot be read."""
    names = _names(record.get(*TEST_LISTS))
    return list(dict.fromkeys(names)) if names else None


def has_unreadable_tests(record: Record) -> bool:
    """Return whether the row has something in their place that is no list of names."""
    return _names(record.get(*TEST_LISTS)) is None and term(record, *TEST_LISTS) is not None


def _names(given: Any) -> list[str] | None:
    if isinstance(given, str):
        given = parsed(given.strip())
    if isinstance(given, dict):
        # In Parquet, each row has the keys of all rows, and a value only for its own.
        given = [name for name, results in given.items() if results is not None]
    if not isinstance(given, list):
        return None
    names = [own[0] if isinstance(own, tuple) and own else own for own in given]  # Parquet's map
    return names if all(isinstance(name, str) and name.strip() for name in names) else None
