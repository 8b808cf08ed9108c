"""Models' answers to single requests: one file each, which appears whole and never changes."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import AsyncFileLock

from agentdebt.core.ledger.entries import read_entry, with_format, write_entry
from agentdebt.core.runtime.stamps import value_hash


class Answers:
    """The stored answers about one subject, whichever settings they were asked with."""

    def __init__(self, ledger: Path, subject: Mapping[str, Any]) -> None:
        key = value_hash(subject)
        self._folder, self._subject = ledger / "answers" / key[:2] / key, subject

    def __iter__(self) -> Iterator[dict[str, Any]]:
        remedy = "move it away to pay for that answer again"
        return (read_entry(file, remedy) for file in sorted(self._folder.glob("*.json.gz")))

    def claim(self) -> AsyncFileLock:
        """Return the lock on this subject, since two runs may share a ledger."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return AsyncFileLock(self._folder / ".lock")

    def add(self, entry: Mapping[str, Any]) -> None:
        """Store an answer. The caller must hold `claim`."""
        whole = with_format({"subject": self._subject, **entry})
        write_entry(self._folder / f"{value_hash(whole)}.json.gz", json.dumps(whole).encode())
