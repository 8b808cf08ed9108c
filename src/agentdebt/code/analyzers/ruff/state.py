"""A state's `ruff` metrics: counts of its files' violations."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.violations import ViolationsState, located, spans_of, violations_in
from agentdebt.code.languages.python.language import PYTHON

_RECENT_FILES = 64  # Authors often write the same file.


class RuffState(ViolationsState):
    """Finds the entities only of the files that it reports on, since that costs more than ruff."""

    def __init__(self, facts: FactStore, metrics: Sequence[Metric], history: CoChanges) -> None:
        super().__init__(facts, metrics, history)
        self._outline = PYTHON.outliner()
        self._recent = lru_cache(_RECENT_FILES)(self._locate)

    def _located(self, blob: str) -> Any:
        return self._recent(blob)

    def _locate(self, blob: str) -> Any:
        source = self._facts.source(blob)
        spans = spans_of(outline) if (outline := self._outline(source)) else []
        return located(violations_in(self._facts[blob]), spans, source)
