"""The command `replicate`, which recomputes an archive's results and compares them."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentdebt.cli.workflow import call, snakemake_command
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error

if TYPE_CHECKING:
    from agentdebt.archive.replica import ReplicatedTable

_DIFFERENT = 3  # Not 1, so that a script can tell a difference from a failure.
_SHOWN_FILES = 3


def replicate(
    context: typer.Context,
    archive: Annotated[str, typer.Argument(help="A replication.zip, or its DOI at Zenodo.")],
    output: Annotated[Path, typer.Option(help="A new or empty folder.")] = Path("replication"),
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue an interrupted replication in --output.")
    ] = False,
    max_gigabytes: Annotated[
        float | None, typer.Option(min=1e-9, help="The largest unpacked size to accept.")
    ] = None,
    server: Annotated[str | None, typer.Option(help="Another site with Zenodo's API.")] = None,
) -> None:
    """Verify an archive, recompute its tables and compare them. Other arguments go to Snakemake."""
    from agentdebt.archive import container
    from agentdebt.archive.replica import Replica

    replica = Replica(output)
    with exit_on_user_error():
        try:
            if not resume and output.exists() and any(output.iterdir()):
                raise UserError(
                    f"{output} is not empty, and is kept; name another folder with --output, or go "
                    "on with an interrupted replication by --resume"
                )
            file = _locate(archive, output, server, resume)
            seal = container.verify(file, int(max_gigabytes * 1e9) if max_gigabytes else None)
            print(f"{file}: every checksum is right.")
            if not resume:
                replica.set_up(file, seal)
            elif not replica.holds(seal):
                raise UserError(
                    f"{output} holds no replication of this archive; leave out --resume"
                )
        except OSError as error:
            raise UserError(f"{error}; check the folder and the disk") from None
        remarks = "".join(f"{remark}\n" for remark in replica.remarks())
        print(remarks, end="", flush=True)
        command = snakemake_command(Path(replica.study_file.name), "replicate", *context.args)
        if call(command, output):
            print(*replica.how_to_install(file), sep="\n")
            raise UserError(f"the replication in {output} stopped; --resume goes on with it")
        verdicts = _show(replica.verdicts())
        print(remarks, end="")  # Again, since Snakemake's messages have buried them.
        for line in replica.explanation(file, verdicts):
            print(line)
    if any(own.differences for own in verdicts) or not any(own.outcomes for own in verdicts):
        raise typer.Exit(_DIFFERENT)


def _locate(archive: str, output: Path, server: str | None, resume: bool) -> Path:
    """Return the archive's file, after downloading it if `archive` is a DOI."""
    from agentdebt.archive import zenodo

    if Path(archive).is_file():
        return Path(archive)
    if not (record := zenodo.record_of(archive)):
        raise UserError(f"{archive} is neither a file nor a DOI such as 10.5281/zenodo.123")
    file = output / zenodo.FILE
    if not resume:
        version = zenodo.download(record._replace(site=(server or record.site).rstrip("/")), file)
        print(f"Downloaded {version}.")
    return file


def _show(verdicts: Iterable["ReplicatedTable"]) -> list["ReplicatedTable"]:
    """Print each table's comparison as it comes, then a summary, and return the comparisons."""
    shown = []
    tables = files = differing = given = 0
    for verdict in verdicts:
        shown.append(verdict)
        if verdict.is_later:
            print(f"{'later':8} {verdict.table} (the archive's agentdebt had no such table)")
            continue
        count, differences = len(verdict.outcomes), verdict.differences
        rounded = sum(outcome.rounded for outcome in verdict.outcomes.values())
        notes = [f"{count - len(differences)} of {count} files"] if count > 1 else []
        notes += [f"{rounded} numbers within the tolerance"] if rounded else []
        notes += [f"{verdict.given} more given"] if count and verdict.given else []
        word = "DIFFERS" if differences else "matches" if count else "given"
        print(f"{word:8} {verdict.table}" + (f" ({', '.join(notes)})" if notes else ""))
        for file, difference in list(differences.items())[:_SHOWN_FILES]:
            print(f"{'':8} {file}: {difference}")
        tables, files = tables + bool(count), files + count
        differing, given = differing + bool(differences), given + (not count)
    print(
        f"{tables - differing} of {tables} recomputed tables match, in {files} files. "
        f"{given} more are given: they were taken from the archive, and not checked."
    )
    return shown
