"""What several commands take: a study file, and changes to it for one call."""

from pathlib import Path
from typing import Annotated

import typer

from agentdebt.config.load import load_study
from agentdebt.config.schema import Study
from agentdebt.notices import UserError

StudyFile = Annotated[Path, typer.Argument(help="A study file.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--config", metavar="KEY=VALUE", help="As for `run`; repeat it for each key."),
]


def read_study(file: Path, config: list[str] | None) -> Study:
    if not config:
        return load_study(file)
    from snakemake.cli import parse_config  # Its own, so that a value means what it does in a run.

    try:
        overrides = parse_config(config)
    except ValueError:
        raise UserError("--config: write KEY=VALUE, such as `--config repetitions=3`") from None
    overrides.pop("pay", None)  # for a run, and no key of the study
    return load_study(file, overrides)
