"""The release in which a fix shipped, whether as its own commits or as copies of them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from agentdebt.code.sources import Sources
from agentdebt.core.git.reverts import REVERTS_COMMIT
from agentdebt.core.git.same_change import changed_lines, much_the_same, rebase_key
from agentdebt.core.git.store import Commit
from agentdebt.core.tables.table import Row
from agentdebt.replay.tasks.releases import releases_among

_PICKED = re.compile(r"(?i)\bcherry.picked from (?:commit:? )?([0-9a-f]{7,64})\b")
_SHORTEST_ID = 7


class Timeline:
    """The releases of a project, with the commits that each was the first to contain."""

    def __init__(self, sources: Sources, tags: Iterable[Row]) -> None:
        self._sources, self._store = sources, sources.store
        self._releases = releases_among(tags)
        self._never = len(self._releases)
        self._first: dict[str, int] = {}  # the position of the first release that has a commit
        earlier = ""
        for position, release in enumerate(self._releases):
            asked = f"{release['commit']}\n{earlier}".encode()
            new = self._store.git("rev-list", "--stdin", stdin=asked)
            self._first |= dict.fromkeys(new.decode().split(), position)
            earlier += f"^{release['commit']}\n"
        # Released commits: each under its stamp, and its own and its originals' ids, cut short.
        self._released: dict[Hashable, list[Commit]] = defaultdict(list)
        undone = set()
        for commit in reversed([*self._store.log(*(own["commit"] for own in self._releases))]):
            release_of = self._first.get(commit.id)
            if release_of is not None and (_short(commit.id), release_of) not in undone:
                undone |= {(_short(n), release_of) for n in REVERTS_COMMIT.findall(commit.message)}
                for key in (rebase_key(commit), *map(_short, [commit.id, *_originals(commit)])):
                    self._released[key].append(commit)

    def containing(self, commits: Iterable[Commit], backports: Sequence[str] = ()) -> str | None:
        """Return the first release that has all these commits or copies of them, or None.

        `backports` are commits that name the issue on other branches.
        """
        return self._tag(max(self._shipped(commit, backports) for commit in commits))

    def following(self, base: str) -> str | None:
        """Return the first release made after a base, for a fix that is known only as a patch."""
        position = self._first.get(base)
        if position is None:
            return None
        return self._tag(position + (self._releases[position]["commit"] == base))

    def _shipped(self, commit: Commit, backports: Sequence[str]) -> int:
        """Return the position of the first release with a commit or a copy of it."""
        first = self._first.get(commit.id, self._never)
        kin = (rebase_key(commit), *map(_short, [commit.id, *_originals(commit), *backports]))
        for other in (other for key in kin for other in self._released.get(key, ())):
            if self._first[other.id] < first and self._is_copy(other, commit):
                first = self._first[other.id]
        if len(commit.parents) > 1:  # Its branch may have been picked commit by commit.
            asked = "rev-list", "--no-merges", commit.id, f"^{commit.parents[0]}", "--"
            parts = []
            for name in self._store.git(*asked).decode().split():
                part = self._store.commit(name)
                assert part
                parts.append(self._shipped(part, backports))
                if parts[-1] >= first:
                    return first
            return max(parts, default=first)
        return first

    def _is_copy(self, other: Commit, commit: Commit) -> bool:
        """Tell whether `other` is a copy of a commit: by git's note, or by its files and lines."""
        if any(map(commit.id.startswith, _originals(other))):
            return True
        files = self._store.changed_files([commit, other])
        production = {f.name for f in files[commit.id] if self._sources.role(f) == "production"}
        if production and production.isdisjoint(file.name for file in files[other.id]):
            return False
        suffixes = self._sources.language.suffixes
        return much_the_same(*(changed_lines(self._store, suffixes, c) for c in (commit, other)))

    def _tag(self, position: int) -> str | None:
        return self._releases[position]["tag"] if position < self._never else None


def _originals(commit: Commit) -> list[str]:
    """Return the commits from which `git cherry-pick -x` says that this one was made."""
    return _PICKED.findall(commit.message)


def _short(name: str) -> str:
    return name[:_SHORTEST_ID]
