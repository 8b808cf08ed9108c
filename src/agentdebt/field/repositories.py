"""The study's repositories, and each one's pull requests from all its sources."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from agentdebt.core.config.section import is_address
from agentdebt.core.io.timestamps import to_moment
from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.field.aidev import AidevIndex
from agentdebt.field.clones import ObservedHistory, ensure_clone, open_history
from agentdebt.field.config import HUMAN, MeasurementKeys, is_in_share
from agentdebt.field.github_pulls import GONE, GitHubPulls
from agentdebt.field.merged_pull_requests import Landing, MainLine
from agentdebt.field.pull_request import Authored, PullRequest

_SAME_MERGE = timedelta(days=7)  # A merge queue, or a merge by hand, writes its commit earlier.


class Found(NamedTuple):
    """A pull request, with its landing on the main line if it has one."""

    pull: PullRequest
    landing: Landing | None


@dataclass
class Repository:
    """A repository of the study, with the sources of its pull requests.

    One that the study file names has all its pull requests. Any other has those that AIDev lists.
    """

    name: str
    place: str | None  # of its history
    github: str | None
    is_named: bool
    settings: MeasurementKeys
    aidev: AidevIndex | None
    ledger: Path
    branch: str | None = None

    def fetch(self) -> None:
        """Fetch the clone and the pull requests, so that nothing later needs the network."""
        if self.place and is_address(self.place):
            ensure_clone(self.place, self.edition)
        if self.settings.api:
            for _ in self._from_forge():
                pass

    def pull_requests(self, line: MainLine | None) -> Iterator[Found]:
        """Yield the pull requests of the study's period, each with its landing."""
        landings = line.landings() if line else []
        if self.is_named and not self.settings.api:
            yield from self._from_history(landings)
            return
        numbered = defaultdict(list)
        for landing in landings:
            numbered[landing.number].append(landing)
        for pull in self._from_forge():
            found = _landing_of(pull, line, numbered[pull.number]) if line and pull.merged else None
            yield Found(pull, found)

    def lone_commits(self, line: MainLine, landed: Iterable[Landing]) -> Iterator[Landing]:
        """Yield the main line's steps of the study's period that belong to no pull request.

        `landed` are the study's pull requests. The history may show others, which the study leaves
        out, and their commits are not lone either. Nor is the root, which changes nothing.
        """
        shown = line.landings()
        if self.is_named and self.settings.api:  # The forge knows which numbers are pull requests.
            shown = [own for own in shown if own.number in (self._summaries or {})]
        taken = {place for own in (*landed, *shown) for place in own.steps}
        for place, commit in enumerate(line.commits):
            if place and place not in taken and self._in_period(commit.committed):
                yield line.lone(place)

    @property
    def edition(self) -> str:
        """Return the edition of the clone, which `agentdebt refresh` raises."""
        return latest_snapshot(self.ledger, self.settings.clones or self.place or "").name

    @property
    def reads_patches(self) -> bool:
        """Say whether pull requests that have not landed are measured by their listed patches.

        They are not if AIDev is used beside histories, since it has patches only for the agents.
        """
        return bool(self.settings.api or not (self.settings.clones or self.is_named))

    @property
    def is_unknown_to_aidev(self) -> bool:
        return bool(self.aidev and not self._listed)

    def history(self) -> AbstractContextManager[ObservedHistory | None]:
        """Open the repository's history, which is None if it has no clone."""
        return open_history(self.place, self.edition, self.branch) if self.place else nullcontext()

    @property
    def is_unlisted(self) -> bool:
        """Say whether GitHub's API reports this named repository as gone."""
        return self.is_named and bool(self.settings.api) and self._summaries is None

    def _from_history(self, landings: list[Landing]) -> Iterator[Found]:
        """Yield the pull requests that landed, with what AIDev knows of the agents' ones.

        AIDev adds no pull request of its own here, since all the others are known only if they
        landed.
        """
        for landing in landings:
            pull = self._listed.get(landing.number)
            if not pull or pull.listed_as == HUMAN or _apart(pull, landing) > _SAME_MERGE:
                pull = PullRequest(landing.number, merged=landing.time)
            if self._in_period(pull.created or pull.merged):
                yield Found(self._completed(pull) if pull.listed_as else pull, landing)

    def _from_forge(self) -> Iterator[PullRequest]:
        if self.is_named:
            for number, summary in sorted((self._summaries or {}).items()):
                if self._in_period(to_moment(summary["created_at"])):
                    pull, listed = self._github.whole(number, summary), self._listed.get(number)
                    assert pull
                    yield replace(pull, listed_as=listed.listed_as if listed else None)
            return
        for listed in self._listed.values():
            if not self._in_period(listed.created):
                continue
            assert listed.number
            if not self.settings.api or not self.has_agents:
                yield self._completed(listed)
            elif pull := self._github.whole(listed.number):
                yield replace(pull, listed_as=listed.listed_as)
            else:
                yield self._completed(replace(listed, files=GONE, reviews=GONE))

    @cached_property
    def has_agents(self) -> bool:
        """Say whether AIDev lists any pull request of an agent in this repository."""
        return any(pull.listed_as != HUMAN for pull in self._listed.values())

    def _in_period(self, moment: datetime | None) -> bool:
        assert moment
        day = moment.date()
        return (self.settings.since or day) <= day <= (self.settings.until or day)

    def _completed(self, pull: PullRequest) -> PullRequest:
        assert self.aidev
        assert self.github
        return self.aidev.completed(self.github.lower(), pull)

    @cached_property
    def _listed(self) -> dict[int | None, PullRequest]:
        pulls = self.aidev.pull_requests(self.github.lower()) if self.aidev and self.github else []
        return {pull.number: pull for pull in pulls}

    @cached_property
    def _github(self) -> GitHubPulls:
        assert self.github
        source = self.settings.pulls_of(self.github if self.is_named else None)
        snapshot = latest_snapshot(self.ledger, source) / self.github.lower()
        return GitHubPulls(self.settings, self.github, snapshot)

    @cached_property
    def _summaries(self) -> dict[int, Any] | None:
        return self._github.listed()


