"""Measuring the releases of a model's history, each as a patch on the human's release."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from agentdebt.code.analyzers.states import Measurements
from agentdebt.code.analyzers.visit_order import Stop, plan_routes
from agentdebt.code.patch import Patch
from agentdebt.code.sources import FileChange, Source, Sources
from agentdebt.core.git.store import File
from agentdebt.core.tables.table import Row

_SCOPE = "production"
_ANY_MODEL = ""  # Histories that have the same tree share its measurement.


def routes_to(sources: Sources, releases: Sequence[Row]) -> list[list[Stop]]:
    """Return the routes to the histories' releases that differ from the human's."""
    differing = {_name(row): row for row in releases if row["tree"] != row["human_tree"]}
    patches = (
        Patch(
            name,
            _ANY_MODEL,
            r["commit"],
            r["human_tree"],
            "applied",
            None,
            _changes(sources, r),
            (),
        )
        for name, r in differing.items()
    )
    routes = plan_routes(sources, patches, [], processes=1)
    for stop in (stop for route in routes for stop in route):
        for files in (stop.removed, stop.added):
            files[:] = (file for file in files if file.role == _SCOPE)
    return routes


def history_rows(releases: Sequence[Row], measured: Measurements) -> Iterator[Row]:
    """Yield one analyzer's rows of the table `history_metrics`."""
    by_name = defaultdict(list)
    for row in measured.rows_of("metrics", _ANY_MODEL).rows():
        if row["scope"] == _SCOPE:
            by_name[row["issue"]].append(row)
    return (release | row for release in releases for row in by_name[_name(release)])


def _name(release: Row) -> str:
    return f"{release['commit']} {release['tree']}"


def _changes(sources: Sources, release: Row) -> list[FileChange]:
    """Return the production files that differ. A model's new file is one, whatever its name."""

    def counted(file: File | None, is_new: bool = False) -> Source | None:
        return Source(*file, _SCOPE) if file and (is_new or sources.role(file) == _SCOPE) else None

    pairs = sources.store.changes(
        release["human_tree"], release["tree"], *sources.language.suffixes
    )
    changes = (FileChange(counted(old), counted(new, not old)) for old, new in pairs)
    return [change for change in changes if change.sides]
