"""Finding the commits that a history reverts."""

import re

from agentdebt.core.git.graph import Graph
from agentdebt.core.git.store import Commit, Store

REVERTS_COMMIT = re.compile(r"This reverts commit ([0-9a-f]{7,64})\b")
_BY_SUBJECT = re.compile(r'Revert "(.+)"')  # all that is left of a squashed revert
_IN_PART = re.compile(r"(?i)\bpartial|\bin part\b|\bpartly\b")


class Reverts:
    """What each revert undoes in full (`targets`), and which commits stay undone (`undone`)."""

    def __init__(self, store: Store, graph: Graph, suffixes: tuple[str, ...]) -> None:
        claims = _claims(graph)
        involved = {name for revert, targets in claims.items() for name in (revert, *targets)}
        changed = store.changed_files(graph.commits[name] for name in involved)
        source = {c: {f.name for f in changed[c] if f.path.endswith(suffixes)} for c in changed}
        self.targets: dict[str, set[str]] = {}
        self.undone: set[str] = set()
        # Newest first, since a revert that was itself reverted has no effect.
        for revert in reversed(claims):
            whole = [graph.commits[c] for c in claims[revert] if source[c] <= source[revert]]
            self.targets[revert] = {c.id for top in whole for c in (top, *graph.brought_in(top))}
            if revert not in self.undone and graph.on_mainline(revert):
                self.undone |= self.targets[revert]


def _claims(graph: Graph) -> dict[str, list[str]]:
    """Map each revert, oldest first, to the commits that its message says it reverts."""
    claims = {}
    by_start: dict[str, Commit] = {}
    by_subject: dict[str, Commit] = {}
    for commit in graph.commits.values():
        message, subject = commit.message, commit.subject
        if "evert" in message and not _IN_PART.search(message):
            targets = [by_start.get(name[:7]) for name in REVERTS_COMMIT.findall(message)]
            if not any(targets) and (quoted := _BY_SUBJECT.match(subject)):
                targets = [by_subject.get(quoted[1])]
            claims[commit.id] = [t.id for t in targets if t and graph.contains(commit.id, t.id)]
        by_start[commit.id[:7]] = commit
        if graph.on_mainline(commit.id):
            by_subject[subject] = commit
    return claims
