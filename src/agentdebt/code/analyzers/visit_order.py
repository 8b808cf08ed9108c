"""The order in which a project's states are visited, and the files that differ on the way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from agentdebt.code.patch import Patch
from agentdebt.code.sources import FileChange, Source, Sources, narrowed
from agentdebt.core.tables.table import Row

_FEWEST_STOPS = 90  # Fewer are not worth a process, which has to load a whole state first.
_MOST_FILES = 12_000  # held by all processes of a job together; so many take about 1 GB


@dataclass
class Stop:
    """A tree on a route: the parent of some patches, a release, or both."""

    commit: str
    tree: str
    patches: list[Patch] = field(default_factory=list)
    releases: list[Row] = field(default_factory=list)
    removed: list[Source] = field(default_factory=list)  # since the stop before
    added: list[Source] = field(default_factory=list)


def plan_routes(
    sources: Sources, patches: Iterable[Patch], releases: Sequence[Row], processes: int
) -> list[list[Stop]]:
    """Divide the patches' parents and the releases, oldest first, into a route for each process.

    Each route starts from no files.
    """
    by_commit: dict[str, dict[str, Stop]] = defaultdict(dict)

    def stop_at(commit: str, tree: str) -> Stop:
        return by_commit[commit].setdefault(tree, Stop(commit, tree))

    for patch in patches:
        stop_at(patch.base, patch.parent).patches.append(patch)
    for release in releases:
        stop_at(release["commit"], release["tree"]).releases.append(release)
    commits = sources.store.oldest_first(by_commit)
    if not (stops := [stop for commit in commits for stop in by_commit[commit].values()]):
        return []
    files = len(sources.files(stops[-1].tree))
    count = max(1, min(processes, len(stops) // _FEWEST_STOPS, _MOST_FILES // max(files, 1)))
    length = -(-len(stops) // count)
    for at, stop in enumerate(stops):
        previous = stops[at - 1].tree if at % length else None
        stop.removed, stop.added = sources.difference(previous, stop.tree)
    return [stops[at : at + length] for at in range(0, len(stops), length)]


def only_production(routes: list[list[Stop]]) -> list[list[Stop]]:
    """Return the routes without tests and scratch files, for values of the scope `production`."""

    def kept(files: Iterable[Source]) -> list[Source]:
        return [file for file in files if file.role == "production"]

    def of(stop: Stop) -> Stop:
        patches = [patch._replace(changes=production_of(patch.changes)) for patch in stop.patches]
        return replace(stop, patches=patches, removed=kept(stop.removed), added=kept(stop.added))

    return [list(map(of, route)) for route in routes]


def production_of(changes: Iterable[FileChange]) -> list[FileChange]:
    """Return the changes as far as they are to production files."""
    return narrowed(changes, lambda file: file.role == "production")
