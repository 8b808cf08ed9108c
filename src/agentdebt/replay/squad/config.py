"""The keys that take the metrics of releases from SQuaD's tables."""

import re
from pathlib import Path

from agentdebt.core.config.section import Name, Section, StudyPath

_ON_GITHUB = r"(?:https://github\.com/|git@github\.com:)"
_NAME = re.compile(rf"{_ON_GITHUB}?([\w.-]+)[/#]([\w.-]+?)(?:\.git)?/?")


class Squad(Section):
    """[SQuaD's tables](licensed-tools.md#releases-from-squad), each for the analyzer of its
    name."""

    sonarqube: StudyPath | None = None
    """Its table of SonarQube's measures."""
    pmd: StudyPath | None = None
    """Its table of PMD's violations."""
    ck: StudyPath | None = None
    """Its table of CK's metrics."""
    names: dict[Name, str] = {}
    """What SQuaD calls each project, as `owner#repo`, if its `repo` or address does not say."""

    @property
    def tables(self) -> dict[str, Path]:
        """The tables that are given, by analyzer."""
        return {name: table for name, table in self if isinstance(table, Path)}


def squad_name(*clues: str | None) -> str:
    """Return `owner#repo` from the first clue that has both parts, or else nothing."""
    names = (_NAME.fullmatch(clue.lower()) for clue in clues if clue)
    return next((f"{name[1]}#{name[2]}" for name in names if name), "")
