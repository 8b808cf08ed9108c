"""The `review` section of a study file."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from agentdebt.core.config.github import GITHUB_API, GitHubName
from agentdebt.core.config.section import (
    ONE_OR_MANY,
    DateOrder,
    Day,
    Name,
    Section,
    Seed,
    Site,
    StudyPath,
    Variable,
    chosen_by_key,
)
from agentdebt.core.llm.config import AskedModel
from agentdebt.core.rating.config import Audit

MOST_EXAMPLES = 20

_SMALLEST_PROMPT, _SMALLEST_EXAMPLE = 1000, 250  # tokens
_TABLE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")

Depth = Annotated[int, Field(ge=0, le=MOST_EXAMPLES)]
# It is left out when the settings are serialized, since it changes no result.
Shared = Annotated[bool, Field(exclude=True)]


class CorpusFile(Section):
    file: StudyPath
    """A JSON, CSV or Parquet file in crc-py-dataset's format, or a folder of them."""
    model_labelled: bool = False
    """Says that a model gave its labels. The labeller is then neither trained nor scored on them.
    """
    date_order: DateOrder | None = None
    """How to read dates like 01/02/2017, if the file's other dates do not settle it."""
    shared: Shared = False
    """The reviewer [may quote it](../how-to/reviewer.md#whose-reviews-it-quotes) in any repository.
    Say so of a public data set."""

    @property
    def files(self) -> list[Path]:
        """The file itself, or the tables in it if it is a folder."""
        if not self.file.is_dir():
            return [self.file]
        inside = (own for own in self.file.glob("[!.~]*") if own.is_file())
        return sorted(own for own in inside if own.suffix.lower() in _TABLE_SUFFIXES)


class CorpusRepository(Section):
    github: GitHubName
    """A repository. The first comment of each thread on its closed pull requests is taken."""
    shared: Shared = False
    """The reviewer [may quote it](../how-to/reviewer.md#whose-reviews-it-quotes) in any repository,
    even if it is private."""


class Trending(Section):
    """The most starred of GitHub's new repositories in one language."""

    trending: str = Field(pattern=r"^[\w+#. -]+$")
    """The language, as GitHub names it."""
    top: int = Field(default=10, gt=0, le=100)
    """How many repositories to take."""
    days: int = Field(default=90, gt=0, le=3650)
    """Only repositories created within so many days count."""


_ONE_SOURCE = chosen_by_key(
    {"file": CorpusFile, "github": CorpusRepository, "trending": Trending},
    "give one of `file: PATH`, `github: OWNER/NAME` and `trending: LANGUAGE`, or a list of such",
)
Source = Annotated[CorpusFile | CorpusRepository | Trending, _ONE_SOURCE]


class CorpusKeys(Section):
    """The keys that decide which comments the corpus has."""

    corpus: Annotated[list[Source], ONE_OR_MANY, Field(min_length=1)]
    """Where the past reviews [come from](../method/review.md#the-corpus): one source, or a list."""
    api: Site = GITHUB_API
    """The address of GitHub's API. For Enterprise Server, it is `https://HOST/api/v3`."""
    token_env: Variable | None = None
    """The environment variable with a token. For api.github.com, the default is `GITHUB_TOKEN`."""
    since: Day = date(2024, 6, 1)
    """From GitHub, take only pull requests opened on this day or later. `null` takes all."""

    @property
    def files(self) -> list[Path]:
        return [file for own in self.corpus if isinstance(own, CorpusFile) for file in own.files]

    @property
    def fetched(self) -> dict[str, CorpusRepository | Trending]:
        """The sources to fetch from GitHub, keyed by their id in the ledger."""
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
    """The classifier: our `tuned_svc`, or the paper's `linear_svc`."""
    threshold: float = Field(default=0.7, gt=0, lt=1)
    """The confidence above which self-training accepts a label."""
    rounds: int = Field(default=3, ge=1, le=100)
    """The most rounds of self-training. One round is the paper's Algorithm 1."""


class Qdrant(Section):
    url: Site
    """The server's address with its port, as in `http://localhost:6333`."""
    api_key_env: Variable | None = None
    """The environment variable that holds the server's key, if it needs one."""


class Prompted(AskedModel):
    """A model that reviews or judges. Its prompts are cut to fit its context."""

    context: int = Field(default=4096, gt=0)
    """The most tokens of one request and its answer together."""
    output: int = Field(default=512, gt=0)
    """The most tokens of one answer, reasoning included."""

    @model_validator(mode="after")
    def _leave_room_for_input(self) -> Self:
        if self.context - self.output < _SMALLEST_PROMPT:
            raise ValueError(
                f"`output` is a part of `context`, and the prompt needs {_SMALLEST_PROMPT:,} "
                "tokens more; change either"
            )
        return self


