"""The command `debt`, which measures one change in any clone."""

import json
import os
import sys
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from agentdebt.core.git.revisions import Range, open_range, open_uncommitted
from agentdebt.core.git.users_clone import UsersClone
from agentdebt.core.runtime.progress import reported
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error

_FAILED, _NOT_RUN = 1, 2  # exit statuses
_ALWAYS = "syntax", "architecture", "ruff"  # They need no download.
_MOST_THREADS = 4


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
    SARIF = "sarif"


def debt(
    revisions: Annotated[
        str | None,
        typer.Argument(
            metavar="BASE..HEAD",
            help="Such as main..topic. BASE alone compares the working tree with it. "
            "The default is what is not yet committed.",
            show_default=False,
        ),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Measure what is staged, and not the working tree.")
    ] = False,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = Format.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help="Exit with 1 on new `findings`, if a metric such as `design_smells` gets worse, "
            "or if it does by more than a limit, as in `cognitive=5`. May be repeated.",
        ),
    ] = None,
    pmd: Annotated[
        bool, typer.Option("--pmd", help="Also check Java with PMD, which is downloaded once.")
    ] = False,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Leave out files, such as generated ones."),
    ] = None,
    production: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Count files as production code, wherever they lie."),
    ] = None,
    scratch: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Count files as throw-away ones, which add no debt."),
    ] = None,
    repository: Annotated[Path, typer.Option(help="A clone, or a folder in it.")] = Path(),
) -> None:
    """Show the technical debt that a change adds and removes, in Java and Python.

    It needs no study file, and writes nothing into the clone.
    """
    from agentdebt.code.config import RoleGlobs
    from agentdebt.code.debt import documents, summary
    from agentdebt.code.debt.gate import Gate
    from agentdebt.code.debt.measuring import SUFFIXES, measure_change

    with exit_on_user_error(_NOT_RUN):
        gate = Gate(fail_on or [], [*_ALWAYS, "pmd"])
        analyzers = [*_ALWAYS, *["pmd"] * pmd]
        globs = RoleGlobs(ignore=ignore or [], scratch=scratch or [], production=production or [])
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        with _opened(repository, revisions, staged, SUFFIXES) as change, reported("debt"):
            found = measure_change(change, analyzers, globs, _cache_of(repository), threads)
        failures = list(gate.failures(found))
    match Format.JSON if as_json else form:
        case Format.TEXT:
            print(summary.as_text(found, failures, gate.limits))
        case Format.MARKDOWN:
            print(summary.as_markdown(found, failures, gate.limits))
        case Format.JSON:
            print(json.dumps(documents.as_json(found, failures), indent=2))
        case Format.SARIF:
            print(json.dumps(documents.as_sarif(found, failures), indent=2))
    if failures:
        sys.exit(_FAILED)


def _opened(
    repository: Path, revisions: str | None, staged: bool, suffixes: tuple[str, ...]
) -> AbstractContextManager[Range]:
    if not revisions or ".." not in revisions:
        return open_uncommitted(repository, revisions, staged, suffixes)
    if staged:
        raise UserError(f"{revisions} ends at a commit; leave out --staged, or give only a base")
    return open_range(repository, revisions)


def _cache_of(repository: Path) -> Path:
    """Return a clone's folder in the user's cache. All of its worktrees share it."""
    name = value_hash(os.fsencode(UsersClone(repository).file("objects")).hex())[:16]
    return platformdirs.user_cache_path("agentdebt") / "debt" / name
