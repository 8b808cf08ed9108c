"""The command `init`, which writes a first study file."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.starter import places, squad
from agentdebt.cli.starter.clues import Clues, read_clues
from agentdebt.cli.starter.draft import Draft, study_text
from agentdebt.cli.starter.tracker import Choice, Flags, choose_tracker
from agentdebt.core.config.section import is_address
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error


def init(
    source: Annotated[
        str | None,
        typer.Argument(help="A repository's address, a clone, or SQuaD's projects_data.csv."),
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
        list[str] | None, typer.Option(help="A project of SQuaD's; repeatable, and may hold *.")
    ] = None,
) -> None:
    """Write a study file for a repository, or for SQuaD's Java projects. Uses no network."""
    with exit_on_user_error():
        flags = Flags(jira, key, github)
        if sum(map(bool, (source, demo, slurm))) != 1:
            raise UserError(
                "give a repository's address, a clone or SQuaD's table; or --demo, or --slurm"
            )
        if not source:
            if any((*flags, issues, releases, project)):
                raise UserError("--demo and --slurm take only --output")
            return _write_demo(output or Path("demo.yaml")) if demo else _write_profile(output)
        output = output or Path("study.yaml")
        if sum(map(bool, (jira or key, github, issues))) > 1:
            raise UserError("give only one of --jira with --key, --github and --issues")
        if not is_address(source) and Path(source).is_file():
            drafts = _from_table(Path(source), project or [], flags, issues, releases, output)
        elif project or releases:
            raise UserError("--project and --releases go with SQuaD's table of projects")
        else:
            drafts = [_from_repository(source, flags, issues, output)]
        _create(output, study_text(drafts))
    _summarize(drafts, output)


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
        repository = _public(source)
        if repository.startswith("http") and (on_github := places.github_repository(repository)):
            repository = (
                f"https://github.com/{on_github}"  # The address may have been a page of it.
            )
        clues, name = Clues(repository), places.repository_name(repository)
    elif Path(source).is_dir():
        clues, repository = read_clues(Path(source)), places.relative_to_study(output, Path(source))
        name = places.repository_name(str(Path(source).resolve()))
    else:
        raise UserError(
            f"{source} does not exist; give a clone, SQuaD's projects_data.csv, or an address "
            "like https://github.com/google/gson"
        )
    choice = Choice({"file": _file(issues, output)}) if issues else choose_tracker(clues, flags)
    return Draft(name, repository, *choice)


def _from_table(
    table: Path,
    patterns: list[str],
    flags: Flags,
    issues: str | None,
    releases: Path | None,
    output: Path,
) -> list[Draft]:
    java, others = squad.java_projects(table)
    picked = squad.pick(java, patterns)
    if any(flags) and len(picked) > 1:
        raise UserError("--jira, --key and --github fit only one project; pick it with --project")
    print(f"Took {len(picked)} of {len(java)} Java projects, and left {others} in other languages.")
    issues = None if any(flags) else issues or _beside(table, "issue_data.csv")
    issues_file = issues and _file(issues, output)
    given_releases = str(releases) if releases else _beside(table, "release_data.csv")
    releases_file = given_releases and _file(given_releases, output)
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


def _file(place: str, output: Path) -> str:
    """Return a file's address or path as the study file should hold it."""
    if place.startswith(("http://", "https://")):
        return _public(place)
    if not Path(place).is_file():
        raise UserError(f"{places.without_credentials(place)} is not a file; check the path")
    return places.relative_to_study(output, Path(place))


def _public(address: str) -> str:
    """Return an address without its credentials, and tell the user if it had any."""
    public = places.without_credentials(address)
    if public != address:
        print(f"Left the credentials out of {public}; put them in ~/.netrc if they are needed.")
    return public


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
