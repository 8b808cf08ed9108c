"""Churn and reverts after a merge, from one pass over the history."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from agentdebt.core.git.reverts import REVERTS_COMMIT
from agentdebt.core.git.store import Commit, Store
from agentdebt.core.tables.table import Row
from agentdebt.field.merged_pull_requests import Landing, MainLine

MOST_COMMITS = 100  # as in the published study, which read one page of GitHub's API

_WORD = re.compile(r"\brevert", re.IGNORECASE)
_AT_ONCE = 2000  # commits whose files are in memory


class PostMerge:
    """An index of the commits since a time, by the files that they touch."""

    def __init__(self, store: Store, line: MainLine, since: datetime) -> None:
        self._graph = graph = line.graph
        later = [
            commit
            for commit in graph.commits.values()
            if len(commit.parents) < 2
            and commit.committed >= since
            and graph.on_mainline(commit.id)
        ]
        later.sort(key=lambda commit: commit.committed)
        self._touching = defaultdict[str, list[Commit]](list)
        for at in range(0, len(later), _AT_ONCE):
            for commit, paths in store.changed_paths(later[at : at + _AT_ONCE]).items():
                for path in paths:
                    self._touching[path].append(graph.commits[commit])

    def of(self, landing: Landing, title: str, path: str, start: datetime, end: datetime) -> Row:
        """Return the churn and reverts of a pull request between `start` and `end`.

        Only commits that touch `path`, its most changed file, are counted.
        """
        commits = list(islice(self._later(landing, path, start, end), MOST_COMMITS))
        marked = [commit for commit in commits if _is_revert(commit)]
        naming = [commit.id for commit in marked if _names(commit, landing, title)]
        return {
            "churn": len(commits),
            "revert_word": any(_WORD.search(commit.message) for commit in commits),
            "revert_marked": bool(marked),
            "revert_named": bool(naming),
            "reverted_by": naming[0] if naming else None,
            "marked_by": marked[0].id if marked else None,
        }

    def _later(
        self, landing: Landing, path: str, start: datetime, end: datetime
    ) -> Iterator[Commit]:
        touching, last = self._touching.get(path, []), landing.commits[-1].id
        for at in range(bisect_left(touching, start, key=lambda c: c.committed), len(touching)):
            commit = touching[at]
            if commit.committed > end:
                return
            # Skip its own commits, and earlier ones from the same second or a wrong clock.
            is_older = self._graph.position[commit.id] <= self._graph.position[last]
            if not (is_older and self._graph.contains(last, commit.id)):
                yield commit


def _is_revert(commit: Commit) -> bool:
    return bool(_WORD.match(commit.message) or REVERTS_COMMIT.search(commit.message))


def _names(revert: Commit, landing: Landing, title: str) -> bool:
    """Say whether a revert names the pull request: by its number, a commit's id or its title."""
    ids = REVERTS_COMMIT.findall(revert.message)
    # If ids say what is reverted, a number counts only on a line that starts with "revert".
    lead = r"^[^\w\n]*revert.*" if ids else ""
    if landing.number and re.search(rf"(?im){lead}#{landing.number}\b", revert.message):
        return True
    if ids:  # Ids then decide, since several pull requests may share a title.
        return any(own.id.startswith(tuple(ids)) for own in landing.commits)
    quoted = rf'(?i:revert):? "?{re.escape(title)}(?: \(#\d+\))?(?:"|$)'
    return bool(title and re.search(quoted, revert.message, re.MULTILINE))
