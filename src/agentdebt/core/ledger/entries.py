"""A file of the ledger appears whole, never changes, and says which format it has."""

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
    """Hold a lock that covers `draft`. The file is on the disk when this ends."""
    with draft.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.rename(file)


def with_format(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, **entry}


def require_known_format(entry: dict[str, Any], file: Path) -> dict[str, Any]:
    if entry["format"] > FORMAT:
        raise UserError(f"{file} was written by a later agentdebt; upgrade this one")
    return entry


def write_entry(file: Path, content: bytes) -> None:
    with creating(file, file.with_name(".partial")) as stream:
        stream.write(gzip.compress(content))


def read_entry(file: Path, remedy: str) -> dict[str, Any]:
    try:
        return require_known_format(json.loads(gzip.decompress(file.read_bytes())), file)
    except (OSError, EOFError, ValueError, zlib.error):
        raise damaged(file, remedy) from None


def damaged(file: Path, remedy: str) -> UserError:
    return UserError(f"{file} is missing or damaged; restore it, or {remedy}")
