"""Which commits fix which issues."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from agentdebt.code.sources import Sources
from agentdebt.core.git.store import Commit
from agentdebt.core.tables.table import Row
from agentdebt.replay.tasks.false_links import FalseLinks
from agentdebt.replay.tasks.mentions import Mention, Mentions

# What linking reads of an issue; its text may be gigabytes.
NEEDED = ("issue", "skipped", "resolution", "closed", "base_commit", "fix_commit")

# Sites name their own resolutions, so only those known to mean "no fix" are held against an issue.
_UNFIXED = re.compile(
    r"duplicate|invalid|incomplete|later|abandoned|declined|rejected|obsolete|autoclosed|workaround"
    r"|wont(fix|do)|(cannot|cant)reproduce|worksforme|not(planned|abug|aproblem|adefect)"
    r"|informationprovided"
)


class Linked(NamedTuple):
    """The rows of the tables `links` and `set_aside`."""

    links: list[Row]
    set_aside: list[Row]


def is_fixed(issue: Row) -> bool:
    """Tell whether an issue is closed, and not with a resolution that means it got no fix."""
    resolution = re.sub("[^a-z]", "", (issue.get("resolution") or "").lower())
    return not issue.get("skipped") and not _UNFIXED.fullmatch(resolution)


def find_links(sources: Sources, issues: Iterable[Row], names: Collection[str] = ()) -> Linked:
    """Link each fixed issue to the commits that fix it.

    `issues` may include open ones and pull requests. `names` are the project's own.
    """
    linked = Linked([], [])
    wanted, unfixed = {}, set()
    for issue in issues:
        if not is_fixed(issue):
            unfixed.add(issue["issue"].upper())
        elif issue["fix_commit"]:
            if fix := sources.store.commit(issue["fix_commit"]):
                given = {"issue": issue["issue"], "commit": fix.id, "pattern": "given"}
                linked.links.append(given | {"authored": fix.began})
        elif not issue["base_commit"]:
            wanted[issue["issue"].upper()] = issue
    if wanted:
        linker = _Linker(Mentions(sources, wanted, names), wanted, unfixed)
        for row in linker.rows():
            (linked.set_aside if row["reason"] else linked.links).append(row)
    return linked


class _Linker:
    def __init__(self, mentions: Mentions, wanted: dict[str, Row], unfixed: set[str]) -> None:
        self._mentions, self._graph = mentions, mentions.graph
        self._wanted, self._unfixed = wanted, unfixed
        false_links = FalseLinks(mentions)
        self._reasons = {
            key: false_links.reasons(mentions.of_issue[key], issue["closed"])
            for key, issue in wanted.items()
        }

    def rows(self) -> Iterator[Row]:
        for key, issue in self._wanted.items():
            named, reasons = self._mentions.of_issue[key], self._reasons[key]
            steps = self._steps(key, [m for m in named if m.commit.id not in reasons])
            for mention in named:
                commit = mention.commit
                yield {
                    "issue": issue["issue"],
                    "commit": commit.id,
                    "pattern": mention.reference.pattern,
                    "reason": reasons.get(commit.id),
                    "position": self._graph.position[commit.id],
                    "authored": commit.began,
                    "replayed": commit.id in steps,
                    "shared_with": sorted(self._others(key, commit)) if commit.id in steps else [],
                }

    def _steps(self, key: str, links: list[Mention]) -> set[str]:
        """Return the commits to replay, with each change once: a merge repeats its branch."""
        steps = {link.commit.id for link in links if not link.is_merge}
        has_fix = any(link.production for link in links if not link.is_merge)
        for merge in (link.commit for link in links if link.is_merge):
            # A maintenance branch that is merged forward holds unrelated work too.
            if has_fix and not _is_topic(key, merge):
                continue
            if steps and self._others(key, merge):
                continue
            branch = list(self._graph.brought_in(merge))
            inside = steps.intersection(commit.id for commit in branch)
            if not inside or self._holds_more(key, branch):
                steps = steps - inside | {merge.id}
        return steps

    def _holds_more(self, key: str, branch: list[Commit]) -> bool:
        """Tell whether a merged branch changes source in commits that do not name the issue."""
        named = {mention.commit.id for mention in self._mentions.of_issue[key]}
        silent = [c for c in branch if c.id not in named and len(c.parents) == 1]
        changed = self._mentions.store.changed_files(silent).values() if silent else ()
        return any(
            file.path.endswith(self._mentions.suffixes) for files in changed for file in files
        )

    def _others(self, key: str, commit: Commit) -> set[str]:
        """Return the other issues that a commit, or the branch that it merges, works on."""
        others = set()
        for part in (commit, *self._graph.brought_in(commit)):
            for other in self._mentions.references.get(part.id, ()):
                if other.issue in self._wanted:
                    counts = part.id not in self._reasons[other.issue]
                else:
                    counts = other.claimed and not other.doubt and other.issue not in self._unfixed
                if counts and other.issue != key:
                    others.add(other.issue)
        return others


def _is_topic(key: str, merge: Commit) -> bool:
    """Tell whether a commit merges a pull request, or a branch that is named after the issue."""
    number = key.rpartition("-")[2]
    pulled = r"Merge pull request|Pull request #|Merged PR |Merged in \S+ \(pull request"
    named = rf"Merge [\w -]*'[^']*(?<![\d.]){number}(?![\d.])"
    return bool(re.match(f"{pulled}|{named}", merge.message))
