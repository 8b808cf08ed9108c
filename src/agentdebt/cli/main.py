"""The command line."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from agentdebt.cli.debt import debt
from agentdebt.cli.doctor import doctor
from agentdebt.cli.export import export
from agentdebt.cli.folders import avoid_read_only_home
from agentdebt.cli.freeze import freeze
from agentdebt.cli.identify import identify
from agentdebt.cli.init import init
from agentdebt.cli.options import Command, Commands
from agentdebt.cli.pairs import pairs
from agentdebt.cli.plan import plan
from agentdebt.cli.refresh import refresh
from agentdebt.cli.replicate import replicate
from agentdebt.cli.review import review, serve
from agentdebt.cli.run import run
from agentdebt.cli.status import status
from agentdebt.cli.upload import upload

_FOR_SNAKEMAKE = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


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
    avoid_read_only_home()


_GROUPS: dict[str, list[Callable[..., None]]] = {
    "A study, in this order": [init, doctor, plan, freeze, run, status],
    "After a run": [identify, export, refresh, upload, replicate],
    "One change": [debt, pairs, review, serve],
}
for group, commands in _GROUPS.items():
    for command in commands:
        passed_on = _FOR_SNAKEMAKE if command in (run, replicate) else None
        app.command(cls=Command, rich_help_panel=group, context_settings=passed_on)(command)
