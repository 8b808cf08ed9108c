"""Checks of the folders that a command has to write to."""

import os
import tempfile
from pathlib import Path

import platformdirs

from agentdebt.core.runtime.cache import CACHE
from agentdebt.core.runtime.user_messages import UserError


def avoid_read_only_home() -> None:
    """Move the caches of Snakemake, the tools and Matplotlib, if the home cannot be written to."""
    if _refusal(platformdirs.user_cache_path("snakemake")):
        os.environ["XDG_CACHE_HOME"] = str(own := CACHE.absolute() / "home")
        os.environ.setdefault("MPLCONFIGDIR", str(own / "matplotlib"))


def require_writable_folder() -> None:
    """Stop if the current folder, where a run keeps its results, cannot be written to."""
    if reason := _refusal(Path()):
        raise UserError(
            f"{Path.cwd()} cannot be written to ({reason}), and a run keeps its results in the "
            "current folder; go to another, and name the study file from there"
        )


def _refusal(folder: Path) -> str | None:
    """Return why a folder cannot be written to. It tries, since permissions do not tell all."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return error.strerror
    return None
