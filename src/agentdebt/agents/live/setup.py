"""A study's live models, and the terms by which the ledger knows an attempt."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from agentdebt.agents.live.agent import Agent
from agentdebt.agents.live.command import Command
from agentdebt.agents.live.opencode import OpenCode
from agentdebt.agents.live.snapshot import Snapshot
from agentdebt.config.models import Attempts, Budget, CommandModel, OpenCodeModel, split_repetition
from agentdebt.ledger.spending import Spending
from agentdebt.llm.meter import Meter


class Setup(BaseModel):
    """All that an attempt needs of the study file, which may be large, or edited meanwhile."""

    live: dict[str, OpenCodeModel | CommandModel]
    attempts: Attempts
    budget: Budget
    ledger: Path

    @classmethod
    def of(cls, study: BaseModel) -> Self:
        return cls.model_validate(study, from_attributes=True)

    def agent(self, name: str) -> Agent:
        model = self.live[name]
        return Command(model) if isinstance(model, CommandModel) else OpenCode(self.attempts)

    def meter(self, name: str) -> Meter:
        return Meter(Spending(self.ledger), self.budget, self.live[name].prices)

    def terms(self, name: str, snapshot: Snapshot) -> dict[str, Any]:
        """What the key hashes. A change to this list makes users pay for every attempt again."""
        model, rules = self.live[name], self.attempts
        return self.agent(name).terms | {
            "version": 1,
            "base_tree": snapshot.tree,
            "withheld": snapshot.withheld,
            "system_prompt": snapshot.system_prompt,
            "prompt": snapshot.prompt,
            "agent": model.agent,
            "model": model.model,
            "temperature": rules.sampling.temperature,
            "top_p": rules.sampling.top_p,
            **{f"limits.{name}": limit for name, limit in rules.limits.model_dump().items()},
            "sealed": rules.sealed,
            "repetition": split_repetition(name)[1],
        }
