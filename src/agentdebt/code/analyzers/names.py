"""The entities that a file declares: the candidates among which a patch chooses."""

from collections.abc import Mapping
from typing import Any

from agentdebt.code.analyzers.facts import Facts, OutlineAnalyzer
from agentdebt.code.languages.outline import LEVELS, Outline


class DeclaredNames(OutlineAnalyzer):
    """Lists the packages, classes and methods that a file declares."""

    name = "names"
    settings: Mapping[str, Any] = {"version": 3}

    def facts(self, outline: Outline) -> Facts:
        owners = {owner for owner, _ in outline.classes} | {part.owner for part in outline.parts}
        names = (
            {package for package, _, _ in owners},
            {holder for _, holder, _ in owners},
            {f"{holder}#{method}" for _, holder, method in owners if method},
        )
        return dict(zip(LEVELS, map(sorted, names), strict=True))
