"""The order in which a project's states are visited, and the files that differ on the way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from agentdebt.code.sources import FileChange, Source, Sources
from agentdebt.code.unread import Unread
from agentdebt.core.tables.table import Row

# The statuses of the patches that leave a state to measure.
MEASURABLE = ("applied", "empty")

_FEWEST_STOPS = 90  # that are worth a process, which has to load a whole state first
_MOST_FILES = 12_000  # that the processes of a job hold between them, which takes about 1 GB


@dataclass
class Patch:
    issue: str
    model: str
    status: str
    unread: Unread | None
    changes: list[FileChange] = field(default_factory=list)
    touched: set[tuple[str, str, str]] = field(default_factory=set)  # role, level and name


@dataclass
class Stop:
    """A base, a release, or both."""

    commit: str
    removed: list[Source]  # since the stop before
    added: list[Source]
    patches: list[Patch]
    releases: list[Row]


def plan_routes(
    sources: Sources,
    tasks: Sequence[Row],
    patches: Mapping[str, Sequence[Row]],
    entities: Mapping[str, Sequence[Row]],
    releases: Sequence[Row],
    processes: int,
) -> list[list[Stop]]:
    """Stretches of the history, each of which starts from nothing. The mappings are by model."""
    bases = {task["issue"]: task["base"] for task in tasks}
    trees = {task["base"]: task["base_tree"] for task in tasks}
    trees |= {release["commit"]: release["tree"] for release in releases}
    rows_at, releases_at = defaultdict(list), defaultdict(list)
    for model, rows in patches.items():
        for row in rows:
            rows_at[bases[row["issue"]]].append((model, row))
    for release in releases:
        releases_at[release["commit"]].append(release)
    touched = touched_by_patch(entities)

    def stops(commits: list[str]) -> Iterator[Stop]:
        last = None
        for commit in commits:
            tree = trees[commit]
            own = []
            for model, row in rows_at[commit]:
                patch = Patch(row["issue"], model, row["status"], row.get("unread"))
                if patch.status in MEASURABLE:
                    patch.changes = sources.changes(tree, row["tree"])
                    patch.touched = touched[patch.issue, model]
                own.append(patch)
            yield Stop(commit, *sources.difference(last, tree), own, releases_at[commit])
            last = tree

    commits = sources.store.oldest_first(trees)
    if not commits:
        return []
    files = len(sources.files(trees[commits[-1]]))
    count = max(1, min(processes, len(commits) // _FEWEST_STOPS, _MOST_FILES // max(files, 1)))
    length = -(-len(commits) // count)
    return [list(stops(commits[at : at + length])) for at in range(0, len(commits), length)]


def touched_by_patch(
    entities: Mapping[str, Sequence[Row]],
) -> dict[tuple[str, str], set[tuple[str, str, str]]]:
    """By issue and model: the role, level and name of each touched class and method."""
    touched = defaultdict(set)
    for model, rows in entities.items():
        for row in rows:
            if row["level"] != "package":
                touched[row["issue"], model].add((row["role"], row["level"], row["entity"]))
    return touched
