"""Finding out what would stop a run, before it spends anything."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.arguments import Overrides, read_study
from agentdebt.cli.checks.finding import Diagnosis, Health
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error


def doctor(
    study: Annotated[
        Path | None, typer.Argument(help="A study file. Without one, only the machine is checked.")
    ] = None,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds to wait for an answer.")] = 120,
    config: Overrides = None,
) -> None:
    """Check tools, sandbox and endpoints. One tiny request per model counts against the budget."""
    from agentdebt.cli.checks.machine import check_machine
    from agentdebt.cli.checks.study import check_study

    with exit_on_user_error():
        if config and not study:
            raise UserError("--config changes a study; name its file too")
        findings = check_study(read_study(study, config), timeout) if study else check_machine()
    failed = False
    for subject, verdict, words in _with_a_spinner(findings):
        print(f"{verdict:<8}{subject}: {' '.join(words.split())}", flush=True)
        failed |= verdict == Health.FAILED
    raise typer.Exit(int(failed))


def _with_a_spinner(findings: Iterator[Diagnosis]) -> Iterator[Diagnosis]:
    from rich.console import Console

    while True:
        with Console(stderr=True).status("Checking; a tool that is missing is installed first"):
            finding = next(findings, None)
        if not finding:
            return
        yield finding
