"""The command `refresh`, which has a study's issues, pull requests and histories fetched again."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.arguments import Overrides, StudyFile, read_study
from agentdebt.core.config.section import is_address
from agentdebt.core.ledger.snapshots import latest_snapshot, start_snapshot
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error
from agentdebt.replay.config import Project
from agentdebt.replay.issues.files.config import IssuesFile

_LOCAL = "its issues come from a local file, so there are none to fetch"
_WRONG_FOLDER = "; that ledger had none of them, so check that you are in the folder of your runs"


def refresh(
    study: StudyFile,
    projects: Annotated[
        list[str] | None,
        typer.Argument(help="Projects, Field's repositories or `review`. By default, all of them."),
    ] = None,
    config: Overrides = None,
) -> None:
    """Make the next run fetch issues, pull requests and commits again. Old copies are kept."""
    with exit_on_user_error():
        loaded = read_study(study, config)
        ledger, field = loaded.ledger.absolute(), loaded.field
        parts = field.parts if field else {}
        known = [*(loaded.projects | parts | ({"review": None} if loaded.review else {}))]
        if unknown := [name for name in projects or [] if name not in known]:
            raise UserError(
                f"{study} has no project `{unknown[0]}`; its projects are {', '.join(known)}"
            )
        start_once = cache(partial(_start_anew, ledger))  # A source may be shared.
        for name in projects or known:
            if name in loaded.projects:
                source = _source(loaded.projects[name])
                print(f"{name}: {_of_issues(*start_once(source)) if source else _LOCAL}")
                print(f"{name}: {_of_history(loaded.projects[name].repository, start_once)}")
            if field and name in parts:
                started = [start_once(source) for source in field.fetched_for(name)]
                outcome = "the next run fetches it anew" if started else "it is only read locally"
                print(f"{name}: {outcome}")
            if loaded.review and name == "review":
                started = [start_once(source) for source in loaded.review.fetched]
                adds = f"the next run adds new comments to {ledger}"
                outcome = adds if started else "it has only files"
                is_new = not all(were_known for were_known, _ in started)
                print(f"{name}: {outcome}{_WRONG_FOLDER * is_new}")


def _source(project: Project) -> str | None:
    if not isinstance(project.issues, IssuesFile):
        return project.issues.source
    return project.issues.file if is_address(project.issues.file) else None


def _start_anew(ledger: Path, source: str) -> tuple[bool, Path]:
    """Start a new snapshot of a source. Return whether it had one before, and the new folder."""
    return latest_snapshot(ledger, source).exists(), start_snapshot(ledger, source)


def _of_issues(were_known: bool, snapshot: Path) -> str:
    outcome = f"the next run fetches its issues into {snapshot}"
    return outcome if were_known else outcome + _WRONG_FOLDER


def _of_history(repository: str, start_anew: Callable[[str], object]) -> str:
    """Have the repository cloned anew, or the newer issues would all seem to lack a fix."""
    if not is_address(repository):
        return f"its history is your own clone, which is only read; update {repository} yourself"
    start_anew(repository)
    return "the next run clones its repository anew"
