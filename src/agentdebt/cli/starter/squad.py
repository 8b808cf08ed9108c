"""The Java projects of SQuaD's projects table."""

import difflib
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from agentdebt.cli.starter.places import valid_name, without_credentials
from agentdebt.core.config.section import is_address
from agentdebt.core.io.records import read_records
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.files.projects import project_name

_COLUMNS = ("full_name", "html_url", "language")


class SquadProject(NamedTuple):
    name: str  # for the study file
    full_name: str  # as SQuaD's other tables have it
    address: str


def java_projects(table: Path) -> tuple[list[SquadProject], int]:
    """Return the table's Java projects, and the number of projects in other languages."""
    java: dict[str, SquadProject] = {}
    others = set()
    for record in read_records(table, _COLUMNS):
        if absent := [column for column in _COLUMNS if column not in record.fields]:
            raise UserError(
                f"{table} has no column `{absent[0]}` (it has {', '.join(record.columns)}); give "
                "SQuaD's projects_data.csv, a clone, or a repository's address"
            )
        full_name, address = record.word("full_name"), record.word("html_url")
        if (record.word("language") or "").lower() != "java":
            others.add(full_name)
        elif full_name and address and is_address(address):
            name = valid_name(full_name.replace("/", "#").rpartition("#")[2])
            listed = SquadProject(name, full_name, without_credentials(address))
            java.setdefault(project_name(full_name), listed)
        else:
            raise record.error("this project lacks its `full_name` or an address in `html_url`")
    if not java:
        raise UserError(f"{table} lists no Java project (in other languages: {len(others)})")
    return _named_apart(list(java.values())), len(others)


def pick(projects: Sequence[SquadProject], patterns: Sequence[str]) -> list[SquadProject]:
    """Return the projects that match any of the patterns; all of them, if there is no pattern."""
    picked: set[SquadProject] = set()
    for pattern in map(project_name, patterns or ["*"]):
        matches = [p for p in projects if any(fnmatchcase(n, pattern) for n in _spellings(p))]
        if not matches:
            known = [spelling for project in projects for spelling in _spellings(project)]
            (nearest,) = difflib.get_close_matches(pattern, known, n=1, cutoff=0)
            raise UserError(f"--project: no Java project is `{pattern}`; did you mean `{nearest}`?")
        picked.update(matches)
    return [project for project in projects if project in picked]


def _spellings(project: SquadProject) -> tuple[str, ...]:
    full_name = project_name(project.full_name)
    return project.name.lower(), full_name, full_name.rpartition("/")[2]


def _named_apart(projects: Sequence[SquadProject]) -> list[SquadProject]:
    """Make the names distinct, by adding the owner's name and, if that fails, a number."""
    uses = Counter(project.name.lower() for project in projects)
    named: dict[str, SquadProject] = {}
    for project in projects:
        stem = project.name if uses[project.name.lower()] == 1 else valid_name(project.full_name)
        name, number = stem, 1
        while name.lower() in named:
            number += 1
            name = f"{stem}-{number}"
        named[name.lower()] = project._replace(name=name)
    return list(named.values())
