"""The ledger's notes on which agent is which, where their attempts' terms would be the same."""

import json
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from agentdebt.core.ledger.entries import read_entry, with_format, write_entry
from agentdebt.core.runtime.stamps import value_hash


class AgentTraits(NamedTuple):
    """What identifies an agent besides its terms. All but the name are hashes."""

    name: str
    endpoint: str | None  # None if the workflow serves it
    files: str
    server: str | None
    weights: str | None  # None unless the server's command names some that are there
    settings: str | None  # likewise its scripts, templates and variables


class AgentNote(NamedTuple):
    """The number that an agent with certain traits was given."""

    number: int  # of the agent, from 1
    answer: str | None = None  # the user's, if there was a question


class AgentNotes:
    """The notes on the agents of one kind: one for each set of traits that has been met."""

    def __init__(self, ledger: Path, kind: str) -> None:
        self._folder = ledger / "agents" / kind

    def notes(self) -> dict[AgentTraits, AgentNote]:
        files = sorted(self._folder.glob("*.json.gz"))
        entries = (read_entry(file, "move it away") for file in files)
        return {AgentTraits(**e["guise"]): AgentNote(e["number"], e["answer"]) for e in entries}

    def claim(self) -> FileLock:
        """Return the lock on the notes, since two runs may share a ledger."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / ".lock")

    def add(self, traits: AgentTraits, note: AgentNote) -> None:
        """Store a note, while holding the claim. Only a user's answer may replace a note."""
        entry = with_format({"guise": traits._asdict(), **note._asdict()})
        write_entry(
            self._folder / f"{value_hash(entry['guise'])}.json.gz", json.dumps(entry).encode()
        )
