"""The keys of a study file, with their defaults."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

NAME = r"[A-Za-z0-9][A-Za-z0-9._~-]*"
HUMAN = "human"
# The generator leaves this file at the top of its projects, so that the label follows the data.
SYNTHETIC_MARKER = "SYNTHETIC-PROJECT.txt"

_ADDRESS = re.compile(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:")


def is_address(repository: str) -> bool:
    return bool(_ADDRESS.match(repository))


def _beside_study(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


def _address_or_path(repository: str, info: ValidationInfo) -> str:
    return repository if is_address(repository) else str(_beside_study(Path(repository), info))


def _check_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError("use only letters, digits and . _ ~ -, and start with a letter or digit")
    return name


Name = Annotated[str, AfterValidator(_check_name)]
StudyPath = Annotated[Path, AfterValidator(_beside_study)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        # Before the fields, so that a misspelt key is not reported as a missing one.
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise UnknownKeyError(key, list(cls.model_fields))
        return given


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(key)
        self.key, self.known = key, known


class IssuesFile(Section):
    file: StudyPath
    repo: str | None = None


class RoleGlobs(Section):
    """Paths whose role is the user's choice."""

    ignore: list[str] = []
    scratch: list[str] = []
    test: list[str] = []
    production: list[str] = []


class Project(Section):
    repository: Annotated[str, Field(min_length=1), AfterValidator(_address_or_path)]
    issues: IssuesFile
    roles: RoleGlobs = RoleGlobs()


class RecordedModel(Section):
    agent: Literal["recorded"]
    predictions: StudyPath


class Pmd(Section):
    ruleset: StudyPath | None = None


class Synthetic(Section):
    """Where the generator writes the projects and predictions that the study then names."""

    folder: StudyPath
    seed: int = 1


class Study(Section):
    title: str = "Replay study"
    projects: dict[Name, Project] = Field(min_length=1)
    models: dict[Name, RecordedModel] = {}
    analyzers: list[Literal["syntax", "pmd"]] = Field(default=["syntax", "pmd"], min_length=1)
    pmd: Pmd = Pmd()
    cutoff: date | None = date(2021, 1, 1)
    alpha: float = Field(default=0.05, gt=0, lt=1)
    synthetic: Synthetic | None = None

    @property
    def authors(self) -> list[str]:
        return [HUMAN, *self.models]

    def generates(self, path: Path) -> bool:
        return bool(self.synthetic and path.is_relative_to(self.synthetic.folder))

    @field_validator("models", mode="before")
    @classmethod
    def _blank_is_no_models(cls, models: Any) -> Any:
        return {} if models is None else models

    @field_validator("projects", "models", "analyzers")
    @classmethod
    def _refuse_twins(cls, names: Any) -> Any:
        seen: dict[str, str] = {}
        for name in names:
            if name.lower() in seen:
                raise ValueError(
                    f"`{name}` repeats `{seen[name.lower()]}`, letter case aside; "
                    "rename or remove one"
                )
            seen[name.lower()] = name
        return names

    @field_validator("models")
    @classmethod
    def _reserve_human(cls, models: dict[str, RecordedModel]) -> dict[str, RecordedModel]:
        if any(name.lower() == HUMAN for name in models):
            raise ValueError(f"the model name `{HUMAN}` is reserved; choose another")
        return models

    @field_validator("cutoff", mode="before")
    @classmethod
    def _read_date(cls, given: Any) -> date | None:
        # Pydantic would take a bare number for seconds since 1970.
        try:
            return None if given in (None, "null") else date.fromisoformat(str(given))
        except ValueError:
            raise ValueError(
                f"`{given}` is not a date; write it like 2021-01-01, or null for none"
            ) from None
