"""The `review` section of a study file."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from agentdebt.config.exports import DateOrder
from agentdebt.config.models import AskedModel
from agentdebt.config.samples import Audit
from agentdebt.config.section import (
    Day,
    Name,
    Section,
    Site,
    StudyPath,
    Variable,
    refuse_unknown_keys,
)
from agentdebt.config.trackers import GITHUB_API, GitHubName

MOST_EXAMPLES = 20

_SMALLEST_PROMPT, _SMALLEST_EXAMPLE = 1000, 250  # tokens
_TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")

Depth = Annotated[int, Field(ge=0, le=MOST_EXAMPLES)]
_ONE_OR_MANY = BeforeValidator(lambda given: given if isinstance(given, list) else [given])


class CorpusFile(Section):
    file: StudyPath
    model_labelled: bool = False
    date_order: DateOrder | None = None

    @property
    def files(self) -> list[Path]:
        """It may be a folder."""
        if not self.file.is_dir():
            return [self.file]
        inside = (own for own in self.file.glob("[!.~]*") if own.is_file())
        return sorted(own for own in inside if own.suffix.lower() in _TABLE_SUFFIXES)


class CorpusRepository(Section):
    github: GitHubName


class Trending(Section):
    trending: str = Field(pattern=r"^[\w+#. -]+$")  # a language
    top: int = Field(default=10, gt=0, le=100)
    days: int = Field(default=90, gt=0, le=3650)


_SOURCES: dict[str, type[Section]] = {
    "file": CorpusFile,
    "github": CorpusRepository,
    "trending": Trending,
}


def _source(given: Any, info: ValidationInfo) -> Section:
    """Choose by key, so that a mistake is reported for the one source that was meant."""
    named = [key for key in given if key in _SOURCES] if isinstance(given, dict) else []
    if len(named) == 1:
        return _SOURCES[named[0]].model_validate(given, context=info.context)
    refuse_unknown_keys(given, *_SOURCES.values())
    raise ValueError(
        "give one of `file: PATH`, `github: OWNER/NAME` and `trending: LANGUAGE`, or a list of such"
    )


Source = Annotated[CorpusFile | CorpusRepository | Trending, BeforeValidator(_source)]


class Sources(Section):
    """The keys that decide which comments the corpus has."""

    corpus: Annotated[list[Source], _ONE_OR_MANY, Field(min_length=1)]
    api: Site = GITHUB_API
    token_env: Variable | None = None
    since: Day = date(2024, 6, 1)

    @property
    def files(self) -> list[Path]:
        return [file for own in self.corpus if isinstance(own, CorpusFile) for file in own.files]

    @property
    def fetched(self) -> dict[str, CorpusRepository | Trending]:
        """By what the ledger knows each by."""
        found: dict[str, CorpusRepository | Trending] = {}
        for own in self.corpus:
            if isinstance(own, CorpusRepository):
                found[f"{self.api}/repos/{own.github.lower()}/threads since {self.since}"] = own
            elif isinstance(own, Trending):
                pick = f"{own.trending.lower()} {own.top} {own.days}"
                found[f"{self.api}/trending {pick} since {self.since}"] = own
        return found


class Labelling(Section):
    method: Literal["tuned_svc", "linear_svc"] = "tuned_svc"
    threshold: float = Field(default=0.7, gt=0, lt=1)
    rounds: int = Field(default=3, ge=1, le=100)


class Qdrant(Section):
    url: Site
    api_key_env: Variable | None = None


class Prompted(AskedModel):
    """`context` and `output` are tokens of one request."""

    context: int = Field(default=4096, gt=0)
    output: int = Field(default=512, gt=0)

    @model_validator(mode="after")
    def _leave_room_for_input(self) -> Self:
        if self.context - self.output < _SMALLEST_PROMPT:
            raise ValueError(
                f"`output` is a part of `context`, and the prompt needs {_SMALLEST_PROMPT:,} "
                "tokens more; change either"
            )
        return self


class Expert(Prompted):
    temperature: float = Field(default=0.1, ge=0, le=2)


class Routing(Section):
    """The model for each category."""

    default: Name | None = None
    functional: Name | None = None
    refactoring: Name | None = None
    documentation: Name | None = None
    discussion: Name | None = None


class HeldOut(Section):
    """The comments on which the models are tested."""

    project: GitHubName | None = None
    after: Day = None
    share: float = Field(default=0.3, gt=0, lt=1)
    size: int | None = Field(default=None, gt=0)


class Rated(Audit):
    labels: StudyPath = Field(default=Path("review-labels"), validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _take_the_published_size(cls, given: Any) -> Any:
        is_unsized = isinstance(given, dict) and not given.keys() & {"confidence", "margin"}
        return {"size": 105} | given if is_unsized else given


class Webhook(Section):
    repositories: Annotated[list[GitHubName], _ONE_OR_MANY] = []
    secret_env: Variable = "GITHUB_WEBHOOK_SECRET"


class ReviewStudy(Sources):
    encoder: StudyPath | None = None
    qdrant: Qdrant | None = None
    labeller: Labelling = Labelling()
    router: Literal["tuned_svc", "vote"] = "tuned_svc"
    models: dict[Name, Expert] = {}
    routing: Routing = Field(default=Routing(), validate_default=True)
    k: int = Field(default=3, ge=1, le=MOST_EXAMPLES)
    depths: Annotated[list[Depth], _ONE_OR_MANY] = [0, 1, 3, 5]
    test: HeldOut = HeldOut()
    judge: Prompted | None = None
    calibration: Rated | None = None
    comments: int = Field(default=10, gt=0, le=100)
    webhook: Webhook = Webhook()
    seed: int = Field(default=1, ge=0, lt=2**31)

    @property
    def sources(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Sources.model_fields))

    @property
    def ks(self) -> list[int]:
        """The routing is compared at `k`, and without retrieval."""
        return sorted({0, self.k, *self.depths})

    @property
    def routes(self) -> dict[str, str]:
        return self.routing.model_dump(exclude_none=True)

    @property
    def asked(self) -> dict[str, Prompted]:
        """Every model that costs, by its place in this section."""
        judge = {"judge": self.judge} if self.judge else {}
        return {f"models.{name}": model for name, model in self.models.items()} | judge

    @property
    def served(self) -> set[str]:
        own = (source.github for source in self.corpus if isinstance(source, CorpusRepository))
        return {name.lower() for name in self.webhook.repositories or own}

    @field_validator("models")
    @classmethod
    def _keep_answers_apart(cls, models: dict[str, Expert]) -> dict[str, Expert]:
        seen: dict[tuple[str, str], str] = {}
        for name, own in models.items():
            for identity in (("name", name.lower()), ("`model`", own.model)):
                if (other := seen.setdefault(identity, name)) != name:
                    raise ValueError(f"`{name}` has the {identity[0]} of `{other}`; remove one")
        return models

    @field_validator("routing")
    @classmethod
    def _route_to_models(cls, routing: Routing, info: ValidationInfo) -> Routing:
        models = list(info.data.get("models", {}))
        for category, name in routing:
            if name and name not in models:
                raise ValueError(f"`{category}` goes to `{name}`, which is not among `models`")
        if routing.default or not models:
            return routing
        if models[1:]:
            raise ValueError("say which model takes what no category claims, with `default: NAME`")
        return routing.model_copy(update={"default": models[0]})

    @model_validator(mode="after")
    def _leave_room_for_examples(self) -> Self:
        for name, model in self.models.items():
            needed = model.output + _SMALLEST_PROMPT + _SMALLEST_EXAMPLE * self.ks[-1]
            if model.context < needed:
                raise ValueError(
                    f"for k = {self.ks[-1]}, `{name}` needs a `context` of {needed:,}; raise it, "
                    "or lower `k` and `depths`"
                )
        return self

    @model_validator(mode="after")
    def _require_something_to_judge(self) -> Self:
        if (self.judge or self.calibration) and not self.models:
            raise ValueError("`judge` and `calibration` rate the comments of `models`; add one")
        return self
