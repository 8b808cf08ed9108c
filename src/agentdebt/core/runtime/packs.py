"""Many small entries kept in few files, since a cluster's quota counts files and folders.

A pack is a file named by the first digits of its keys. It starts with a table of 256 lines, each
with a key and the place of its entry, and the entries follow. When `a.pack` is full, further keys
go to `a0.pack` to `af.pack`, and so on. So a lookup reads at most six tables, and 17 million
entries take about 70,000 files.

An entry is on the disk before its line is written, so a killed job leaves no half of one. Every
access holds a lock on the pack, which also makes NFS show what other machines have written.
"""

import fcntl
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from agentdebt.core.runtime.cache import damaged

_ENTRIES, _LINE = 256, 128
_TABLE = _ENTRIES * _LINE
_DIGITS = range(1, 7)


class Entry(NamedTuple):
    content: bytes
    pack: Path


class Packs:
    """Entries that never change, each under a key that is a hash in hexadecimal digits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def find(self, key: str) -> Entry | None:
        """Return the key's entry, if there is one. Raise a `UserError` if its pack is damaged."""
        for pack in self._packs(key):  # All of them, since a damaged one may have been deleted.
            if (stored := _read(pack, key)) is not None:
                try:
                    return Entry(zlib.decompress(stored), pack)
                except zlib.error:  # It has a checksum.
                    raise damaged(pack) from None
        return None

    def add(self, key: str, content: bytes) -> None:
        """Keep the content, unless the key already has one."""
        entry = zlib.compress(content, 3)
        for pack in self._packs(key):
            with self._open(pack) as stream:
                fcntl.flock(stream, fcntl.LOCK_EX)
                places = _table(stream, pack)
                if key in places:
                    return
                if len(places) < _ENTRIES:
                    # This may be before the file's end, where a killed job left part of an entry.
                    start = max(map(sum, places.values()), default=_TABLE)
                    _write(stream, start, entry)
                    line = f"{key} {start} {len(entry)}".ljust(_LINE - 1) + "\n"
                    _write(stream, len(places) * _LINE, line.encode())
                    return
        raise ValueError(f"{key} is no hash, since all of its packs are full")

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Keep other processes from making the same entry. Each key locks one byte of one file."""
        with self._open(self._folder / ".lock") as stream:
            fcntl.lockf(stream, fcntl.LOCK_EX, 1, int(key[:12], 16))
            yield

    def _packs(self, key: str) -> list[Path]:
        return [self._folder / f"{key[:digits]}.pack" for digits in _DIGITS]

    def _open(self, file: Path) -> BinaryIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        return os.fdopen(os.open(file, os.O_RDWR | os.O_CREAT, 0o666), "r+b")


def packs_for(entries: float) -> int:
    """Return about how many files so many entries take, if their keys are spread evenly."""
    packs = 0
    for digits in _DIGITS:
        packs += min(16**digits, max(0, round(entries) - packs * _ENTRIES))
    return packs


def _read(pack: Path, key: str) -> bytes | None:
    with suppress(FileNotFoundError), pack.open("rb") as stream:
        fcntl.flock(stream, fcntl.LOCK_SH)
        if place := _table(stream, pack).get(key):
            start, length = place
            if start + length > os.fstat(stream.fileno()).st_size:
                raise damaged(pack)
            stream.seek(start)
            return stream.read(length)
    return None


def _table(stream: BinaryIO, pack: Path) -> dict[str, tuple[int, int]]:
    """Return the start and the length of each entry, by its key."""
    text = stream.read(_TABLE).rstrip(b"\0")
    places, end = {}, _TABLE
    for at in range(0, len(text), _LINE):
        try:
            key, start, length = text[at : at + _LINE].decode().split()
            places[key] = int(start), int(length)
        except ValueError:
            raise damaged(pack) from None
        if places[key][0] != end or len(text) < at + _LINE:
            raise damaged(pack)
        end += int(length)
    return places


def _write(stream: BinaryIO, start: int, content: bytes) -> None:
    stream.seek(start)
    stream.write(content)
    stream.flush()
    os.fsync(stream.fileno())
