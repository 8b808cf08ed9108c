"""A path to this Python that a shell reads as one word."""

import hashlib
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from agentdebt.core.runtime.user_messages import UserError


def plain_python() -> str:
    """Return this Python's path, through a link if it has a space or the like.

    Snakemake writes that path into each job's command line without quoting it.
    """
    if _is_plain(sys.executable):
        return sys.executable
    name = hashlib.sha256(sys.prefix.encode(errors="surrogateescape")).hexdigest()[:16]
    link = platformdirs.user_cache_path("agentdebt") / "pythons" / name
    if not _is_plain(str(link)):
        raise UserError(
            f"Snakemake cannot start jobs with the Python in {sys.prefix}, because of a space or "
            "the like in that path; install agentdebt elsewhere, or set XDG_CACHE_HOME to a folder "
            "that has none"
        )
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(sys.prefix)
    return str(link / Path(sys.executable).relative_to(sys.prefix))


def _is_plain(path: str) -> bool:
    """Whether a shell reads the path as one word. A letter outside ASCII does no harm."""
    word = path.encode("ascii", errors="ignore").decode()
    return shlex.quote(word) == word
