"""The keys of a study file, with their defaults."""

import re
from datetime import date
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from agentdebt.config.analyzers import AnalyzerName, Pmd, Scanning, SonarQube
from agentdebt.config.archive import Archive
from agentdebt.config.exports import IssuesFile
from agentdebt.config.field import FieldStudy
from agentdebt.config.licensed import Brought
from agentdebt.config.models import (
    Attempts,
    Budget,
    CommandModel,
    LiveModel,
    Model,
    OpenCodeModel,
    RecordedModel,
    Serve,
    split_repetition,
)
from agentdebt.config.review import ReviewStudy
from agentdebt.config.samples import Audit, Sample
from agentdebt.config.section import (
    AddressOrPath,
    Day,
    Name,
    Section,
    StudyPath,
    refuse_unknown_keys,
)
from agentdebt.config.squad import Squad, squad_name
from agentdebt.config.trackers import GitHub, Jira

HUMAN = "human"
# The generator leaves this file at the top of its projects, so that the label follows the data.
SYNTHETIC_MARKER = "SYNTHETIC-PROJECT.txt"

_SOURCES: dict[str, type[Section]] = {"file": IssuesFile, "jira": Jira, "github": GitHub}


def _source_of_issues(given: Any, info: ValidationInfo) -> Section:
    """Choose by key, so that a mistake is reported for the one source that was meant."""
    keys = list(given) if isinstance(given, dict) else []
    named = [key for key in keys if key in _SOURCES]
    if len(named) == 1:
        return _SOURCES[named[0]].model_validate(given, context=info.context)
    refuse_unknown_keys(given, *_SOURCES.values())
    raise ValueError("give exactly one of `file: PATH`, `jira: ADDRESS` and `github: OWNER/NAME`")


class RoleGlobs(Section):
    """Paths whose role is the user's choice."""

    ignore: list[str] = []
    scratch: list[str] = []
    test: list[str] = []
    production: list[str] = []


class Releases(Section):
    """Which tags are releases. By default, the first final one of each major.minor."""

    patch: bool = False
    pattern: re.Pattern[str] | None = None
    tags: list[str] | None = Field(default=None, min_length=1)
    file: StudyPath | None = None
    repo: str | None = None

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.tags and (self.patch or self.pattern or self.file):
            raise ValueError("`tags` lists the releases in full; remove it, or the other keys")
        if self.tags and len(set(self.tags)) < len(self.tags):
            raise ValueError("`tags` names a tag twice; remove one")
        if bool(self.file) != bool(self.repo):
            raise ValueError("give both `file`, SQuaD's table of releases, and `repo`")
        return self


class Project(Section):
    repository: AddressOrPath
    issues: Annotated[IssuesFile | Jira | GitHub, BeforeValidator(_source_of_issues)]
    releases: Releases = Releases()
    roles: RoleGlobs = RoleGlobs()

    @property
    def own_names(self) -> list[str]:
        """What its commit messages may call it, as in `owner/name#12`."""
        places = (getattr(self.issues, key, None) for key in ("github", "repo"))
        paths = (
            place.removesuffix(".git").rstrip("/") for place in (self.repository, *places) if place
        )
        return sorted({re.split("[/#:]", path)[-1] for path in paths})


def _number_is_cost(given: Any) -> Any:
    return given if isinstance(given, dict) else {"cost": given}


class Batches(Section):
    """How the work is divided into jobs. None of it changes a result."""

    above: int = Field(default=5000, ge=0)  # tasks in the study
    attempts: int = Field(default=200, gt=0)
    at_once: int = Field(default=8, gt=0)  # of a batch's attempts
    scans: int = Field(default=100, gt=0)


class Synthetic(Section):
    """Where the generator writes the projects and predictions that the study then names."""

    folder: StudyPath
    seed: int = 1


