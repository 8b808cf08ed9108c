"""Which project a row belongs to, in a file that may hold several."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from agentdebt.core.io.cells import term
from agentdebt.core.io.records import Record
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.replay.issues.files.columns import ColumnNames

_JIRA_KEY = re.compile(r"([a-z][a-z0-9_]*)-\d+", re.IGNORECASE)
_ON_GITHUB = re.compile(r"https?://(?:api\.)?github\.com/(?:repos/)?([^/]+/[^/]+)", re.IGNORECASE)


@lru_cache(4096)
def project_name(spelling: str) -> str:
    """Return a project's name in one spelling. SQuaD writes `owner#repo` for `owner/repo`."""
    address = _ON_GITHUB.match(spelling)
    name = address[1].removesuffix(".git") if address else spelling
    return name.strip().lower().replace("#", "/")


def projects_of(record: Record, names: ColumnNames) -> Iterator[str]:
    """Yield the names by which `repo` can pick the row. The first one tells projects apart."""
    shape, is_named = names.shape(record), False
    for column in shape.repo:
        if name := term(record, column):
            is_named = True
            yield project_name(name)
    if not is_named and (
        address := _ON_GITHUB.match(term(record, "repository_url", *shape.address) or "")
    ):
        yield project_name(address[1])
    is_instance = shape.fix and record.get("instance_id") is not None
    if not is_instance and (key := _JIRA_KEY.fullmatch(term(record, *shape.key) or "")):
        yield project_name(key[1])


def of_project(records: Iterable[Record], names: ColumnNames, repo: str | None) -> Iterator[Record]:
    """Yield the rows of `repo`. Without it, yield all rows, which must be of one project."""
    seen: set[str] = set()
    wanted, picked, unnamed = project_name(repo or ""), 0, 0
    for record in records:
        file, projects = record.file, projects_of(record, names)
        if (first := next(projects, None)) is None:
            unnamed += 1
        else:
            seen.add(first)
        if (wanted == first or wanted in projects) if repo else len(seen) <= 1:
            picked += 1
            yield record
    if repo:
        report_pick(file, repo, picked, unnamed, seen)
    elif len(seen) > 1:
        raise UserError(
            f"{file} holds issues of several repositories or projects ({_some(seen, '')}); "
            "pick one with `repo` beside `file` in the study file"
        )


def report_pick(file: Path, repo: str, picked: int, unnamed: int, seen: Iterable[str]) -> None:
    """Raise if `repo` picked no row, and warn of rows that name no project."""
    if not picked:
        raise UserError(
            f"{file}: no row has the `repo` {repo} (found: {_some(seen, repo)}); correct it in "
            "the study file, or name the projects' column there with `columns: {repo: NAME}`"
        )
    if unnamed:
        warn(f"{file}: rows that name no project are left out ({unnamed}); fill in their project")


def _some(projects: Iterable[str], like: str) -> str:
    def distance(name: str) -> tuple[float, str]:
        return -SequenceMatcher(None, project_name(like), name[:200]).ratio(), name

    listed = list(projects)
    rest = f" and {len(listed) - 10} more" if listed[10:] else ""
    return ", ".join(sorted(sorted(listed, key=distance)[:10])) + rest or "none"
