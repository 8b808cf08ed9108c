"""The registry of analyzers: one entry says all that the rest of agentdebt knows of each.

Every job reads it, so it names implementations by import path and imports none of them.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers import config
from agentdebt.core.runtime.bundled import WORKFLOW


@dataclass(frozen=True, kw_only=True)
class AnalyzerEntry:
    """What is declared of any analyzer. Its metrics are its column of resources/metrics.csv."""

    keys: type[config.AnalyzerKeys] | None = None  # its section of the study file
    languages: tuple[str, ...] | None = ("java",)  # those that it reads; None stands for all
    has_findings: bool = False  # violations or smells, besides its metrics
    needs_licence: bool = False
    reads_history: bool = False  # Then an archive must hold the commits before each base.
    environment: Path | None = None  # the conda environment of its tool, installed ahead of it
    package: str | None = None  # the pinned dependency of agentdebt that is its tool


@dataclass(frozen=True, kw_only=True)
class PerFile(AnalyzerEntry):
    """An analyzer that measures each file once, and folds those facts into a state's metrics.

    If it reads all languages, both of its classes get the project's as the argument `language`.
    """

    title: str  # for messages
    facts: str  # the import path of a `facts.Analyzer`
    state: str  # the import path of an `incremental_state.AnalyzerState`
    job: str | None = None  # Analyzers with the same `facts` share the rule `measure_{job}`.
    by_path: bool = False  # whether a file's facts also depend on where it lies
    threads: int = 4  # the most that it can keep busy

    @property
    def code(self) -> list[str]:
        """The import paths of its classes.

        A rule that runs them lists these in `params`, so that it reruns when their code changes.
        """
        return [self.facts, self.state]

    def arguments(self, section: config.AnalyzerKeys) -> dict[str, Any]:
        """Return the keyword arguments of `facts`: its section's values, and its environment."""
        tool = {"environment": self.environment} if self.environment else {}
        return dict(section) | section.files | tool


class PerPatch(AnalyzerEntry):
    """An analyzer that measures the lines that a patch adds, and so no state."""


@dataclass(frozen=True, kw_only=True)
class WholeRepository(AnalyzerEntry):
    """A scanner: a tool that must read all files of each state."""

    keys: type[config.ScannerKeys] = config.ScannerKeys
    # The import path of a `scanner.Scanner`, or of a `brought.Program` if users bring the tool.
    scanner: str
    by_file: PerFile | None = None  # how it runs unless its section asks for whole scans


_HERE = "agentdebt.code.analyzers"
_built_in = partial(
    PerFile,
    title="the built-in analyzers",
    facts=f"{_HERE}.syntax.files:Syntax",
    job="built_in",
    languages=None,
)
_brought = partial(WholeRepository, keys=config.BroughtKeys)

ANALYZERS: dict[str, AnalyzerEntry] = {
    "syntax": _built_in(state=f"{_HERE}.syntax.state:SyntaxState", has_findings=True),
    "architecture": _built_in(
        state=f"{_HERE}.architecture.state:ArchitectureState", reads_history=True
    ),
    "diff": PerPatch(has_findings=True, languages=None),
    "pmd": PerFile(
        title="PMD",
        facts=f"{_HERE}.pmd.files:Pmd",
        state=f"{_HERE}.violations:ViolationsState",
        keys=config.PmdKeys,
        environment=WORKFLOW / "envs/pmd.yaml",
        has_findings=True,
    ),
    "ruff": PerFile(
        title="ruff",
        facts=f"{_HERE}.ruff.files:Ruff",
        state=f"{_HERE}.ruff.state:RuffState",
        languages=("python",),
        package="ruff",
        has_findings=True,
    ),
    "ck": WholeRepository(scanner=f"{_HERE}.scanners.ck:Ck"),
    "sonarqube": WholeRepository(
        scanner=f"{_HERE}.scanners.sonarqube.scanner:SonarQube",
        by_file=PerFile(
            title="SonarQube",
            facts=f"{_HERE}.scanners.sonarqube.files:SonarQubeFiles",
            state=f"{_HERE}.scanners.sonarqube.state:SonarQubeState",
            by_path=True,
            threads=2,
        ),
        keys=config.SonarQubeKeys,
        has_findings=True,
    ),
    "understand": _brought(scanner=f"{_HERE}.scanners.understand:UNDERSTAND", needs_licence=True),
    "codescene": _brought(
        scanner=f"{_HERE}.scanners.codescene:CODESCENE", needs_licence=True, has_findings=True
    ),
    "dv8": _brought(scanner=f"{_HERE}.scanners.dv8:DV8", needs_licence=True),
    "jasome": _brought(scanner=f"{_HERE}.scanners.jasome:JASOME"),
}
SCANNERS = {name: own for name, own in ANALYZERS.items() if isinstance(own, WholeRepository)}
PER_FILE = {name: own for name, own in ANALYZERS.items() if isinstance(own, PerFile)}
SERVERLESS = tuple(PER_FILE)  # those that need nothing but a file's bytes and an installed tool
PER_FILE |= {name: own.by_file for name, own in SCANNERS.items() if own.by_file}


def reads(analyzer: str, language: str) -> bool:
    """Tell whether an analyzer reads a language, given as the study file spells it."""
    languages = ANALYZERS[analyzer].languages if analyzer in ANALYZERS else None
    return languages is None or language in languages
