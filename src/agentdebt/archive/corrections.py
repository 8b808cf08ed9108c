"""The faults that were corrected since the first release, with the tables that each can change.

Add one here whenever a change alters a result. An archive lists those that its agentdebt had, so
`replicate` can tell which of the others may explain a difference.
"""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple


class Correction(NamedTuple):
    """A fault that was corrected, with the tables that it can change."""

    name: str  # Archives know it by this, so it never changes.
    fault: str
    first: tuple[str, ...]  # the tables in which it begins, as patterns of their paths
    following: tuple[str, ...]  # those that are computed from them

    def begins_in(self, tables: Collection[str]) -> bool:
        """Say whether the fault arises in any of these tables."""
        return bool(_matching(tables, self.first))

    def explains(self, differing: Collection[str]) -> list[str]:
        """Return the differing tables that the fault can explain.

        It explains none unless a table in which it arises differs too.
        """
        affected = self.first + self.following
        return _matching(differing, affected) if self.begins_in(differing) else []


def _matching(tables: Collection[str], patterns: tuple[str, ...]) -> list[str]:
    return [table for table in tables if any(fnmatchcase(table, own) for own in patterns)]


_TASKS = ("*/population.parquet", "*/tasks.parquet")
_PATCHES = ("*/patches/*", "*/entities/*", "*/entities_by_lines/*", "*/unparsable/*")
_LOCALIZATION = ("projects/*/localization.parquet",)
_MEASURES = ("*/metrics/*", "*/entity_metrics/*", "*/findings/*", "*/releases/*", "*/unmeasured/*")
_FROM_SOURCE = (*_PATCHES, *_LOCALIZATION, *_MEASURES)
_ANALYSIS = ("tables/*", "audit/*")
_REPLAY = (*_TASKS, *_FROM_SOURCE, *_ANALYSIS)

# All of these came with version 0.2.0.
CORRECTIONS = (
    Correction(
        "restricted-issues",
        "An issue with a security level became a task",
        first=("*/reported.parquet",),
        following=_REPLAY,
    ),
    Correction(
        "links",
        "A reference after Chinese or Japanese text was missed, and another project's issue linked",
        first=("*/links.parquet", "*/set_aside.parquet"),
        following=_REPLAY,
    ),
    Correction(
        "bugzilla",
        "A reference such as Bugzilla Report 12345 was missed, and the resolution --- was one",
        first=("*/reported.parquet", "*/links.parquet", "*/set_aside.parquet"),
        following=_REPLAY,
    ),
    Correction(
        "tags",
        "A final tag with an ending such as -incubating was no release, and a module's tag was one",
        first=("*/tags.parquet",),
        following=_REPLAY,
    ),
    Correction(
        "cherry-picks",
        "A fix that shipped as a cherry-pick or backport got a later release, or none",
        first=_TASKS,
        following=_REPLAY,
    ),
    Correction(
        "harness-patches",
        "A patch that SWE-bench's harness applies was called unappliable",
        first=_PATCHES,
        following=_REPLAY,
    ),
    Correction(
        "spoiled-letters",
        "Letters that an agent's tool spoiled in a file that is not UTF-8 counted as its edits",
        first=_PATCHES,
        following=_REPLAY,
    ),
    Correction(
        "java-syntax",
        "Some valid Java was called broken, and some invalid Java applied",
        first=_FROM_SOURCE,
        following=_ANALYSIS,
    ),
    Correction(
        "unread-files",
        "A changed file that could not be read counted as no change and no debt",
        first=_FROM_SOURCE,
        following=_ANALYSIS,
    ),
    Correction(
        "moved-files",
        "A file that a patch moved lost its history, and so its modularity violations",
        first=_MEASURES,
        following=_ANALYSIS,
    ),
    Correction(
        "roles",
        "Some folders of tests counted as production code, and some modules as no source",
        first=(*_TASKS, *_FROM_SOURCE),
        following=_ANALYSIS,
    ),
    Correction(
        "wrong-module",
        "In the variant by_lines, a class of the same name in another module counted as a hit",
        first=(*_LOCALIZATION, "tables/stability.csv"),
        following=_ANALYSIS,
    ),
    Correction(
        "issue-markup",
        "An issue's HTML was searched for as text, and hid a quoted fix",
        first=(*_TASKS, *_LOCALIZATION),
        following=_ANALYSIS,
    ),
    Correction(
        "evident-cases",
        "The audit waited for raters on cases whose tests gave the authors away",
        first=("tables/audit.csv",),
        following=("tables/corrected.csv",),
    ),
    Correction(
        "status-causes",
        "An empty or broken patch's detail gave no cause, or what was forgiven in applying it",
        first=("*/patches/*",),
        following=("tables/dropped.csv",),
    ),
    Correction(
        "verdicts-differ",
        "Two tests' verdicts were said to differ where one of the tests had not run",
        first=("tables/tests.csv",),
        following=(),
    ),
    Correction(
        "field-signs",
        "Some agents' and bots' pull requests counted as people's, and some merges were not found",
        first=("field/parts/*",),
        following=("field/*",),
    ),
    Correction(
        "interval-ranges",
        "The interval of a difference or of a gain could reach beyond its measure's range",
        first=("tables/tests.csv", "review/routing.csv"),
        following=(),
    ),
    Correction(
        "top-folder",
        "SonarQube's message about a file in a repository's top folder named a temporary folder",
        first=("*/findings/*",),
        following=(),
    ),
    Correction(
        "lone-commits",
        "The commits of pull requests outside the study counted as in no pull request",
        first=("field/parts/*/repositories.parquet",),
        following=("field/repositories.csv",),
    ),
)
