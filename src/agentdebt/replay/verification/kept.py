"""The verdicts that the cache has on one task's trees."""

import json
from pathlib import Path

from agentdebt.core.runtime.packs import Packs
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.tables.table import Row


class KeptVerdicts:
    """Verdicts by tree. `task` is a hash of all else that they depend on."""

    def __init__(self, folder: Path, task: str) -> None:
        self._packs, self._task = Packs(folder), task

    def find(self, tree: str) -> Row | None:
        entry = self._packs.find(value_hash([self._task, tree]))
        return json.loads(entry.content) if entry else None

    def add(self, tree: str, verdict: Row) -> None:
        self._packs.add(value_hash([self._task, tree]), json.dumps(verdict).encode())
