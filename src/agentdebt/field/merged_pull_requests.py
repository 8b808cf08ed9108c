"""The pull requests that a history shows: merged, squashed or rebased onto its main line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby

from agentdebt.core.git.graph import Graph
from agentdebt.core.git.same_change import rebase_key
from agentdebt.core.git.store import Commit, Store

LONE = "lone"

# The refs of pull requests' heads: at GitHub and Gitea, at GitLab, and at Bitbucket Server.
_HEADS = "refs/pull/*/head", "refs/merge-requests/*/head", "refs/pull-requests/*/from"
_NUMBER = r"(?P<number>\d{1,9})"
_FROM_BRANCH = r"\s*+Merge in \S+ from (?:\S+:)?(?P<branch>\S+) to "
# Messages that a forge writes only for a merge commit.
_MERGES = (
    # Bitbucket Server before version 7
    rf"Merge pull request #{_NUMBER} in \S+ from (?:\S+:)?(?P<branch>\S+) to .*\s*+"
    r"(?P<title>(?!\* commit).*|)",
    # GitHub, and Azure Repos
    rf"Merge pull request #{_NUMBER} from (?:[^/\s]+/)?(?P<branch>\S+).*\s*(?P<title>.*)",
    rf"Merge pull request {_NUMBER} from (?P<branch>\S+) into .*\s*(?P<title>.*)",
    # Gitea and Forgejo
    rf"Merge pull request '(?P<title>.*)' \([#!]{_NUMBER}\) from (?:\S+:)?(?P<branch>\S+) into ",
    # GitLab
    r"Merge branch '(?P<branch>\S+)' into .*+\s*+(?P<title>(?:(?!See merge).)*+)(?s:.*)"
    rf"See merge request \S{{0,500}}!{_NUMBER}",
    # The merge queue bors
    rf"Auto merge of #{_NUMBER} - [^:\s]+:(?P<branch>[^,\s]+).*\s*(?P<title>.*)",
)
# Messages that a forge writes for a squashed commit too.
_SQUASHES = (
    # Bitbucket Cloud, Bitbucket Server and Azure Repos
    rf"Merged in (?P<branch>\S+) \(pull request #{_NUMBER}\)\s*(?P<title>.*)",
    rf"Pull request #?{_NUMBER}: (?P<title>.*)(?:{_FROM_BRANCH})?",
    rf"Merged PR {_NUMBER}: (?P<title>.*)",
    # GitHub and Gitea, which has `!` where issues are kept elsewhere
    rf"(?m)(?P<title>.*?) ?\([#!]{_NUMBER}\)\s*$",
    # GitLab's and Gitea's trailers
    r"(?m)(?P<title>.*+)(?s:.*)"
    rf"^(?:See merge request \S{{0,500}}!|Reviewed-on: \S{{1,500}}/pulls/){_NUMBER}\s*$",
    # Bitbucket Server, where a project's template leaves out the number
    rf"Pull request: (?P<title>.*)(?:{_FROM_BRANCH})?",
    rf"(?P<title>.*+){_FROM_BRANCH}",
)
_OF_ONE_PARENT = [re.compile(pattern) for pattern in _SQUASHES]
_OF_TWO_PARENTS = [*map(re.compile, _MERGES), *_OF_ONE_PARENT]
_PLAIN_MERGE = re.compile(r"Merge (?:remote-tracking )?branch '(?:origin/)?(\S+)'(?! of )")
_WRONG_CLOCK = timedelta(days=1)
_ONE_REBASE = 2  # seconds between the commits that it writes


@dataclass(frozen=True)
class Landing:
    """How one pull request or lone commit arrived on the main line, and with which commits."""

    number: int | None
    how: str  # `merge`, `squash`, `rebase` or `guessed`; or `lone`, without a pull request
    steps: range  # its places on the main line
    commits: Sequence[Commit]  # oldest first; a merge commit is the last
    title: str
    branch: str | None = None
    squashed: Sequence[Commit] = ()  # as they were proposed, if the forge's ref is there

    @property
    def time(self) -> datetime:
        return self.commits[-1].committed

    @property
    def is_bundle(self) -> bool:
        """Say whether it merges a branch that holds other pull requests, as a release does."""
        inner = {_number(said) for said in map(_forge_message, self.commits[:-1]) if said}
        if self.how == LONE:
            return bool(inner)
        return len(inner - {self.number}) > 1 and len(self.commits[-1].parents) > 1


class MainLine:
    """The commits through which the default branch passed, oldest first."""

    def __init__(self, store: Store) -> None:
        head = store.commit("HEAD")
        assert head
        self.graph = Graph(store.log(*(f"--glob={heads}" for heads in _HEADS)), head.id)
        self.commits = _follow(self.graph, head)
        self.places = {commit.id: place for place, commit in enumerate(self.commits)}
        listed = store.git("for-each-ref", "--format=%(refname) %(objectname)", *_HEADS)
        found = re.findall(r"/(\d{1,9})/(?:head|from) (\w+)", listed.decode(errors="replace"))
        self.heads = {int(number): commit for number, commit in found}

    def landings(self) -> list[Landing]:
        """Return the pull requests that the history shows, oldest first.

        No commit is in two of them. A number may be, since a fork starts its numbers anew.
        """
        return self._landings

    @cached_property
    def _landings(self) -> list[Landing]:
        named: list[Landing] = []
        # The root has no base.
        for landing in filter(None, map(self._named, range(1, len(self.commits)))):
            last = named[-1] if named else None
            is_same = last and last.number == landing.number
            is_next = last and last.steps.stop == landing.steps.start
            if (
                last
                and last.number
                and is_same
                and is_next
                and "merge" not in (last.how, landing.how)
            ):
                named[-1] = self._run(last.number, last.steps.start, landing.steps.stop)
            else:
                named.append(landing)
        # A rebased commit's subject may end with the number of an issue, which has no ref.
        rebased = self._rebased([own for own in named if self._proposal(own) is not None])
        taken = {place for landing in rebased for place in landing.steps}
        found = rebased + [own for own in named if taken.isdisjoint(own.steps)]
        if not self.heads and len(guessed := list(self._guessed(found))) > len(found):
            found += (replace(own, how="guessed") for own in guessed)
        return sorted(found, key=lambda landing: landing.steps.start)

    def ending_at(self, number: int, last: str, messages: Sequence[str]) -> Landing | None:
        """Return the landing that ends at the commit `last`, which a forge has named.

        The pull request's own commit `messages` tell a rebase from a squash.
        """
        if not (stop := self.places.get(last)):
            return None
        if len(self.commits[stop].parents) > 1:
            return self._merge(stop, number, self.commits[stop].subject)
        own, start = [message.strip() for message in messages], stop + 1
        while start > 1 and (message := self.commits[start - 1].message.strip()) in own:
            own.remove(message)
            start -= 1
        if start > stop:
            return replace(self._run(number, stop, stop + 1), how="squash")
        return self._run(number, start, stop + 1)

    def lone(self, place: int) -> Landing:
        """Return the step at this place as a landing of its own, with all that it merges."""
        commit = self.commits[place]
        branch = _PLAIN_MERGE.match(commit.message) if commit.parents[1:] else None
        return replace(self._merge(place, None, commit.subject, branch and branch[1]), how=LONE)

    def _named(self, place: int) -> Landing | None:
        """Return the landing at this place, if the commit's message names a pull request."""
        commit = self.commits[place]
        if not (said := _forge_message(commit)):
            return None
        number, title, branch = _number(said), said["title"], said.groupdict().get("branch")
        if len(commit.parents) > 1:
            return self._merge(place, number, title, branch)
        squash = Landing(number, "squash", range(place, place + 1), [commit], title, branch)
        return replace(squash, squashed=self._proposal(squash) or ())

    def _proposal(self, landing: Landing) -> list[Commit] | None:
        """Return the commits as they were proposed, read from the forge's ref.

        Return None if there is no ref, or if it belongs to a later pull request with the same
        number.
        """
        head = self.graph.commits.get(self.heads.get(landing.number or 0, ""))
        if not head or head.committed > landing.time + _WRONG_CLOCK:
            return None
        return list(self._off_the_line(head.id))

    def _merge(self, at: int, number: int | None, title: str, branch: str | None = None) -> Landing:
        merge = self.commits[at]
        own = sorted(self.graph.brought_in(merge), key=lambda c: self.graph.position[c.id])
        return Landing(number, "merge", range(at, at + 1), [*own, merge], title, branch)

    def _run(self, number: int | None, start: int, stop: int) -> Landing:
        own = self.commits[start:stop]
        return Landing(number, "rebase", range(start, stop), own, own[0].subject)

    def _rebased(self, certain: list[Landing]) -> list[Landing]:
        """Find rebased pull requests by their refs: a rebase keeps author, date and message."""
        taken = {0, *(place for landing in certain for place in landing.steps)}
        stamps = [rebase_key(commit) for commit in self.commits]
        free = {own: place for place, own in enumerate(stamps) if place not in taken}
        claims, named = [], {landing.number for landing in certain}
        for number, head in self.heads.items():
            own = [] if number in named else list(self._off_the_line(head))
            last = free.get(rebase_key(own[0])) if own else None
            # A backport has the same commits, but later.
            if last and self.commits[last].committed >= own[0].committed:
                claims.append((last, -number, set(map(rebase_key, own))))
        found = []
        for last, negated, stamps_of_head in sorted(claims):
            start = last + 1
            while start - 1 not in taken and stamps[start - 1] in stamps_of_head:
                start -= 1
                taken.add(start)
            if start <= last:
                found.append(self._run(-negated, start, last + 1))
        return found

    def _off_the_line(self, head: str) -> Iterator[Commit]:
        """Yield a head's own commits, newest first, without the merges that a rebase drops."""
        commit = self.graph.commits.get(head)
        while commit and commit.parents and not self.graph.on_mainline(commit.id):
            if len(commit.parents) == 1:
                yield commit
            commit = self.graph.commits[commit.parents[0]]

    def _guessed(self, known: list[Landing]) -> Iterator[Landing]:
        """Guess at pull requests: merged branches, and runs of commits rewritten at one moment."""
        taken = {0, *(place for landing in known for place in landing.steps)}
        runs: list[int | None] = []  # for each place, where its run starts
        for place, commit in enumerate(self.commits):
            is_free, is_merge = place not in taken, len(commit.parents) > 1
            if is_free and is_merge and (branch := _PLAIN_MERGE.match(commit.message)):
                yield self._merge(place, None, commit.subject, branch[1])
            if not is_free or is_merge or commit.began == commit.committed:
                runs.append(None)
                continue
            pause = (commit.committed - self.commits[place - 1].committed).total_seconds()
            runs.append(runs[-1] if runs[-1] and abs(pause) <= _ONE_REBASE else place)
        for start, run in groupby(runs):
            if start:
                yield self._run(None, start, start + len(list(run)))


