"""The choice of a project's issue tracker, made without asking any server."""

import re
from typing import NamedTuple

from pydantic import ValidationError

from agentdebt.cli.starter.clues import Clues
from agentdebt.cli.starter.places import github_repository, repository_name, without_credentials
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.config import GitHub, Jira

_APACHE_JIRA = "https://issues.apache.org/jira"
_APACHE = re.compile(r"github\.com[:/]apache/|[/.@]apache\.org/", re.IGNORECASE)
_JIRA_PAGE = re.compile(
    r"(https?://[^\s?#$]+?)"
    r"(?:/jira/(?:software|core|servicedesk)(?:/c)?)?"  # Cloud's pages, which are no part of a site
    r"/(?:browse|projects)/([A-Za-z]\w*)?",
    re.ASCII,
)


class Flags(NamedTuple):
    """The options of `init` that name a tracker."""

    jira: str | None = None
    key: str | None = None
    github: str | None = None


class Choice(NamedTuple):
    """A project's `issues` setting, with the reason for it if it is a guess."""

    issues: dict[str, str]
    guess: str | None = None


def choose_tracker(clues: Clues, flags: Flags) -> Choice:
    """Choose the tracker that the flags name, or else guess it from the clues."""
    if flags.github:
        return _github(flags.github)
    site, declared_key = _jira_page(clues.declared_tracker)
    declared = github_repository(clues.declared_tracker)
    is_apache = bool(_APACHE.search(clues.origin))
    # Old fixes cite Jira's keys even where a project has since moved to GitHub.
    if any(flags) or site or (is_apache and (clues.cited_key or not declared)):
        return _jira(clues, flags, site, declared_key, is_apache)
    if repository := declared or github_repository(clues.origin):
        reason = "pom.xml names this tracker" if declared else "the repository is on GitHub"
        if clues.cited_key:
            reason += f", but commits cite keys like {clues.cited_key}-1, which may be a Jira's"
        return _github(repository, reason)
    cited = f" (commits cite keys like {clues.cited_key}-1)" if clues.cited_key else ""
    raise UserError(
        f"cannot tell where this project keeps its issues{cited}; add --jira ADDRESS with "
        "--key KEY, --github OWNER/NAME, or --issues FILE"
    )


def _github(repository: str, guess: str | None = None) -> Choice:
    try:
        return Choice({"github": GitHub(github=repository).github}, guess)
    except ValidationError as error:
        raise _bad_flag(error) from None


def _jira(
    clues: Clues, flags: Flags, declared_site: str | None, declared_key: str | None, is_apache: bool
) -> Choice:
    given_site, given_key = _jira_page(flags.jira or "")
    name = re.sub(r"^(incubator|commons)-", "", repository_name(clues.origin).lower())
    site, why_site = _first(
        "--jira ADDRESS",
        (given_site or flags.jira, None),
        (declared_site, "pom.xml names this Jira"),
        (_APACHE_JIRA if is_apache else None, "Apache's projects mostly use this Jira"),
    )
    key, why_key = _first(
        "--key KEY",
        (flags.key or given_key, None),
        (clues.cited_key, "commits cite this key most"),
        (declared_key, "pom.xml names this key"),
        (
            re.sub(r"^[^a-z]+|[^a-z0-9]", "", name) if clues.origin else None,
            "the key is only made from the repository's name",
        ),
    )
    try:
        jira = Jira(jira=site, key=key)
    except ValidationError as error:
        raise _bad_flag(error) from None
    guess = ", and ".join(filter(None, (why_site, why_key)))
    return Choice({"jira": jira.jira, "key": jira.key}, guess or None)


def _jira_page(address: str) -> tuple[str | None, str | None]:
    """Return the site and the project's key in the address of a page of Jira."""
    page = None if github_repository(address) else _JIRA_PAGE.match(without_credentials(address))
    return (page[1], page[2]) if page else (None, None)


def _first(flag: str, *candidates: tuple[str | None, str | None]) -> tuple[str, str | None]:
    """Return the first candidate that has a value, with its reason, or ask for the flag."""
    for value, reason in candidates:
        if value:
            return value, reason
    raise UserError(f"Jira's address and the project's key are both needed; add {flag}")


def _bad_flag(error: ValidationError) -> UserError:
    first = error.errors()[0]
    return UserError(f"--{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}")
