"""Writing and reading the ledger's files.

Each appears whole, never changes, and states its format.
"""

import gzip
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from agentdebt.core.runtime.user_messages import UserError

FORMAT = 1


@contextmanager
def creating(file: Path, draft: Path) -> Iterator[BinaryIO]:
    """Yield a stream to `draft`, then sync that to the disk and rename it to `file`.

    The caller must hold a lock that covers `draft`.
    """
    with draft.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.rename(file)


def with_format(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, **entry}


def require_known_format(entry: dict[str, Any], file: Path) -> dict[str, Any]:
    """Return the entry, or raise `UserError` if a later version wrote it."""
    if entry["format"] > FORMAT:
        raise UserError(f"{file} was written by a later agentdebt; upgrade this one")
    return entry


def write_entry(file: Path, content: bytes) -> None:
    with creating(file, file.with_name(".partial")) as stream:
        stream.write(gzip.compress(content))


def read_entry(file: Path, remedy: str) -> dict[str, Any]:
    """Read a gzipped JSON entry. `remedy` tells the user what to do if it is damaged."""
    try:
        return require_known_format(json.loads(gzip.decompress(file.read_bytes())), file)
    except (OSError, EOFError, ValueError, zlib.error):
        raise damaged(file, remedy) from None


def damaged(file: Path, remedy: str) -> UserError:
    """Return the error for an entry that cannot be read."""
    return UserError(f"{file} is missing or damaged; restore it, or {remedy}")
