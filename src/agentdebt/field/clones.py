"""The git history of each of the study's repositories, from a local clone or an address."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from agentdebt.core.config.section import is_address
from agentdebt.core.git.clone import create_store, download, is_empty
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.cache import CACHE, damaged
from agentdebt.core.runtime.user_messages import UserError

CLONES = CACHE / "field/clones"

# GitHub asks for a password to a deleted repository, as to a private one.
_GONE = re.compile(
    r"(?i)not found|could not read Username|does not appear to be a git repository"
    r"|returned error: 4(?:04|10|51)|is disabled|has been disabled|DMCA"
)


class ObservedHistory(NamedTuple):
    """A repository's history, with the time up to which it is known to be complete."""

    store: Store
    seen: datetime | None  # when the workflow cloned it


def ensure_clone(address: str, edition: str) -> Path | None:
    """Return a repository's cached clone, made if need be; None if the repository is gone.

    Any other failure stops the run, or a broken network would pass for deleted repositories.
    """
    digest = hashlib.sha256(address.encode()).hexdigest()[:16]
    clone = CLONES / f"{digest}-{edition}.git"
    finished = clone.with_suffix(".time")
    CLONES.mkdir(parents=True, exist_ok=True)
    with FileLock(clone.with_suffix(".lock")):
        if not finished.exists():  # This file without a clone means that the repository is gone.
            shutil.rmtree(clone, ignore_errors=True)
            began = datetime.now(UTC).isoformat(timespec="seconds")
            try:
                download(address, clone)
            except UserError as error:
                if not _GONE.search(str(error)):
                    raise
            clone.with_suffix(".part").write_text(began)
            clone.with_suffix(".part").rename(finished)
    return clone if clone.exists() else None


def _cloned_at(clone: Path) -> datetime:
    note = clone.with_suffix(".time")
    if not (text := note.read_text()).endswith("+00:00"):
        raise damaged(note)
    return datetime.fromisoformat(text)


@contextmanager
def open_history(place: str, edition: str, branch: str | None) -> Iterator[ObservedHistory | None]:
    """Open a repository's history at the branch. Yield None if it is gone or empty."""
    clone = ensure_clone(place, edition) if is_address(place) else Path(place)
    if not clone or is_empty(clone):
        yield None
        return
    # A copy on this machine may be of any age.
    is_live = is_address(place) and not place.startswith("file:")
    seen = _cloned_at(clone) if is_live else None
    with tempfile.TemporaryDirectory() as own, create_store(clone, Path(own)) as store:
        # A working clone may have any branch checked out, so the remote's comes first.
        local = f"refs/heads/{branch}" if branch else "HEAD"
        names = f"refs/remotes/origin/{branch or 'HEAD'}", local
        if not (tip := next(filter(None, map(store.commit, names)), None)):
            raise UserError(f"a repository has no branch `{branch}`; correct it in the study file")
        store.git("update-ref", "--no-deref", "HEAD", tip.id)
        yield ObservedHistory(store, seen)