class Study(Section):
    title: str = "Replay study"
    projects: dict[Name, Project] = Field(default={}, min_length=1)
    models: dict[Name, Model] = {}
    repetitions: int = Field(default=1, ge=1, le=100)
    attempts: Attempts = Attempts()
    budget: Annotated[Budget, BeforeValidator(_number_is_cost)] = Budget()
    analyzers: list[AnalyzerName] = Field(default=["syntax", "architecture", "pmd"], min_length=1)
    pmd: Pmd = Pmd()
    ck: Scanning = Scanning()
    sonarqube: SonarQube = SonarQube()
    understand: Brought | None = None
    codescene: Brought | None = None
    dv8: Brought | None = None
    jasome: Brought | None = None
    squad: Squad = Squad()
    cutoff: Day = date(2021, 1, 1)
    sample: Sample | None = None
    audit: Audit | None = None
    field: FieldStudy | None = None
    review: ReviewStudy | None = None
    alpha: float = Field(default=0.05, gt=0, lt=1)
    equivalence: float = Field(default=0.2, gt=0)
    ledger: StudyPath = Path("resources/ledger")
    batches: Batches = Batches()
    archive: Archive = Archive()
    synthetic: Synthetic | None = None

    @cached_property
    def live(self) -> dict[str, OpenCodeModel | CommandModel]:
        """The models that the workflow runs, each repetition under its own name."""
        return {
            name if number == 1 else f"{name}~{number}": model
            for name, model in self.models.items()
            if not isinstance(model, RecordedModel)
            for number in range(1, (model.repetitions or self.repetitions) + 1)
        }

    @cached_property
    def served(self) -> dict[str, Serve]:
        return {name: model.serve for name, model in self.live.items() if model.serve}

    @cached_property
    def recorded(self) -> dict[str, RecordedModel]:
        return {name: m for name, m in self.models.items() if isinstance(m, RecordedModel)}

    @cached_property
    def repeats(self) -> dict[str, str]:
        """Each later repetition, live or recorded, with the model that it repeats."""
        firsts = {name: split_repetition(name)[0] for name in (*self.live, *self.recorded)}
        return {name: m for name, m in firsts.items() if name != m and m in self.models}

    @property
    def registered(self) -> list[str]:
        """The models that the registered tests compare."""
        return [name for name in self.models if name not in self.repeats]

    @property
    def tested(self) -> list[str]:
        """The models with imported test results. A live one's are of its first repetition."""
        return [name for name, model in self.models.items() if model.test_results]

    @property
    def authors(self) -> list[str]:
        return [HUMAN, *self.registered, *self.repeats]

    @property
    def scanners(self) -> dict[str, Scanning]:
        """The chosen analyzers that read a whole repository, with their sections."""
        sections = {name: getattr(self, name, None) for name in self.analyzers}
        return {name: s for name, s in sections.items() if isinstance(s, Scanning)}

    @property
    def squad_names(self) -> dict[str, str]:
        """What SQuaD calls each project, in lower case; empty if nothing says."""
        return {
            name: squad_name(
                self.squad.names.get(name),
                project.releases.repo,
                *(getattr(project.issues, key, None) for key in ("repo", "github")),
                project.repository,
            )
            for name, project in self.projects.items()
        }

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
    def _reserve_human(cls, models: dict[str, Model]) -> dict[str, Model]:
        if any(name.lower() == HUMAN for name in models):
            raise ValueError(f"the model name `{HUMAN}` is reserved; choose another")
        return models

    @field_validator("models")
    @classmethod
    def _keep_attempts_apart(cls, models: dict[str, Model]) -> dict[str, Model]:
        live = {name: model for name, model in models.items() if isinstance(model, LiveModel)}
        for (first, one), (second, other) in combinations(live.items(), 2):
            if one.identity == other.identity:
                raise ValueError(
                    f"`{first}` and `{second}` have the same agent and `model`, and so would share "
                    "their attempts; use `repetitions`, or serve them under different ids"
                )
        for name in models:
            first, number = split_repetition(name)
            if number > 1 and (name in live or first.lower() in map(str.lower, live)):
                raise ValueError(f"`{name}` is the name of a repetition; set `repetitions` instead")
        return models

    @field_validator("budget")
    @classmethod
    def _require_prices(cls, budget: Budget, info: ValidationInfo) -> Budget:
        for name, model in info.data.get("models", {}).items():
            if isinstance(model, LiveModel):
                budget.require_prices(name, model.prices)
        return budget

    @field_validator("field")
    @classmethod
    def _fit_the_field(cls, field: FieldStudy | None, info: ValidationInfo) -> FieldStudy | None:
        if field and field.judge:
            info.data.get("budget", Budget()).require_prices("judge", field.judge.prices)
        audit = info.data.get("audit")
        if field and field.calibration and audit and audit.labels == field.calibration.labels:
            raise ValueError("`calibration.labels` is the audit's folder; choose another")
        return field

    @field_validator("review")
    @classmethod
    def _fit_the_review(cls, own: ReviewStudy | None, info: ValidationInfo) -> ReviewStudy | None:
        for name, model in own.asked.items() if own else ():
            info.data.get("budget", Budget()).require_prices(name, model.prices)
        others = info.data.get("audit"), getattr(info.data.get("field"), "calibration", None)
        if own and own.calibration and own.calibration.labels in (o.labels for o in others if o):
            raise ValueError("`calibration.labels` is another sample's folder; choose another")
        return own

    @model_validator(mode="before")
    @classmethod
    def _name_the_study(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "projects" in given:
            return given
        return {"title": "Field study" if "field" in given else "Review study"} | given

    @model_validator(mode="after")
    def _require_a_study(self) -> Self:
        if not (self.projects or self.field or self.review):
            raise ValueError("there is nothing to study; add `projects`, `field` or `review`")
        if self.models and not self.projects:
            raise ValueError("`models` fix the issues of `projects`; add some, or remove them")
        return self
