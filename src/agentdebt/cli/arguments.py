"""The arguments that several commands take: a study file, and overrides of its keys."""

from pathlib import Path
from typing import Annotated, Any

import typer

from agentdebt.core.ledger.spending import Spending
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.study.load import load_study
from agentdebt.study.schema import Study

StudyFile = Annotated[Path, typer.Argument(help="A study file.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="Override a key. May be repeated."),
]


def read_study(file: Path, config: list[str] | None) -> Study:
    """Load a study with its overrides, and refuse a folder in which it would pay again."""
    study = load_study(file, _overrides(config) if config else {})
    pays = study.live or any(section.asked for section in (study.field, study.review) if section)
    if pays and "ledger" not in study.model_fields_set:
        _refuse_a_second_ledger(study.ledger, file)
    return study


def _overrides(config: list[str]) -> dict[str, Any]:
    from agentdebt.cli.snakemake_internals import parse_config  # Snakemake is slow to import.

    try:
        overrides = parse_config(config)
    except ValueError:
        raise UserError("--config: write KEY=VALUE, such as `--config repetitions=3`") from None
    overrides.pop("pay", None)  # an option of a run, and not a key of the study
    return overrides


def _refuse_a_second_ledger(ledger: Path, file: Path) -> None:
    """Stop if the paid ledger lies beside the study file, and the current folder's is empty.

    The default ledger is in the current folder, so a run in the wrong one would pay for everything
    again.
    """
    beside = file.parent / ledger
    if Spending(beside).total().requests and not Spending(ledger).total().requests:
        raise UserError(
            f"{beside} holds what was paid for, and a run in this folder would pay again; go to "
            f"{file.parent}, or set `ledger` in {file.name}"
        )
