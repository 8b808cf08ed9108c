"""The analyzers' sections of a study file."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, computed_field, field_validator, model_validator

from agentdebt.code.analyzers.pmd.ruleset import only_picks_rules
from agentdebt.core.config.section import ONE_OR_MANY, Section, Site, StudyPath, Variable
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.stamps import last_change


class AnalyzerKeys(Section):
    """The base of every analyzer's section. It has no keys of its own."""

    # The keys that an archive shows as they are. Any other might hold a secret or a path.
    public: ClassVar[set[str]] = set()
    # The keys that name a file which defines the analyzer, each with the file used without it.
    default_files: ClassVar[Mapping[str, Path]] = {}

    @property
    def files(self) -> dict[str, Path]:
        """The files that define the analyzer, by key. They are frozen and archived."""
        return {key: getattr(self, key) or file for key, file in self.default_files.items()}

    @property
    def scans_whole(self) -> bool:
        """Whether the analyzer is given all files of each state together."""
        return False

    def why_not_replicated(self, files: Mapping[str, Path]) -> str | None:
        """Return why a replication must not run the analyzer, if it must not.

        `files` are the archive's copies of `self.files`, and so a stranger's.
        """
        return "a file of the archive defines it, and is not run" if files else None


class PmdKeys(AnalyzerKeys):
    default_files = {"ruleset": WORKFLOW / "resources/pmd.xml"}

    ruleset: StudyPath | None = None
    """Replaces PMD's quickstart rules. It may refer to PMD's rules, but not to your other files,
    and may have no `exclude-pattern`."""

    def why_not_replicated(self, files: Mapping[str, Path]) -> str | None:
        if only_picks_rules(files["ruleset"]):
            return None
        return "its rule set has code or references of its own, which are not run"


class ScannerKeys(AnalyzerKeys):
    """A tool that [scans whole repositories](scanners.md)."""

    public = {"minutes"}

    minutes: float = Field(default=30, gt=0, le=10_000)
    """The time limit for one scan. Where a tool scans by file, it is for one file."""

    @property
    def scans_whole(self) -> bool:
        return True


class SonarQubeKeys(ScannerKeys):
    public = {"minutes", "scan"}

    scan: Literal["by_file", "whole"] = "by_file"
    """How SonarQube is given the code. `by_file` analyses each version of a file once. `whole`
    scans each state, and finds [a few more smells](scanners.md#by-file-or-whole) at many times the
    cost."""
    server: Site | None = None
    """[Your own SonarQube](scanners.md#your-own-server). Without it, a private one is started."""
    token_env: Variable | None = None
    """Holds a user token for `server`."""

    @property
    def scans_whole(self) -> bool:
        return self.scan == "whole"

    @model_validator(mode="after")
    def _require_both(self) -> Self:
        if bool(self.server) != bool(self.token_env):
            raise ValueError("give both `server` and `token_env`, or neither for a private server")
        return self

    def why_not_replicated(self, files: Mapping[str, Path]) -> str | None:
        return "the study used its authors' own server" if self.server else None


class BroughtKeys(ScannerKeys):
    """[A tool that you bring](licensed-tools.md); `codescene`, `dv8` and `jasome` have the same
    keys. Give either `command` or `exports`."""

    command: Annotated[list[str] | None, ONE_OR_MANY] = Field(default=None, min_length=1)
    """Your copy of the tool, with any first arguments."""
    exports: StudyPath | None = None
    """A folder of its results."""

    @computed_field  # type: ignore[prop-decorator]
    @cached_property
    def contents(self) -> str | None:
        """A stamp of the exported files.

        It is among the jobs' parameters, so that they rerun when an export comes, changes or goes.
        """
        if not self.exports:
            return None
        files = filter(Path.is_file, sorted(self.exports.rglob("*")))
        # There may be gigabytes of them, and each job on a cluster asks again.
        stamps = [(str(file), last_change(file)) for file in files]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()

    @field_validator("command")
    @classmethod
    def _find_files(cls, words: list[str] | None, info: ValidationInfo) -> list[str] | None:
        """Make the command's relative paths absolute, since it runs in another folder."""
        folder: Path = (info.context or {}).get("folder", Path())

        def whole(place: int, word: str) -> str:
            try:
                path = folder / Path(word).expanduser()
                is_path = path.is_file() if place else "/" in word
            except (RuntimeError, OSError):  # such as `~5`, or a word too long for a file's name
                return word
            return str(path.absolute()) if is_path else word

        return words and [whole(place, word) for place, word in enumerate(words)]

    @model_validator(mode="after")
    def _require_one(self) -> Self:
        if bool(self.command) == bool(self.exports):
            raise ValueError("give either `command`, your copy of the tool, or `exports`, a folder")
        return self

    def why_not_replicated(self, files: Mapping[str, Path]) -> str | None:
        return "a tool that users bring, under its own licence"
