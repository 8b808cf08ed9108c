"""Stamps: short values that change whenever a file does, whatever its size and date say."""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from agentdebt.core.runtime.code_digest import code_digest, loaded_by

# Reading a larger file on every run would take too long: one of SQuaD's has hundreds of gigabytes.
_READ_UP_TO = 64 * 2**20


def value_hash(value: object) -> str:
    """Return the SHA-256 of a value's JSON.

    The ledger's keys, caches and frozen protocols store it, so it must never change.
    """
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def content_hash(file: Path) -> str:
    """Return the file's SHA-256, as `sha256sum` prints it."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def signature(status: os.stat_result) -> tuple[int, ...]:
    """Return what stays equal for as long as a file is untouched. No copy or `touch` fakes it."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_mode


def last_change(file: Path) -> str:
    """Return the size and times of the file's signature. A remount may change an inode's number."""
    return " ".join(map(str, signature(file.stat())[:3]))


def stamp(file: Path) -> str:
    """Return a hash of the file's content, or a very large file's last change."""
    try:
        if file.stat().st_size > _READ_UP_TO:
            return last_change(file)
        return content_hash(file)
    except OSError as error:  # The job that reads it tells the user.
        return type(error).__name__


def with_stamps(setting: object, except_in: Path | None = None) -> object:
    """Return the setting with a stamp beside each `Path` in it, save those in `except_in`.

    An import path such as `agentdebt.module:name` gets the digest of the code that it loads.
    """
    if isinstance(setting, Mapping):
        return {name: with_stamps(value, except_in) for name, value in setting.items()}
    if isinstance(setting, list | tuple):
        return [with_stamps(value, except_in) for value in setting]
    if isinstance(setting, Path) and not (except_in and setting.is_relative_to(except_in)):
        return setting, _first_stamp(setting)
    if isinstance(setting, str) and (modules := loaded_by(setting)):
        return setting, list(map(code_digest, modules))
    return setting


# A run keeps the stamp that it saw first, so that the next one notices an edit made meanwhile.
_first_stamp = cache(stamp)
