"""Finished attempts: one file each, which appears whole and never changes."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from filelock import FileLock

from agentdebt.core.ledger.entries import creating, damaged, require_known_format, with_format

SUMMARY = "attempt.json"
PATCH = "patch.diff"
TRANSCRIPT = "transcript.jsonl"
OUTPUT = "output.log"
_ABOUT = "about.json"  # of an unfinished attempt
# In the summary of an attempt that started from its model's own tree: the task's base tree.
CHAINED_FROM = "chained_from"

_PIECE = 1 << 20


class AttemptLedger:
    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger

    def __contains__(self, key: str) -> bool:
        return self.file(key).exists()

    def __iter__(self) -> Iterator[str]:
        return (file.stem for file in self._ledger.glob("attempts/*/[0-9a-f]*.zip"))

    def file(self, key: str) -> Path:
        return self._ledger / "attempts" / key[:2] / f"{key}.zip"

    def unfinished(self, key: str) -> Path:
        """Return the folder in which an attempt's files lie until it has a result."""
        return self._ledger / "unfinished" / key

    def summary(self, key: str) -> dict[str, Any]:
        return require_known_format(json.loads(self.read(key, SUMMARY)), self.file(key))

    def paid_for(self) -> Iterator[dict[str, Any]]:
        """Yield the `model` and `terms` of each attempt that is finished, or has had a reply."""
        yield from map(self.summary, self)
        for file in self._ledger.glob(f"unfinished/*/{_ABOUT}"):
            with suppress(OSError, ValueError):  # It is just beginning, or has just finished.
                if file.with_name(TRANSCRIPT).stat().st_size:
                    yield json.loads(file.read_bytes())

    def read(self, key: str, name: str, most: int | None = None) -> bytes:
        """Return one of an attempt's files. With `most`, it may stop soon after that many bytes."""
        pieces = self._pieces(key, name)
        return b"".join(pieces if most is None else islice(pieces, most // _PIECE + 1))

    def copy_out(self, key: str, folder: Path, names: Mapping[str, str]) -> None:
        """Copy an attempt's files to a folder, with today's `names` of project, issue and model."""
        for name in (PATCH, TRANSCRIPT, OUTPUT):
            with (folder / name).open("wb") as copy:
                copy.writelines(self._pieces(key, name))
        (folder / SUMMARY).write_text(json.dumps(self.summary(key) | dict(names), indent=2))

    @contextmanager
    def claim(self, key: str) -> Iterator[Path]:
        """Lock an attempt, and yield the folder of its unfinished files.

        The lock is needed since two runs may share a ledger.
        """
        folder = self.unfinished(key)
        lock = folder.with_suffix(".lock")
        with FileLock(lock):
            folder.mkdir(exist_ok=True)
            yield folder
            if key in self:  # From then on, nothing needs the lock.
                shutil.rmtree(folder, ignore_errors=True)
                lock.unlink(missing_ok=True)

    def begin(self, key: str, about: Mapping[str, Any]) -> None:
        """Record which attempt the unfinished files belong to. The caller must hold `claim`."""
        (self.unfinished(key) / _ABOUT).write_text(json.dumps(about))

    def add(self, key: str, summary: Mapping[str, Any], patch: Iterable[bytes]) -> None:
        """Store a finished attempt.

        The caller must hold `claim`, whose folder has the transcript and the agent's output.
        """
        folder = self.unfinished(key)
        with (
            creating(self.file(key), folder / "entry.zip") as stream,
            ZipFile(stream, "w", ZIP_DEFLATED) as entry,
        ):
            entry.writestr(SUMMARY, json.dumps(with_format({"key": key, **summary})))
            with entry.open(PATCH, "w", force_zip64=True) as member:
                member.writelines(patch)
            entry.write(folder / TRANSCRIPT, TRANSCRIPT)
            entry.write(folder / OUTPUT, OUTPUT)

    def _pieces(self, key: str, name: str) -> Iterator[bytes]:
        try:
            with ZipFile(self.file(key)) as entry, entry.open(name) as stream:
                yield from iter(partial(stream.read, _PIECE), b"")
        except Exception:  # What a damaged zip raises depends on which byte it is.
            remedy = "move it away and delete results/ to pay for that attempt again"
            raise damaged(self.file(key), remedy) from None
