"""Starting Snakemake on a study."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import typer
import yaml

from agentdebt.cli.folders import require_writable_folder
from agentdebt.core.runtime import run_lock
from agentdebt.core.runtime.bundled import WORKFLOW

# With these, this machine's cores would also limit the threads of jobs on other machines.
_ELSEWHERE = "--profile", "--executor"


def snakemake_command(study: Path, *more: str) -> list[str]:
    """Return the command that runs Snakemake on the study, with these further arguments."""
    # Snakemake keeps the last value of an option, so the user's own --cores wins.
    arguments = ["--configfile", str(study)]
    given = {word.partition("=")[0] for word in more}
    if given.isdisjoint(_ELSEWHERE):
        arguments += ["--cores", "all"]
    arguments += ["--snakefile", str(WORKFLOW / "Snakefile")]
    if not os.environ.get("AGENTDEBT_FULL_LOG"):
        arguments += ["--logger", "agentdebt"]
        arguments += [] if "--workflow-profile" in given else _default_options()
    return [sys.executable, "-m", "snakemake", *arguments, *more]


def _default_options() -> list[str]:
    """Return the default profile as options, since Snakemake announces a profile it reads."""
    default = Path("profiles/default")
    if default.exists() and not default.samefile(WORKFLOW / default):
        return []  # The user's own takes its place.
    profile = yaml.safe_load((WORKFLOW / default / "config.yaml").read_bytes())
    options = (f"--{key}" if own is True else f"--{key}={own}" for key, own in profile.items())
    return ["--workflow-profile=none", *options]


def call(command: Sequence[str], folder: Path | None = None, **variables: str) -> int:
    """Run the command and return its exit status.

    After Ctrl-C it goes on waiting, whereas `subprocess.run` would kill Snakemake as it cleans up.
    """
    environment = os.environ | variables
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=sys.stderr) as snakemake:
        try:
            return snakemake.wait()
        finally:
            snakemake.wait()


def build(study: Path, targets: Sequence[str | Path], config: list[str] | None) -> None:
    """Make what a command needs. It may only be trying a variant, so no other result is removed."""
    require_writable_folder()
    overrides = ["--config", *config] if config else []
    command = snakemake_command(study, *map(str, targets), *overrides)
    if status := call(command, AGENTDEBT_KEEP_OBSOLETE="1"):
        raise typer.Exit(status)  # Snakemake has said why.


def is_current(folder: Path, target: str) -> bool:
    """Return whether the target is up to date, by the settings of the folder's last run."""
    if not (last := run_lock.last_run(folder)):
        return False
    overrides = ["--config", *last.config] if last.config else []
    command = snakemake_command(Path(last.study), target, "--dry-run", *overrides)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    return done.returncode == 0 and "Nothing to be done" in done.stdout + done.stderr
