"""The command `doctor`, which finds what would stop a run before anything is spent."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.arguments import Overrides, read_study
from agentdebt.cli.checks.diagnosis import Diagnosis, Health
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error


def doctor(
    study: Annotated[
        Path | None, typer.Argument(help="A study file. Without one, only the machine is checked.")
    ] = None,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds to wait for an answer.")] = 120,
    config: Overrides = None,
) -> None:
    """Check the tools, the sandbox and the models' endpoints.

    Each model is sent a tiny request, which counts against the budget.
    """
    from agentdebt.cli.checks.machine import check_machine
    from agentdebt.cli.checks.study import check_study

    with exit_on_user_error():
        if config and not study:
            raise UserError("--config changes a study; name its file too")
        diagnoses = check_study(read_study(study, config), timeout) if study else check_machine()
    failed = False
    for subject, health, message in _with_a_spinner(diagnoses):
        print(f"{health:<8}{subject}: {' '.join(message.split())}", flush=True)
        failed |= health == Health.FAILED
    raise typer.Exit(int(failed))


def _with_a_spinner(diagnoses: Iterator[Diagnosis]) -> Iterator[Diagnosis]:
    from rich.console import Console

    while True:
        with Console(stderr=True).status("Checking; a tool that is missing is installed first"):
            diagnosis = next(diagnoses, None)
        if not diagnosis:
            return
        yield diagnosis
