"""The ids of a benchmark's instances, which its tools spell in several ways."""

import re
from collections.abc import Iterable

from agentdebt.core.io.cells import whole
from agentdebt.core.io.records import Record

_OF_PULL_REQUEST = re.compile(r"^([^/]+)/([^/]+):pr-(\d+)$")
_USUAL = re.compile(r"(.+__.+)[-_](\d+)")


def instance_id(given: str) -> str:
    """Spell an id as SWE-bench does. Multi-SWE-bench has `org/repo:pr-12` for `org__repo-12`."""
    return _OF_PULL_REQUEST.sub(r"\1__\2-\3", given.strip().removeprefix("#"))


def id_of_pull_request(record: Record) -> str:
    """Return the id of a row that has Multi-SWE-bench's `org`, `repo` and `number`."""
    org, repo, number = record.word("org"), record.word("repo"), whole(record, "number")
    if not org or not repo or number is None:
        raise record.error(
            "this row names no issue; give it `instance_id`, or `org`, `repo` and `number`"
        )
    return f"{org}__{repo}-{number}"


def id_in(record: Record) -> str:
    """Return the id of the instance that a prediction or a result is for."""
    if record.get("instance_id") is None and "org" in record.fields:
        return id_of_pull_request(record)
    return instance_id(record.issue("instance_id"))


def spellings(issue: str) -> list[str]:
    """Return the issues, in lower case, that an id may mean. Some tools write `org__repo_12`."""
    usual = _USUAL.fullmatch(issue)
    return list(
        dict.fromkeys([issue.lower(), *([f"{usual[1]}-{usual[2]}".lower()] if usual else [])])
    )


def repository_in(issue: str) -> str | None:
    """Return the `org/repo` of an id in SWE-bench's spelling, in lower case."""
    usual = _USUAL.fullmatch(issue)
    return usual[1].lower().replace("__", "/", 1) if usual else None


def of_other_repositories(unknown: Iterable[str], known: Iterable[str]) -> set[str]:
    """Return the ids of repositories that a study of a part of a benchmark leaves out."""
    studied = set(map(repository_in, known)) - {None}
    return {own for own in unknown if studied and repository_in(own) not in (None, *studied)}
