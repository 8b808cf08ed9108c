"""What an attempt needs of an agent."""

from pathlib import Path
from typing import Any, Protocol

from agentdebt.core.llm.reply import Json, Reply
from agentdebt.core.sandbox.sandbox import Launch, Sandbox
from agentdebt.replay.attempts.snapshot import Snapshot


class Agent(Protocol):
    @property
    def terms(self) -> dict[str, Any]:
        """Its part of the ledger's key: `agent_version`, `command` and `tools`."""
        ...

    def prepare(self, sandbox: Sandbox, snapshot: Snapshot) -> Launch:
        """Install it, and fill its home. It gets the prompt on its standard input."""
        ...

    def mend(self, request: Json) -> Json:
        """Take out of a request what would differ between models or days."""
        ...

    def ended_well(self, status: int, last: Reply | None, output: Path) -> bool | None:
        """None if the fault may be ours, which must never be scored."""
        ...
