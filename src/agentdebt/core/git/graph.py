"""A commit graph in memory, for questions of ancestry."""

from collections.abc import Iterable, Iterator

from agentdebt.core.git.store import Commit


class Graph:
    def __init__(self, commits: Iterable[Commit], head: str) -> None:
        """Build the graph from commits that are sorted with parents before their children."""
        self.commits = {commit.id: commit for commit in commits}
        self.position = {commit: position for position, commit in enumerate(self.commits)}
        trunk = [head]
        while parents := self.commits[trunk[-1]].parents:
            trunk.append(parents[0])
        self._trunk = set(trunk)
        # For each commit of the mainline, the one with which the first-parent line took it in.
        self._entry: dict[str, str] = {}
        for commit in reversed(trunk):
            pending = [commit]
            while pending:
                if (current := pending.pop()) not in self._entry:
                    self._entry[current] = commit
                    pending += self.commits[current].parents

    def on_mainline(self, commit: str) -> bool:
        """Return whether the commit is the head or one of its ancestors."""
        return commit in self._entry

    def merged_by(self, commit: str) -> Commit | None:
        """Return the merge that brought a side branch's commit to the first-parent line."""
        entry = self._entry.get(commit, commit)
        return None if entry == commit else self.commits[entry]

    def updates_branch(self, commit: Commit) -> bool:
        """Return whether the commit merges the first-parent line into a side branch."""
        return commit.id not in self._trunk and not self._trunk.isdisjoint(commit.parents[1:])

    def contains(self, new: str, old: str) -> bool:
        """Return whether `old` is `new` or one of its ancestors."""
        entry = self.position[self._entry[old]] if old in self._entry else len(self.commits)
        pending, seen = [new], set()
        while pending:
            current = pending.pop()
            if current == old or (current in self._trunk and self.position[current] >= entry):
                return True
            if current not in seen and current not in self._trunk:
                seen.add(current)
                if self.position[current] > self.position[old]:
                    pending += self.commits[current].parents
        return False

    def brought_in(self, merge: Commit) -> Iterator[Commit]:
        """Yield the ancestors of a merge that its first parent lacks."""
        pending, seen = list(merge.parents[1:]), set()
        while pending:
            current = pending.pop()
            if current not in seen and not self.contains(merge.parents[0], current):
                seen.add(current)
                yield self.commits[current]
                pending += self.commits[current].parents
