"""The command `init`, which writes a first study file."""

import shlex
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from agentdebt.cli.starter import places, squad
from agentdebt.cli.starter.clues import Clues, read_clues
from agentdebt.cli.starter.draft import Draft, benchmark_text, study_text
from agentdebt.cli.starter.listed import pick
from agentdebt.cli.starter.tracker import Choice, Flags, choose_tracker
from agentdebt.core.config.section import is_address
from agentdebt.core.io.records.folders import DATA_SUFFIXES
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error


def init(
    source: Annotated[
        str | None,
        typer.Argument(help="A repository, a benchmark's instances, or SQuaD's projects_data.csv."),
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The file to write.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Write the demo, as demo.yaml.")] = False,
    slurm: Annotated[bool, typer.Option("--slurm", help="Write the cluster's profile.")] = False,
    jira: Annotated[str | None, typer.Option(help="The address of the project's Jira.")] = None,
    key: Annotated[str | None, typer.Option(help="Its Jira key, such as CLI.")] = None,
    github: Annotated[str | None, typer.Option(help="OWNER/NAME of its GitHub issues.")] = None,
    issues: Annotated[str | None, typer.Option(help="A file of issues, or its address.")] = None,
    releases: Annotated[Path | None, typer.Option(help="SQuaD's release_data.csv.")] = None,
    project: Annotated[
        list[str] | None,
        typer.Option(help="One of the listed projects; repeatable, and may hold *."),
    ] = None,
    predictions: Annotated[
        list[str] | None, typer.Option(help="Each model's file, folder or address.")
    ] = None,
    results: Annotated[
        list[str] | None, typer.Option(help="Their test results, if not beside them.")
    ] = None,
    clones: Annotated[Path | None, typer.Option(help="A folder with clones to use.")] = None,
) -> None:
    """Write a study file for a repository, a benchmark with predictions, or SQuaD's projects."""
    with exit_on_user_error():
        flags = Flags(jira, key, github)
        if sum(map(bool, (source, demo, slurm))) != 1:
            raise UserError(
                "give a repository's address, a clone, a benchmark's instances or SQuaD's table, "
                "before any --predictions; or --demo, or --slurm"
            )
        if not source:
            if any((*flags, issues, releases, project, predictions, results, clones)):
                raise UserError("--demo and --slurm take only --output")
            return _write_demo(output or Path("demo.yaml")) if demo else _write_profile(output)
        output = output or Path("study.yaml")
        if _is_benchmark(source, is_expected=bool(predictions)):
            if any((*flags, issues, releases)):
                raise UserError(
                    "a benchmark has its own issues; give no tracker, --issues or --releases"
                )
            return _write_benchmark(
                source, project or [], predictions or [], results or [], clones, output
            )
        if predictions or results or clones:
            raise UserError(
                f"{places.without_credentials(source)} holds no instances of a benchmark, which "
                "--predictions, --results and --clones go with; give rows with `instance_id`, "
                "`repo` and `base_commit`"
            )
        if sum(map(bool, (jira or key, github, issues))) > 1:
            raise UserError("give only one of --jira with --key, --github and --issues")
        if not is_address(source) and not Path(source).exists():
            raise UserError(
                f"{source} does not exist; give a clone, SQuaD's projects_data.csv, or an address "
                "like https://github.com/google/gson"
            )
        if not is_address(source) and Path(source).is_file():
            drafts = _from_table(Path(source), project or [], flags, issues, releases, output)
        elif project or releases:
            raise UserError("--project and --releases go with SQuaD's table of projects")
        else:
            drafts = [_from_repository(source, flags, issues, output)]
        _create(output, study_text(drafts))
    _summarize(drafts, output)


def _is_benchmark(source: str, is_expected: bool) -> bool:
    """Tell instances from a repository and from SQuaD's table. An address is not asked."""
    from agentdebt.cli.starter.benchmark import is_benchmark, is_clone

    if is_address(source):
        path = urlsplit(source).path.lower() if source.startswith("http") else ""
        is_repository = path.strip("/") == (places.github_repository(source) or "").lower()
        return not is_repository and (is_expected or path.endswith(DATA_SUFFIXES))
    place = Path(source)
    if is_expected and not place.exists():
        raise UserError(f"{source} does not exist; give a file or a folder of instances")
    return place.exists() and (is_expected or not is_clone(place)) and is_benchmark(place)


def _write_benchmark(
    source: str,
    patterns: list[str],
    predictions: list[str],
    results: list[str],
    clones: Path | None,
    output: Path,
) -> None:
    # Imported late, since reading results and downloading would slow every command.
    from agentdebt.cli.starter.models import recorded_models
    from agentdebt.cli.starter.whole_study import WholeStudy

    study = WholeStudy(source, patterns, output)
    drafts = study.projects(clones)
    models = {own.name: study.model(own) for own in recorded_models(predictions, results)}
    _create(output, benchmark_text(drafts, models))
    _summarize([] if models else drafts, output)


def _write_demo(output: Path) -> None:
    text = (WORKFLOW / "config/config.yaml").read_text(encoding="utf-8")
    _create(output, text.replace("../resources/", "resources/"))
    _summarize([], output)


def _write_profile(output: Path | None) -> None:
    output = output or Path("slurm/config.yaml")
    _create(output, (WORKFLOW / "profiles/slurm/config.yaml").read_text(encoding="utf-8"))
    print(f"Wrote {output}. Put your account and partitions there.")
    print(f"Next: agentdebt run study.yaml --profile {shlex.quote(str(output.parent))}")


def _from_repository(source: str, flags: Flags, issues: str | None, output: Path) -> Draft:
    if is_address(source):
        repository = places.public(source)
        if repository.startswith("http") and (on_github := places.github_repository(repository)):
            repository = (
                f"https://github.com/{on_github}"  # The address may have been a page of it.
            )
        clues, name = Clues(repository), places.repository_name(repository)
    else:
        clues, repository = read_clues(Path(source)), places.relative_to_study(output, Path(source))
        name = places.repository_name(str(Path(source).resolve()))
    choice = (
        Choice({"file": places.for_study(issues, output)})
        if issues
        else choose_tracker(clues, flags)
    )
    return Draft(name, repository, *choice)


def _from_table(
    table: Path,
    patterns: list[str],
    flags: Flags,
    issues: str | None,
    releases: Path | None,
    output: Path,
) -> list[Draft]:
    known, others = squad.readable_projects(table)
    picked = pick(known, patterns)
    if any(flags) and len(picked) > 1:
        raise UserError("--jira, --key and --github fit only one project; pick it with --project")
    print(f"Took {len(picked)} of {len(known)} projects, and left {others} in other languages.")
    issues = None if any(flags) else issues or _beside(table, "issue_data.csv")
    issues_file = issues and places.for_study(issues, output)
    given_releases = str(releases) if releases else _beside(table, "release_data.csv")
    releases_file = given_releases and places.for_study(given_releases, output)
    drafts = []
    for name, full_name, address in picked:
        if issues_file:
            choice = Choice({"file": issues_file, "repo": full_name})
        else:
            choice = choose_tracker(Clues(address), flags)
        listed = {"file": releases_file, "repo": full_name} if releases_file else None
        drafts.append(Draft(name, address, *choice, listed))
    return drafts


def _beside(table: Path, name: str) -> str | None:
    return str(table.with_name(name)) if table.with_name(name).is_file() else None


def _create(output: Path, text: str) -> None:
    try:
        output.parent.mkdir(exist_ok=True)
        with output.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise UserError(f"{output} exists, and is kept; name another file with --output") from None
    except OSError as error:
        raise UserError(f"{output}: {error.strerror}; name another file with --output") from None


def _summarize(drafts: list[Draft], output: Path) -> None:
    print(f"Wrote {output}.")
    guessed = [draft for draft in drafts if draft.guess]
    if len(guessed) == 1:
        tracker = ", ".join(f"{key}: {value}" for key, value in guessed[0].issues.items())
        print(f"The tracker ({tracker}) is a guess, to be checked: {guessed[0].guess}.")
    elif guessed:
        print(f"The trackers of {len(guessed)} projects are guesses, to be checked in that file.")
    file = shlex.quote(str(output))
    if drafts:
        print(f"Next: add your models there, and count the tasks with `agentdebt plan {file}`")
    else:
        print(f"Next: agentdebt run {file}")
