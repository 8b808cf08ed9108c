"""The agent `command`: a user's own program, started by its command line."""

from pathlib import Path
from typing import Any

from agentdebt.core.llm.reply import Json, Reply
from agentdebt.core.sandbox.sandbox import Launch, Sandbox
from agentdebt.replay.attempts.agent import SHELL_STATUS
from agentdebt.replay.attempts.config import CommandModel
from agentdebt.replay.attempts.snapshot import Snapshot

# The higher ones are a shell's, for a program that is not found, or was killed by a signal.
_OWN_STATUSES = range(1, SHELL_STATUS)


class Command:
    """Runs the user's command in `sh`, with the model and the prompts named in variables."""

    def __init__(self, model: CommandModel) -> None:
        self._model = model

    @property
    def terms(self) -> dict[str, Any]:
        return {"agent_version": self._model.version, "command": self._model.command, "tools": None}

    def prepare(self, sandbox: Sandbox, snapshot: Snapshot) -> Launch:
        mounts = self._model.mounts
        # Only as variables: nothing is pasted into the command.
        environment = {name: str(path) for name, path in mounts.items()} | {
            "MODEL": self._model.model,
            **self._gateway(sandbox),
            "PROMPT_FILE": sandbox.give("prompt.txt", snapshot.prompt),
            "SYSTEM_PROMPT_FILE": sandbox.give("system.txt", snapshot.system_prompt),
        }
        return Launch(["/bin/sh", "-c", self._model.command], environment, list(mounts.values()))

    def normalize(self, request: Json) -> Json:
        return request

    def ended_well(self, status: int, last: Reply | None, output: Path) -> bool | None:
        if status == 0:
            return True
        # Any other status may be a missing library as well as an agent that gives up.
        cut_short = last and (last.overflow or last.finish_reason in ("length", "content_filter"))
        own = status in self._model.failure_statuses or (cut_short and status in _OWN_STATUSES)
        return False if own else None

    def _gateway(self, sandbox: Sandbox) -> dict[str, str]:
        """Return the variables by which the usual clients of the model's API find their server."""
        maker, address = "OPENAI", sandbox.address
        if self._model.api == "messages":  # Anthropic's clients add the version themselves.
            maker, address = "ANTHROPIC", address.removesuffix("/v1")
        names = f"{maker}_BASE_URL", f"{maker}_API_BASE"
        return dict.fromkeys(names, address) | {f"{maker}_API_KEY": sandbox.password}
