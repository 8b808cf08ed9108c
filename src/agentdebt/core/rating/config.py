"""The study-file keys that size a sample, and those of a sample that people rate."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator, model_validator

from agentdebt.core.config.section import Name, Section, Seed, StudyPath

ADJUDICATION = "adjudication"


class Size(Section):
    """A sample's size: a number, or enough to estimate a proportion within a margin (Cochran)."""

    size: int | None = Field(default=None, gt=0)
    """How many to draw. Give either this, or `confidence` and `margin`."""
    confidence: float = Field(default=0.95, ge=0.5, lt=1)
    """The confidence level."""
    margin: float = Field(default=0.05, gt=0, lt=0.5)
    """The margin of error."""

    @model_validator(mode="before")
    @classmethod
    def _size_by_either(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not given.keys() & {"confidence", "margin"}:
            return given
        if given.get("size"):
            raise ValueError("give either `size`, or `confidence` and `margin`")
        return {"size": None} | given  # A kind of sample may have a size by default.


class Audit(Size):
    """A sample that [people rate](../method/audit.md)."""

    raters: list[Name] = ["rater-1", "rater-2"]
    """The raters' names; or how many there are, who are then called `rater-1` and so on. Only
    Replay's audit shows the names in its tables."""
    labels: StudyPath = Field(default=Path("labels"), validate_default=True)
    """The folder of their filled sheets, which is only read. It must lie outside `results/`."""
    seed: Seed = 1
    """The seed of the random draw."""

    @field_validator("raters", mode="before")
    @classmethod
    def _number_the_raters(cls, given: Any) -> Any:
        is_count = re.fullmatch(r"\d\d?", str(given))
        return [f"rater-{n + 1}" for n in range(int(given))] if is_count else given

    @field_validator("raters")
    @classmethod
    def _require_distinct_raters(cls, names: list[str]) -> list[str]:
        if len(names) < 2:
            raise ValueError("agreement needs two raters or more; give their number or their names")
        if len({name.lower() for name in names} - {ADJUDICATION}) < len(names):
            raise ValueError(f"a name is used twice, or is `{ADJUDICATION}`; choose another name")
        return names

    @field_validator("labels")
    @classmethod
    def _keep_labels_safe(cls, folder: Path) -> Path:
        for disposable in ("results", "resources/cache", ".snakemake"):
            if folder.is_relative_to(Path(disposable).resolve()):
                raise ValueError(f"{disposable}/ may be deleted at any time; choose another folder")
        if folder.is_file() or folder == Path.cwd():
            raise ValueError("name a folder that holds the raters' sheets and nothing else")
        return folder
