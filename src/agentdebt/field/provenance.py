"""Recognition of the agent that wrote a pull request, and of the evidence for that."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agentdebt.core.io.records import field_name
from agentdebt.field.bots import is_bot
from agentdebt.field.config import BOT, BUNDLE, HUMAN, MIXED, Signs
from agentdebt.field.pull_request import PullRequest
from agentdebt.field.signs import AGENTS, OTHER_AGENT, agents_named_in, credits_in
from agentdebt.field.tables import BASES

_SECOND_TRY = re.compile(r"^[a-z0-9]{6}-(?=codex/)")  # what Codex adds to a name that is taken
_FIRST_NAMES = "Devin", "Claude_Code"
_BOTS_BRANCHES = (
    *("dependabot/", "renovate/", "greenkeeper/", "depfu/", "whitesource/", "snyk-fix-"),
    *("snyk-upgrade-", "pyup-update-", "pre-commit-ci-update-config", "release-please--"),
)


class Provenance(NamedTuple):
    """A pull request's cohort, the kind of sign that decided it, and all signs found."""

    cohort: str
    basis: str | None
    signals: list[str]  # as `Devin:author`


class AgentRecogniser:
    """A classifier of pull requests into cohorts, by the signs that agents leave.

    `more` adds agents, or signs of known ones. `otherwise` is the cohort for no sign at all.
    """

    def __init__(self, more: Mapping[str, Signs], otherwise: str) -> None:
        self._signs = [*AGENTS.items(), *more.items()]
        self._names = {field_name(name): name for name, _ in reversed(self._signs)}
        self._otherwise = otherwise

    def provenance(self, pull: PullRequest) -> Provenance:
        """Return a pull request's cohort, decided by the strongest kind of sign that it has."""
        found = set(self._signals(pull))
        signals = sorted(f"{agent}:{basis}" for agent, basis in found)
        basis = next((b for b in BASES if any(b == own for _, own in found)), None)
        if basis not in BASES[:4] and self._opened_by_bot(pull):
            return Provenance(BOT, None, signals)
        if pull.is_bundle and basis not in BASES[:4]:
            return Provenance(BUNDLE, None, signals)
        if pull.listed_as == HUMAN:
            return Provenance(HUMAN, "aidev", signals)
        agents = [agent for agent, own in found if own == basis] or [self._otherwise]
        return Provenance(MIXED if agents[1:] else agents[0], basis, signals)

    def _opened_by_bot(self, pull: PullRequest) -> bool:
        """Say whether a bot opened it. A dependency update stays one even if an agent mends it."""
        if pull.user:
            return is_bot(pull.user)
        if (pull.branch or "").startswith(_BOTS_BRANCHES):
            return True
        first = pull.commits[0].author if pull.commits else ""
        agents = (part.lower() for _, signs in self._signs for part in signs.author)
        return is_bot(first) and not any(part in first.lower() for part in agents)

    def _signals(self, pull: PullRequest) -> Iterator[tuple[str, str]]:
        if pull.listed_as and pull.listed_as != HUMAN:
            yield self._names.get(field_name(pull.listed_as), pull.listed_as), "aidev"
        user, branch = (pull.user or "").lower(), _SECOND_TRY.sub("", (pull.branch or "").lower())
        labels = {label.lower() for label in pull.labels}
        authors = "\n".join(commit.author for commit in pull.commits).lower()
        texts = "\n".join([pull.body, *(commit.message for commit in pull.commits)])
        trailers = credits_in(texts.lower())
        signed = set()
        for name, signs in self._signs:
            by_agent = any(part.lower() in authors for part in signs.author)
            shown = {
                "login": any(login.lower() == user for login in signs.login),
                "label": any(label.lower() in labels for label in signs.label),
                "branch": any(branch.startswith(start.lower()) for start in signs.branch)
                and (by_agent or name not in _FIRST_NAMES or not _is_authors_own(branch, pull)),
                "author": by_agent,
                "trailer": any(part.lower() in trailers for part in signs.author),
            }
            signed |= {(self._names[field_name(name)], basis) for basis in shown if shown[basis]}
        named = set(agents_named_in(texts.lower()))
        if signed or named - {OTHER_AGENT}:  # The model that is credited is then that agent's.
            named.discard(OTHER_AGENT)
        yield from signed | {(name, "trailer") for name in named}


def _is_authors_own(branch: str, pull: PullRequest) -> bool:
    """Say whether a branch is named after its author, as a person called Devin has `devin/fix`."""
    names = [pull.user or "", *(commit.author for commit in pull.commits)]
    start = branch.partition("/")[0]
    return any(name.lower().startswith(start) and not is_bot(name) for name in names)