def repositories_of(
    index: str | None, part: dict[str, Any], sources: dict[str, Any], ledger: str
) -> Iterator[Repository]:
    """Yield the repositories of a part: one that is named, or a share of AIDev's."""
    settings = MeasurementKeys.model_validate(sources)
    with closing(AidevIndex(Path(index))) if index else nullcontext() as aidev:
        new = partial(Repository, settings=settings, aidev=aidev, ledger=Path(ledger))
        if "name" in part:
            place, branch = part["repository"], part.get("branch")
            yield new(part["name"], place, part["github"], is_named=True, branch=branch)
            return
        assert aidev
        for name in aidev.repositories():
            if is_in_share(name, part):
                repository = new(name, None, name, is_named=False)
                # Without an agent's pull request, it is in no comparison.
                if settings.clones and repository.has_agents:
                    repository.place = settings.clone_of(name)
                yield repository


def with_landing(pull: PullRequest, landing: Landing) -> PullRequest:
    """Add the landing's commits and details to a pull request.

    Both sets of commits are kept: a squashed one has trailers that the originals lack, and the
    reverse.
    """
    in_history = (Authored(c.author, c.message) for c in (*landing.commits, *landing.squashed))
    return replace(
        pull,
        title=pull.title or landing.title,
        branch=pull.branch or landing.branch,
        merged=pull.merged or landing.time,
        commits=[*pull.commits, *in_history],
        is_bundle=landing.is_bundle,
    )


def _landing_of(pull: PullRequest, line: MainLine, numbered: list[Landing]) -> Landing | None:
    """Return a pull request's landing, trusting the forge's merge commit over any message.

    The number in a message may be an issue's, or that of a pull request in a fork's parent.
    """
    assert pull.number
    near = (own for own in numbered if _apart(pull, own) <= _SAME_MERGE)
    landing = min(near, key=partial(_apart, pull), default=None)
    if not pull.merge_commit or (landing and landing.commits[-1].id == pull.merge_commit):
        return landing
    messages = [commit.message for commit in pull.commits]
    # The id is lost where the history was rewritten since.
    return line.ending_at(pull.number, pull.merge_commit, messages) or landing


def _apart(pull: PullRequest, landing: Landing) -> timedelta:
    return abs(pull.merged - landing.time) if pull.merged else timedelta.max
