"""Noticing a full or noexec disk, which other programs may ignore or blame on their input."""

import errno
import math
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

BLOCK = 4096  # bytes, the least that a file is taken to occupy
_LEAST_ROOM = 5_000_000


def require_room(*folders: Path) -> None:
    """Raise the error of a full disk if one of the folders has next to no room left."""
    for folder in folders:
        if shutil.disk_usage(folder).free < _LEAST_ROOM:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def require_no_complaint(said: str, folder: Path, enough: float = math.inf) -> None:
    """Raise the error of a full disk if a program speaks of one. It may have cleared up since.

    If the folder has room for `enough` bytes, the words are taken for the program's own.
    """
    for number in (errno.EDQUOT, errno.ENOSPC):
        if os.strerror(number) in said and not _has_room(folder, enough):
            raise OSError(number, os.strerror(number), str(folder))


def _has_room(folder: Path, size: float) -> bool:
    if shutil.disk_usage(folder).free < size:
        return False
    try:  # Only a trial shows a quota.
        with tempfile.TemporaryFile(dir=folder) as file:
            os.posix_fallocate(file.fileno(), 0, int(size))
    except OSError:
        return False
    return True


def is_noexec(path: Path) -> bool:
    """Return whether the path lies on a file system from which no program may be run."""
    return bool(os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0))


def remove(*paths: Path) -> None:
    """Delete files and folders that another program made, however deep or locked they are."""
    for path in paths:
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except (OSError, RecursionError):
            subprocess.run(["chmod", "-R", "u+rwX", "--", path], capture_output=True)
            subprocess.run(["rm", "-rf", "--", path], capture_output=True, check=True)
