"""The commands `review` and `serve`: the reviewer at the terminal, and behind a webhook."""

import json
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentdebt.cli.arguments import StudyFile
from agentdebt.cli.workflow import build
from agentdebt.core.git.diffs import FileDiff
from agentdebt.core.git.limits import LARGEST_CHANGE
from agentdebt.core.git.remotes import remote_names
from agentdebt.core.git.revisions import open_range
from agentdebt.core.runtime import run_lock
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error
from agentdebt.review.extra import require_extra
from agentdebt.study.load import load_study
from agentdebt.study.schema import Study

if TYPE_CHECKING:
    from agentdebt.review.reviewer import Review, ReviewComment


def review(
    revisions: Annotated[
        str, typer.Argument(metavar="BASE..HEAD", help="By default, a diff is read from stdin.")
    ] = "-",
    study: Annotated[Path, typer.Option(help="A study file with `review`.")] = Path("study.yaml"),
    repository: Annotated[Path, typer.Option(help="A clone, or a folder in it.")] = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Comment on a change, drawing on past reviews. Without a model, only show those reviews."""
    with exit_on_user_error():
        require_extra()
        from agentdebt.review.passages import files_of

        if revisions != "-":
            with open_range(repository, revisions) as change:
                files = change.store.file_diffs(change.fork, change.head)
        elif sys.stdin.isatty():
            raise UserError("name a range, like main..HEAD, or pipe in a diff")
        else:
            files = files_of(sys.stdin.buffer.read(LARGEST_CHANGE + 1))
        # A diff that is piped in from agentdebt's own clone belongs to some other repository.
        is_foreign = revisions == "-" and repository.resolve() == WORKFLOW
        remotes = set() if is_foreign else remote_names(repository)
        study, loaded = _enter(study)
        _bring_up_to_date(study)
        found = _review(loaded, files, remotes)
    if as_json:
        comments = list(map(_described, found.findings))
        whole = {"passages": found.passages, "cut": found.is_cut, "comments": comments}
        print(json.dumps(whole, indent=2))
        return
    for finding in found.findings:
        _print(finding)
    print(found.summary)


def serve(
    study: StudyFile,
    host: Annotated[str, typer.Option(help="The address to listen at.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8080,
) -> None:
    """Review pull requests as GitHub's webhook reports them, and learn from the merged ones."""
    with exit_on_user_error():
        require_extra()
        from agentdebt.review.service import server

        study, loaded = _enter(study)
        assert loaded.review
        server.credentials(loaded.review)
        _bring_up_to_date(study)
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("agentdebt").setLevel(logging.INFO)
        server.serve(loaded.review, loaded.ledger, loaded.budget, host, port)


def _review(study: Study, files: Iterable[FileDiff], remotes: set[str]) -> "Review":
    """Review a change for the terminal.

    If the study serves just one repository, a change without remotes is taken to belong to it.
    """
    from agentdebt.core.io.github_api import GitHubApi
    from agentdebt.review.audience import Audience, Destination
    from agentdebt.review.reviewer import Reviewer

    assert study.review
    settings, reviewer = study.review, Reviewer(study.review, study.ledger, study.budget)
    own = remotes or (settings.served if len(settings.served) == 1 else set())
    destination = Destination(own, is_posted=False, is_local=not remotes)
    audience = Audience(destination, reviewer.declared, GitHubApi(settings.api, settings.token_env))
    found = reviewer.review(files, audience)
    if audience.advice:
        remedy = "" if own else "Name the change's clone with --repository."
        print(audience.advice, remedy, file=sys.stderr)
    return found


def _enter(study: Path) -> tuple[Path, Study]:
    """Move to the study file's folder, unless the study has been run here, and load it."""
    if not study.is_file():
        raise UserError(f"{study} does not exist; name a study file that has a section `review`")
    study = study.absolute()
    if not Path("results/review").is_dir():
        os.chdir(study.parent)
    if not (loaded := load_study(study)).review:
        raise UserError(f"{study} has no section `review`; add one")
    return study, loaded


def _bring_up_to_date(study: Path) -> None:
    if not Path("results/review/fitted.pickle").exists():
        build(study, ["reviewer"], None)
    elif run_lock.is_taken():  # Waiting could take hours, if that run is an evaluation.
        print("A run is at work in this folder, so the reviewer is used as it is", file=sys.stderr)
    else:
        build(study, ["reviewer", "--quiet", "all"], None)


def _described(finding: "ReviewComment") -> dict[str, Any]:
    shown = "id", "path", "text", "category", "subcategory", "labelled_by"
    past = [{n: own.row[n] for n in shown} | {"similarity": near} for own, near in finding.past]
    return finding._asdict() | {"past": past}


def _print(finding: "ReviewComment") -> None:
    lines = [f"{finding.path}:{finding.line}: {finding.category or 'no category'}"]
    if finding.comment:
        lines[0] += f" (by {finding.model})"
        lines += [f"  {line}" for line in finding.comment.splitlines()]
    elif finding.category or finding.failure:
        failed = f"{finding.model} gave no comment: {finding.failure}"
        lines[0] += f" ({failed if finding.failure else 'a guess'})"
    for own, similarity in finding.past:
        label = f", {own.category} ({own.labelled_by})" if own.category else ""
        lines.append(f"    {own.id}, {own.path}, similarity {similarity:.2f}{label}")
        lines.append(f"      {own.excerpt}")
    for line in (*lines, ""):  # Others' text must not steer the terminal.
        print("".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in line))
