"""The faults that were corrected since the first release, with the tables that each can change.

Add one here whenever a change alters a result. An archive lists those that its agentdebt had, so
`replicate` can tell which of the others may explain a difference.
"""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple


class Correction(NamedTuple):
    name: str  # Archives know it by this, so it never changes.
    fault: str
    first: tuple[str, ...]  # the tables in which it begins, as patterns of their paths
    following: tuple[str, ...]  # those that are computed from them

    def begins_in(self, tables: Collection[str]) -> bool:
        return bool(_matching(tables, self.first))

    def explains(self, differing: Collection[str]) -> list[str]:
        """Those of these tables. If it changed none of its first, it changed none at all."""
        return (
            _matching(differing, self.first + self.following) if self.begins_in(differing) else []
        )


def _matching(tables: Collection[str], patterns: tuple[str, ...]) -> list[str]:
    return [table for table in tables if any(fnmatchcase(table, own) for own in patterns)]


_PATCHES = ("*/patches/*", "*/entities/*", "*/entities_by_lines/*", "*/unparsable/*")
_LOCALIZATION = ("projects/*/localization.parquet",)
_MEASURES = ("*/metrics/*", "*/entity_metrics/*", "*/findings/*", "*/releases/*", "*/unmeasured/*")
_ANALYSIS = ("tables/*", "audit/*")
_REPLAY = (*_PATCHES, *_LOCALIZATION, *_MEASURES, *_ANALYSIS)

CORRECTIONS = (
    Correction(
        "harness-patches",
        "A patch that SWE-bench's harness applies was called unappliable",
        _PATCHES,
        _REPLAY,
    ),
    Correction(
        "restricted-issues",
        "An issue with a security level became a task",
        ("*/reported.parquet",),
        _REPLAY,
    ),
    Correction(
        "spoiled-letters",
        "Letters that an agent's tool spoiled in a file that is not UTF-8 counted as its edits",
        _PATCHES,
        _REPLAY,
    ),
)
