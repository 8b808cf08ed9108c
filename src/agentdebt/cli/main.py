"""The command line."""

import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.doctor import doctor
from agentdebt.cli.export import export
from agentdebt.cli.freeze import freeze
from agentdebt.cli.init import init
from agentdebt.cli.pairs import pairs
from agentdebt.cli.plan import plan
from agentdebt.cli.refresh import refresh
from agentdebt.cli.replicate import replicate
from agentdebt.cli.review import review, serve
from agentdebt.cli.status import status
from agentdebt.cli.upload import upload
from agentdebt.cli.workflow import snakemake_command
from agentdebt.config.load import load_study
from agentdebt.notices import exit_on_user_error

_FOR_SNAKEMAKE = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(version("agentdebt"))
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Measure what coding agents do to a codebase."""


@app.command(context_settings=_FOR_SNAKEMAKE)
def run(
    context: typer.Context, study: Annotated[Path, typer.Argument(help="A study file.")]
) -> None:
    """Run a study into ./results and ./resources. Further arguments go to Snakemake."""
    with exit_on_user_error():
        load_study(study)
    os.execv(sys.executable, snakemake_command(study, *context.args))


app.command()(init)
app.command()(doctor)
app.command()(plan)
app.command()(pairs)
app.command()(review)
app.command()(serve)
app.command()(freeze)
app.command()(status)
app.command()(export)
app.command()(refresh)
app.command()(upload)
app.command(context_settings=_FOR_SNAKEMAKE)(replicate)
