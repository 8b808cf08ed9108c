"""Running a study."""

import os
import sys
from collections.abc import Sequence

import typer

from agentdebt.cli.arguments import StudyFile, read_study
from agentdebt.cli.folders import require_writable_folder
from agentdebt.cli.workflow import snakemake_command
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error


def run(context: typer.Context, study: StudyFile) -> None:
    """Run a study into ./results and ./resources.

    Further arguments go to Snakemake: a target such as `package`, --cores 4,
    --dry-run, --keep-going, --config alpha=0.01, --profile slurm.
    """
    with exit_on_user_error():
        if str(study).startswith("-"):
            raise UserError(f"name the study file first: agentdebt run STUDY.yaml {study} ...")
        settings, others = split_settings(context.args)
        read_study(study, settings)
        require_writable_folder()
    # As one option, since Snakemake would keep only the last of several.
    overrides = ["--config", *settings] if settings else []
    os.execv(sys.executable, snakemake_command(study, *others, *overrides))


def split_settings(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Separate each KEY=VALUE that follows a `--config` from the other arguments."""
    settings: list[str] = []
    targets: list[str] = []
    others: list[str] = []
    is_setting = False
    for word in arguments:
        option, _, value = word.partition("=")
        if option in ("--config", "-C"):
            is_setting = True
            settings += [value] if value else []
        elif is_setting and not word.startswith("-"):
            (settings if "=" in word else targets).append(word)
        else:
            is_setting = False
            others.append(word)
    return settings, targets + others
