"""The analyzers, and their sections of a study file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from agentdebt.core.config.section import Section, Site, StudyPath, Variable

AnalyzerName = Literal[
    "syntax",
    "architecture",
    "diff",
    "pmd",
    "ck",
    "sonarqube",
    "understand",
    "codescene",
    "dv8",
    "jasome",
]
# The others give only metrics.
WITH_FINDINGS = ("syntax", "diff", "pmd", "sonarqube", "codescene")


class PmdKeys(Section):
    ruleset: StudyPath | None = None
    """Replaces PMD's quickstart rules. It may refer to PMD's rules, but not to your other files,
    and may have no `exclude-pattern`."""


class Scanning(Section):
    """A tool that [scans whole repositories](scanners.md)."""

    minutes: float = Field(default=30, gt=0, le=10_000)
    """The time limit for one scan."""


class SonarQubeKeys(Scanning):
    server: Site | None = None
    """[Your own SonarQube](scanners.md#your-own-server). Without it, a private one is started."""
    token_env: Variable | None = None
    """Holds a user token for `server`."""

    @model_validator(mode="after")
    def _require_both(self) -> Self:
        if bool(self.server) != bool(self.token_env):
            raise ValueError("give both `server` and `token_env`, or neither for a private server")
        return self
