"""The keys of a study file, with their defaults."""

from datetime import date
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, create_model, field_validator, model_validator

from agentdebt.code.analyzers.config import AnalyzerKeys, BroughtKeys, ScannerKeys
from agentdebt.code.analyzers.registry import ANALYZERS, PER_FILE, SERVERLESS, reads
from agentdebt.code.builds.config import TestLimits
from agentdebt.core.config.section import Day, Name, Section, Seed, StudyPath, short_for, shown_as
from agentdebt.core.llm.config import Budget
from agentdebt.core.rating.config import Audit
from agentdebt.field.config import FieldStudy
from agentdebt.replay.attempts.config import (
    Attempts,
    CommandModel,
    LiveModel,
    Model,
    PinnedAgentModel,
    RecordedModel,
    Serve,
)
from agentdebt.replay.attempts.frameworks import Pairing, pairings
from agentdebt.replay.attempts.registry import PINNED_AGENTS
from agentdebt.replay.authors import HUMAN, split_repetition
from agentdebt.replay.config import Batches, Project
from agentdebt.replay.squad.config import Squad, squad_name
from agentdebt.replay.tasks.config import Sample
from agentdebt.review.config import ReviewStudy
from agentdebt.study.archive_keys import Archive

_AnalyzerName = Annotated[Literal[*ANALYZERS], shown_as("name")]  # type: ignore[valid-type]
_DEPTHS: dict[str, str | bool] = {
    **{depth: depth for depth in ("suite", "tests", "compile")},
    **dict.fromkeys(("true", "yes", "on"), "suite"),
    **dict.fromkeys(("false", "no", "off"), False),
}


_USUAL = "syntax", "architecture", "pmd", "ruff"


def _default_analyzers(given: dict[str, Any]) -> list[str]:
    """Return the usual analyzers, without any that the projects' stated languages rule out."""
    stated = {project.language for project in given.get("projects", {}).values()} or {None}
    return [name for name in _USUAL if any(not own or reads(name, own) for own in stated)]


class Synthetic(Section):
    """Settings of the demo's generator, which writes the projects and predictions of the study."""

    folder: StudyPath
    """The folder that it writes to."""
    seed: Seed = 1
    """Decides what it writes."""


class _FirstKeys(Section):
    """The keys that come before the analyzers' own, which are made from their registry."""

    title: str = "Replay study"
    """The report's heading. Without `projects`, it is `Field study` or `Review study` by
    default."""
    projects: dict[Name, Project] = Field(default={}, min_length=1)
    """The projects of the Replay study."""
    models: dict[Name, Model] = {}
    """Who fixes their issues. `human` is reserved. With none, only the human's side is measured."""
    repetitions: int = Field(default=1, ge=1, le=100)
    """How often each live model attempts each task: 3 makes the models `m`, `m~2` and `m~3`."""
    attempts: Attempts = Attempts()
    """The prompt, tools, sampling and limits of all live models."""
    budget: Annotated[Budget, short_for("cost")] = Budget()
    """What may be spent. A number is its `cost`."""
    analyzers: list[_AnalyzerName] = Field(
        default_factory=_default_analyzers, min_length=1, json_schema_extra={"default": [*_USUAL]}
    )
    """Which [analyzers](analyzers.md) run. Each measures the projects whose language it reads.
    [The list of metrics](metrics.md) names them all."""


def _key_of(name: str, keys: type[AnalyzerKeys]) -> Any:
    """Return the type and the default of an analyzer's key in the study file."""
    if issubclass(keys, BroughtKeys):
        return keys | None, Field(None, description=f"Required for the analyzer `{name}`.")
    return keys, Field(keys(), description=f"For the analyzer `{name}`.")


_ANALYZER_KEYS = {name: _key_of(name, own.keys) for name, own in ANALYZERS.items() if own.keys}
if TYPE_CHECKING:
    _WithAnalyzers = _FirstKeys
else:
    _WithAnalyzers = create_model("_WithAnalyzers", __base__=_FirstKeys, **_ANALYZER_KEYS)


