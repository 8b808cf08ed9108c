"""The entities that a file declares: the candidates among which a patch chooses."""

from collections.abc import Mapping
from typing import Any

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.languages.java.outline import LEVELS, parse
from agentdebt.code.languages.java.parser import why_refused


class DeclaredNames:
    name = "names"
    settings: Mapping[str, Any] = {"version": 3}
    batch_bytes = 24_000_000

    def measure(self, sources: Mapping[str, bytes]) -> dict[str, Facts]:
        return {blob: _names_by_level(source) for blob, source in sources.items()}


def _names_by_level(source: bytes) -> Facts:
    parsed = parse(source)
    if parsed is None:
        return why_refused(source)
    declared = {entity for part in parsed.outline.parts for entity in part.owner.entities()}
    return {level: sorted(name for at, name in declared if at == level) for level in LEVELS}
