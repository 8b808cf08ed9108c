"""The files in which facts are cached: a ZIP file for each batch, with an entry for each blob.

An outside tool's facts and the reasons of failures are JSON, which takes any text. Our own facts
are many times larger, and mostly numbers, so they are MessagePack, compressed with Zstandard.
"""

import json
import uuid
import zlib
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import pyarrow
from msgspec import msgpack

# What reading a damaged archive may raise.
DAMAGE = BadZipFile, zlib.error, OSError, EOFError, NotImplementedError

# The start of an entry that is not JSON. Its size follows, since the codec must be told it.
_BINARY, _SIZE_BYTES = b"\0", 4
_ZSTD = pyarrow.Codec("zstd", 1)


def as_json(facts: Any) -> bytes:
    """Return the entry for any facts, or for the reason that a file has none."""
    return json.dumps(facts, separators=(",", ":")).encode()


def as_binary(facts: Any) -> bytes:
    """Return a faster entry for facts whose keys are text, and whose text is valid Unicode."""
    if isinstance(facts, str):
        return as_json(facts)
    packed = msgpack.encode(facts)
    compressed: bytes = _ZSTD.compress(packed, asbytes=True)
    return _BINARY + len(packed).to_bytes(_SIZE_BYTES) + compressed


def decoded(entry: bytes) -> Any:
    """Return what an entry of either form holds, with lists for tuples."""
    if not entry.startswith(_BINARY):
        return json.loads(entry)
    start = len(_BINARY) + _SIZE_BYTES
    size = int.from_bytes(entry[len(_BINARY) : start])
    return msgpack.decode(_ZSTD.decompress(memoryview(entry)[start:], size))


def write(entries: Mapping[str, bytes], folder: Path) -> Path:
    """Write a new archive into a folder, where it appears only when it is whole."""
    unfinished = folder / f"{uuid.uuid4().hex}.part"
    try:
        with ZipFile(unfinished, "w", compresslevel=1) as archive:
            for key, entry in entries.items():
                archive.writestr(
                    key, entry, ZIP_STORED if entry.startswith(_BINARY) else ZIP_DEFLATED
                )
        return unfinished.rename(unfinished.with_suffix(".zip"))
    finally:
        unfinished.unlink(missing_ok=True)


def contents(archive: Path, wanted: Container[str]) -> dict[str, str | None]:
    """Return the wanted keys that an archive has, each with its `failure`.

    Their checksums are verified, and no facts are decoded.
    """
    with ZipFile(archive) as opened:
        return {key: failure(opened.read(key)) for key in opened.namelist() if key in wanted}


def failure(entry: bytes) -> str | None:
    """Return why a file could not be measured, if that is what its entry says."""
    return json.loads(entry) if entry.startswith(b'"') else None