class Expert(Prompted):
    temperature: float | None = Field(default=0.1, ge=0, le=2)
    """The sampling temperature, as in OpenAI's API. With `null`, none is sent."""


class Routing(Section):
    """Which model writes each category of comment. Each value is a name from `models`."""

    default: Name | None = None
    """The model for any category that names none. With only one model, it is that one."""
    functional: Name | None = None
    """The model for functional comments."""
    refactoring: Name | None = None
    """The model for comments on refactoring."""
    documentation: Name | None = None
    """The model for comments on documentation."""
    discussion: Name | None = None
    """The model for discussion."""


class HeldOut(Section):
    """Which comments are held out for testing: the latest. The earlier ones are indexed."""

    repository: GitHubName | None = None
    """Test only this repository's comments. Without it, those of all are tested."""
    since: Day = None
    """Test the comments from this day on (UTC), in place of `share`."""
    share: float = Field(default=0.3, gt=0, lt=1)
    """The share of the comments to test."""
    size: int | None = Field(default=None, gt=0)
    """Test only a random sample of this size. A larger sample contains any smaller one."""


class ReviewCalibration(Audit):
    """Raters check [the generated comments](../method/review.md#raters)."""

    size: int | None = Field(default=105, gt=0)
    """How many comments to draw, unless `confidence` or `margin` is given."""
    labels: StudyPath = Field(default=Path("review-labels"), validate_default=True)
    """The folder of the filled sheets, which is only read. It must lie outside `results/`."""


class Webhook(Section):
    repositories: Annotated[list[GitHubName], ONE_OR_MANY] = []
    """The repositories to review. Without any, they are the corpus's `github` sources."""
    secret_env: Variable = "GITHUB_WEBHOOK_SECRET"
    """The environment variable that holds the webhook's secret."""


class ReviewStudy(CorpusKeys):
    """See [the Review study](../method/review.md) and [the reviewer](../how-to/reviewer.md)."""

    encoder: StudyPath | None = None
    """A folder with `tokenizer.json` and `onnx/model.onnx` of `Xenova/all-MiniLM-L6-v2`. Without
    it, they are downloaded."""
    qdrant: Qdrant | None = None
    """A Qdrant server to use in place of the embedded index."""
    labeller: Labelling = Labelling()
    """How the comments that have no category get one."""
    router: Literal["tuned_svc", "vote"] = "tuned_svc"
    """What guesses a change's category: our `tuned_svc`, or the paper's `vote`."""
    models: dict[Name, Expert] = {}
    """The models that write comments, by name."""
    routing: Routing = Field(default=Routing(), validate_default=True)
    """The model for each category."""
    k: int = Field(default=3, ge=1, le=MOST_EXAMPLES)
    """How many past reviews are in the reviewer's prompt, and in the comparison of routings."""
    depths: Annotated[list[Depth], ONE_OR_MANY] = [0, 1, 3, 5]
    """The values of k to evaluate. 0 and `k` always are."""
    test: HeldOut = HeldOut()
    """The comments on which the models are tested."""
    judge: Prompted | None = None
    """A model that scores the generated comments."""
    calibration: ReviewCalibration | None = None
    """Has people rate a sample of the generated comments. `{}` takes the defaults."""
    comments: int = Field(default=10, gt=0, le=100)
    """The most comments that the reviewer writes on one change."""
    webhook: Webhook = Webhook()
    """The settings of `agentdebt serve`."""
    seed: Seed = 1
    """The random seed of the folds, the test sample and the bootstrap."""

    @property
    def sources(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(CorpusKeys.model_fields))

    @property
    def ks(self) -> list[int]:
        """Every k to evaluate. The comparison of routings needs both `k` and 0."""
        return sorted({0, self.k, *self.depths})

    @property
    def routes(self) -> dict[str, str]:
        """The model's name for each category that has one, and for `default`."""
        return self.routing.model_dump(exclude_none=True)

    @property
    def asked(self) -> dict[str, Prompted]:
        """Every model that is asked, and so may cost money, by its key in this section."""
        judge = {"judge": self.judge} if self.judge else {}
        return {f"models.{name}": model for name, model in self.models.items()} | judge

    @property
    def served(self) -> set[str]:
        """The repositories that the webhook reviews, in lower case."""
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