def _forge_message(commit: Commit) -> re.Match[str] | None:
    """Match a commit's message against those that forges write for a pull request."""
    patterns = _OF_TWO_PARENTS if len(commit.parents) > 1 else _OF_ONE_PARENT
    return next(filter(None, (p.match(commit.message) for p in patterns)), None)


def _number(said: re.Match[str]) -> int | None:
    return int(said["number"]) if "number" in said.re.groupindex else None


def _follow(graph: Graph, head: Commit) -> list[Commit]:
    """Return the main line, oldest commit first.

    It follows first parents, except where `git pull` has moved the pull requests to a second
    parent.
    """
    before: dict[str, str] = {}
    # For the line up to each commit: how many pull requests it has, and the last (or the root).
    count: dict[str, int] = {}
    last: dict[str, str] = {}
    for commit in (c for c in graph.commits.values() if graph.on_mainline(c.id)):
        if not commit.parents:
            count[commit.id], last[commit.id] = 0, commit.id
            continue
        parent, other = commit.parents[0], commit.parents[-1]
        is_named = bool(_forge_message(commit))
        if not is_named and count[other] > count[parent] and graph.contains(other, last[parent]):
            parent = other
        before[commit.id], count[commit.id] = parent, count[parent] + is_named
        last[commit.id] = commit.id if is_named else last[parent]
    line = [head]
    while line[-1].id in before:
        line.append(graph.commits[before[line[-1].id]])
    return line[::-1]
