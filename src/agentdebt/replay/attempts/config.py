"""The keys that name a patch author: a recorded model, or a live one with its agent."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
)

from agentdebt.core.config.section import Section, StudyPath, Variable, refuse_unknown_keys
from agentdebt.core.llm.config import AnyModel, LiveModel


class RecordedModel(AnyModel):
    agent: Literal["recorded"]
    """Its attempts were made elsewhere."""
    predictions: StudyPath
    """[Its patches](study-file.md#predictions)."""


class OpenCodeModel(LiveModel):
    agent: Literal["opencode"]
    """[OpenCode](agents.md#opencode) makes its attempts."""


class CommandModel(LiveModel):
    agent: Literal["command"]
    """[Your own agent](agents.md#any-other-agent) makes its attempts."""
    command: str = Field(min_length=1)
    """`sh` runs it in the snapshot, with the prompt on its standard input."""
    version: str | None = None
    """Another value makes it [another agent](ledger.md#which-agent-is-which), with no question."""
    failure_statuses: list[Annotated[int, Field(ge=1, le=255)]] = []
    """Exit statuses which mean that the agent gave up. Any other but 0 stops the run."""
    # By name, so that the command, which is part of the ledger's key, holds no path.
    mounts: dict[Variable, StudyPath] = {}
    """Files and folders that the agent may read, each by the variable that holds its path."""

    @field_validator("mounts")
    @classmethod
    def _leave_the_sandbox_its_own(cls, mounts: dict[str, Path]) -> dict[str, Path]:
        for name in mounts:
            if re.fullmatch(r"HOME|PATH|PWD|TMPDIR|LANG|MODEL|OPENAI_.*|.*PROMPT_FILE", name):
                raise ValueError(f"the sandbox sets ${name} itself; choose another name")
        return mounts


_AGENTS: dict[str, type[Section]] = {
    "opencode": OpenCodeModel,
    "command": CommandModel,
    "recorded": RecordedModel,
}


def _kind_of_agent(given: Any, info: ValidationInfo) -> Any:
    """Choose by `agent`, so that a mistake is reported for the one kind that was meant."""
    keys = given if isinstance(given, dict) else {}
    agent = str(keys.get("agent")).lower()
    if kind := _AGENTS.get(agent):
        return kind.model_validate(keys | {"agent": agent}, context=info.context)
    refuse_unknown_keys(given, *_AGENTS.values())
    raise ValueError(f"give `agent`, as one of {', '.join(_AGENTS)}")


Model = Annotated[RecordedModel | OpenCodeModel | CommandModel, BeforeValidator(_kind_of_agent)]
