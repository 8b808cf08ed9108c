"""The section of a tool that users bring: their own copy of it, or its exports."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, ValidationInfo, computed_field, field_validator, model_validator

from agentdebt.code.analyzers.config import Scanning
from agentdebt.core.config.section import ONE_OR_MANY, StudyPath
from agentdebt.core.runtime.stamps import last_change


class Brought(Scanning):
    """Also `codescene`, `dv8` and `jasome`: [tools that you bring](licensed-tools.md). Give either
    `command` or `exports`."""

    command: Annotated[list[str] | None, ONE_OR_MANY] = Field(default=None, min_length=1)
    """Your copy of the tool, with any first arguments."""
    exports: StudyPath | None = None
    """A folder of its results."""

    @computed_field  # type: ignore[prop-decorator]
    @cached_property
    def contents(self) -> str | None:
        """Among the jobs' parameters, so that they rerun when an export comes, changes or goes."""
        if not self.exports:
            return None
        files = filter(Path.is_file, sorted(self.exports.rglob("*")))
        # There may be gigabytes of them, and each job on a cluster asks again.
        stamps = [(str(file), last_change(file)) for file in files]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()

    @field_validator("command")
    @classmethod
    def _find_files(cls, words: list[str] | None, info: ValidationInfo) -> list[str] | None:
        """The program runs in another folder, so paths beside the study file are made whole."""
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
