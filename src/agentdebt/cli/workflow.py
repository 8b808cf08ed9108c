"""Starting Snakemake on a study."""

import sys
from pathlib import Path

from agentdebt.config.bundled import WORKFLOW


def snakemake_command(study: Path, *more: str) -> list[str]:
    # Snakemake keeps the last value of an option, so the user's own --cores wins.
    arguments = ["--configfile", str(study), "--cores", "all", "--quiet", "reason"]
    # Any job is safe to rerun. The default scheduler starts a solver whenever a core is free.
    arguments += ["--rerun-incomplete", "--scheduler", "greedy"]
    arguments += ["--snakefile", str(WORKFLOW / "Snakefile")]
    return [sys.executable, "-m", "snakemake", *arguments, *more]