class Study(_WithAnalyzers):
    """A study file needs at least one of `projects`, `field` and `review`."""

    verify: Literal["suite", "tests", "compile", False] = "suite"
    """How far each patch is [verified](../method/verification.md): by the whole `suite`, by the
    fix's `tests` alone, only by whether it will `compile`, or with `false` not at all."""
    test_limits: TestLimits = TestLimits()
    """The time, memory and disk that a project's tests may use."""
    evolution: bool = True
    """With `false`, [RQ3](../method/replay.md#rq3-evolution) is left out, and no release is
    measured."""
    carry: bool = True
    """With `false`, no patch is [carried through the history](../method/chains.md), and RQ3 only
    adds up their differences."""
    squad: Squad = Squad()
    """Takes the metrics of releases from SQuaD, instead of measuring them."""
    cutoff: Day = date(2021, 1, 1)
    """Fixes and releases from this day on (UTC) are left out; `null` keeps all. If the default
    would drop an instance that a file lists with its commits or patch, the run stops and asks."""
    sample: Sample | None = None
    """Draws a sample of the tasks. Without it, every task is used."""
    audit: Audit | None = None
    """People rate a sample of the divergent cases; `{}` takes the defaults."""
    field: FieldStudy | None = None
    """The Field study of pull requests."""
    review: ReviewStudy | None = None
    """The Review study, and the reviewer."""
    alpha: float = Field(default=0.05, gt=0, lt=1)
    """The significance level."""
    equivalence: float = Field(default=0.2, gt=0)
    """The largest difference that counts as none. For an answer it is a share of a typical fix, and
    for the equivalence test it is in standard deviations of the differences."""
    ledger: StudyPath = Path("resources/ledger")
    """Where what was paid for or fetched is kept. The default is in the folder of the run."""
    batches: Batches = Batches()
    """How a large study is divided into jobs."""
    archive: Archive = Archive()
    """Describes the replication archive."""
    synthetic: Synthetic | None = None
    """Generates the demo's inputs."""

    @cached_property
    def live(self) -> dict[str, PinnedAgentModel | CommandModel]:
        """The models that the workflow runs, each repetition under its own name."""
        return {
            name if number == 1 else f"{name}~{number}": model
            for name, model in self.models.items()
            if not isinstance(model, RecordedModel)
            for number in range(1, (model.repetitions or self.repetitions) + 1)
        }

    @property
    def roles(self) -> dict[str, dict[str, list[str]]]:
        """Each project's section `roles`, as plain values."""
        return {name: project.roles.model_dump() for name, project in self.projects.items()}

    @property
    def pinned_agents(self) -> dict[str, str]:
        """The agents that the workflow must install, each with its import path."""
        used = {model.agent for model in self.live.values()}
        return {name: agent.path for name, agent in PINNED_AGENTS.items() if name in used}

    @property
    def equips(self) -> bool:
        """Whether live agents get the tools to compile and test."""
        return self.attempts.toolchain and bool(self.live)

    @cached_property
    def served(self) -> dict[str, Serve]:
        """The live models whose server the workflow starts."""
        return {name: model.serve for name, model in self.live.items() if model.serve}

    @property
    def chained(self) -> list[str]:
        """The live models that also work on their own history, each repetition under its name."""
        if self.archive.unpacked:  # They count as recorded in a replication.
            return [name for name in self.archive.chained if name in self.models]
        return [name for name, model in self.live.items() if model.chain]

    @cached_property
    def recorded(self) -> dict[str, RecordedModel]:
        return {name: m for name, m in self.models.items() if isinstance(m, RecordedModel)}

    @cached_property
    def repeats(self) -> dict[str, str]:
        """The model that each later repetition repeats, whether live or recorded."""
        firsts = {name: split_repetition(name)[0] for name in (*self.live, *self.recorded)}
        return {name: m for name, m in firsts.items() if name != m and m in self.models}

    @property
    def registered(self) -> list[str]:
        """The models that the registered tests compare."""
        return [name for name in self.models if name not in self.repeats]

    @property
    def pairings(self) -> list[Pairing]:
        """Every two of the registered models that are one model under different agents."""
        if self.archive.unpacked:  # A replication's models no longer say which they are.
            return self.archive.pairings
        return list(pairings({name: self.models[name] for name in self.registered}, self.attempts))

    @property
    def tested(self) -> list[str]:
        """The models with imported test results. A live one's are of its first repetition."""
        return [name for name, model in self.models.items() if model.test_results]

    @property
    def trained_until(self) -> dict[str, date]:
        """The last day of training of each model that gives one."""
        return {name: m.trained_until for name, m in self.models.items() if m.trained_until}

    @property
    def has_verdicts(self) -> bool:
        """Whether anything says which patches work: a verification, or imported results."""
        return bool(self.verify or self.tested)

    @property
    def has_both_verdicts(self) -> bool:
        """Whether patches are verified and results imported too, so that the two may disagree."""
        return bool(self.verify and self.tested)

    @property
    def authors(self) -> list[str]:
        """All who have patches: the human, the registered models, and then the repetitions."""
        return [HUMAN, *self.registered, *self.repeats]

    @property
    def analyzer_keys(self) -> dict[str, AnalyzerKeys]:
        """The chosen analyzers' sections, by name."""
        return {name: self.keys_of(name) for name in self.analyzers}

    @property
    def per_file_analyzers(self) -> list[str]:
        """The chosen analyzers that the incremental engine runs."""
        return [n for n in self.analyzers if n in PER_FILE and not self.keys_of(n).scans_whole]

    @property
    def field_analyzers(self) -> list[str]:
        """The analyzers that measure Field's debt: the chosen ones that need no server."""
        if not (self.field and self.field.debt):
            return []
        if isinstance(self.field.debt, list):
            return list(dict.fromkeys(self.field.debt))
        # The default is narrowed to the projects' languages, which need not be Field's.
        chosen = self.analyzers if "analyzers" in self.model_fields_set else _USUAL
        return [name for name in chosen if name in SERVERLESS]

    @property
    def run_analyzers(self) -> list[str]:
        """The analyzers that Replay or Field runs."""
        return list(
            dict.fromkeys([*(self.analyzers if self.projects else ()), *self.field_analyzers])
        )

    @property
    def carries(self) -> bool:
        """Whether models' patches are put into the projects' histories."""
        return self.evolution and self.carry and bool(self.models)

    @property
    def scanners(self) -> dict[str, ScannerKeys]:
        """The chosen analyzers that can scan a whole repository, with their sections."""
        return {name: s for name, s in self.analyzer_keys.items() if isinstance(s, ScannerKeys)}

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

    def keys_of(self, analyzer: str) -> AnalyzerKeys:
        """Return an analyzer's section, which is empty if it has none."""
        return getattr(self, analyzer, None) or AnalyzerKeys()

    def generates(self, path: Path) -> bool:
        """Return whether the demo's generator writes this file, so that it need not exist yet."""
        return bool(self.synthetic and path.is_relative_to(self.synthetic.folder))

    @field_validator("models", "budget", mode="before")
    @classmethod
    def _blank_is_none(cls, given: Any) -> Any:
        return {} if given is None else given

    @field_validator("verify", mode="before")
    @classmethod
    def _read_depth(cls, given: Any) -> str | bool:
        if (word := str(given).strip().lower()) not in _DEPTHS:
            raise ValueError("write `suite`, `tests`, `compile` or `false`")
        return _DEPTHS[word]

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
            if isinstance(model, LiveModel) and not model.is_a_script:
                budget.require_prices(name, model.prices)
        return budget

    @field_validator("field", "review")
    @classmethod
    def _fit_the_rest(cls, own: FieldStudy | ReviewStudy | None, info: ValidationInfo) -> Any:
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

    @model_validator(mode="after")
    def _keep_what_is_paid_for(self) -> Self:
        paid = [name for name, model in self.live.items() if not model.is_a_script]
        if paid and "/resources/cache/" in f"/{self.ledger.as_posix()}/":
            raise ValueError(
                f"the attempts of `{paid[0]}` would be lost with the cache, in which `ledger` "
                "lies; remove that key, and the demo's `attempts: {sealed: false}` with it"
            )
        return self

    @model_validator(mode="after")
    def _require_a_history(self) -> Self:
        for key in ("evolution", "carry") if self.chained else ():
            if not getattr(self, key):
                raise ValueError(
                    f"`{self.chained[0]}` has `chain: true`, which needs the history that "
                    f"`{key}: false` leaves out; remove one of the two"
                )
        return self
