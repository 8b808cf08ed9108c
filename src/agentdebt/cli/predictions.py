"""The command `export`, which writes finished attempts as predictions for SWE-bench's harness."""

from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.arguments import Overrides, StudyFile, read_study
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error
from agentdebt.replay.authors import split_repetition
from agentdebt.study.schema import Study


def export(
    study: StudyFile,
    models: Annotated[list[str] | None, typer.Argument(help="Live models; all by default.")] = None,
    output: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("predictions"),
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite existing files.")] = False,
    config: Overrides = None,
) -> None:
    """Write finished attempts as SWE-bench predictions: a file per model and repetition."""
    with exit_on_user_error():
        loaded = read_study(study, config)
        files = {name: output / f"{name}.jsonl" for name in _chosen(loaded, models or [])}
        try:
            if not replace and (taken := [file for file in files.values() if file.exists()]):
                raise UserError(f"{taken[0]} exists, and is kept; add --replace, or use --output")
            from agentdebt.cli.views.predictions import write_predictions

            write_predictions(loaded, files)
        except OSError as error:
            raise UserError(f"{output}: {error.strerror}; name another with --output") from None


def _chosen(study: Study, asked: list[str]) -> list[str]:
    """Return the live models that were asked for. A name stands for all of its repetitions."""
    if not study.live:
        raise UserError("the study has no live model, and so no attempts to export")
    if unknown := [name for name in asked if name not in study.live]:
        raise UserError(f"`{unknown[0]}` is not among the live models: {', '.join(study.live)}")
    return [
        name for name in study.live if not asked or {name, split_repetition(name)[0]} & {*asked}
    ]
