"""Any other agent, through its command line."""

from pathlib import Path
from typing import Any

from agentdebt.agents.live.sandbox import Launch, Sandbox
from agentdebt.agents.live.snapshot import Snapshot
from agentdebt.config.models import CommandModel
from agentdebt.llm.reply import Json, Reply

# A shell's statuses for a program that cannot be run, is not found, or was killed by a signal.
_NOT_ITS_OWN = range(126, 160)


class Command:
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
            "OPENAI_BASE_URL": sandbox.address,
            "OPENAI_API_BASE": sandbox.address,
            "OPENAI_API_KEY": sandbox.password,
            "PROMPT_FILE": sandbox.give("prompt.txt", snapshot.prompt),
            "SYSTEM_PROMPT_FILE": sandbox.give("system.txt", snapshot.system_prompt),
        }
        return Launch(["/bin/sh", "-c", self._model.command], environment, list(mounts.values()))

    def mend(self, request: Json) -> Json:
        return request

    def ended_well(self, status: int, last: Reply | None, output: Path) -> bool | None:
        if status < 0 or status in _NOT_ITS_OWN or (status and last is None):
            return None
        return status == 0
