"""The keys that name a model behind an endpoint, and that limit what is asked of it."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from agentdebt.core.config.section import Section, Site, StudyPath, Variable

_VLLM = 'vllm serve "$MODEL" --host 127.0.0.1 --port "$PORT" --tensor-parallel-size "$GPUS"'

Endpoint = Annotated[Site, AfterValidator(lambda site: site.removesuffix("/chat/completions"))]


class AnyModel(Section):
    # Comes after the attempts, so it stays out of the settings that they and a freeze go by.
    test_results: StudyPath | None = Field(default=None, exclude=True)
    """[Which of its patches pass their tests](study-file.md#test-results)."""


class Prices(Section):
    """Per million tokens, in the budget's currency."""

    input: float = Field(ge=0)
    """Of the prompt."""
    output: float = Field(ge=0)
    """Of the answer."""
    cached_input: float | None = Field(default=None, ge=0)
    """Of the prompt's cached part. Without it, `input` applies."""


class Serve(Section):
    """A server that [the workflow starts](../how-to/cluster.md#serving-a-model) for each batch of
    attempts."""

    command: str = Field(default=_VLLM, min_length=1)
    """`sh` runs it with `$MODEL`, `$PORT` and `$GPUS`. It must stay in the foreground."""
    flags: str = ""
    """Appended to `command`."""
    health: str = Field(default="/health", pattern=r"^/\S*$")
    """The path that answers 200 when the server is ready."""
    start_minutes: float = Field(default=60.0, gt=0)
    """How long that may take."""
    at_once: int = Field(default=32, gt=0)
    """Attempts at a time."""
    batch: int = Field(default=2000, gt=0)
    """The most attempts per load of the model."""
    gpus: int = Field(default=1, ge=0)
    """The GPUs that its job asks for."""
    cpus: int = Field(default=16, gt=0)
    """The cores that its job asks for."""
    memory_gb: float = Field(default=128.0, gt=0)
    """The memory that its job asks for."""
    hours: float = Field(default=12.0, gt=0)
    """The time that its job asks for."""


class LiveModel(AnyModel):
    agent: str
    model: str = Field(min_length=1)
    """The id that the endpoint knows it by."""
    endpoint: Endpoint | None = None
    """OpenAI-compatible, up to where `/chat/completions` follows. It must stream."""
    serve: Serve | None = None
    """In place of `endpoint`."""
    api_key_env: Variable | None = None
    """Holds the endpoint's key, if it needs one."""
    prices: Prices | None = None
    """Without them, cost is missing."""
    repetitions: int | None = Field(default=None, ge=1, le=100)
    """Overrides the study's."""

    @property
    def identity(self) -> dict[str, Any]:
        """What tells it from the study's other models."""
        parts = self.model_dump(include={"agent", "model", "command", "version", "mounts"})
        return parts | {"serve": self.serve and (self.serve.command, self.serve.flags)}

    @model_validator(mode="after")
    def _require_one_server(self) -> Self:
        if bool(self.endpoint) == bool(self.serve):
            raise ValueError("give either `endpoint`, or `serve` for the workflow to start one")
        if self.serve and self.model.startswith(("/", "~", ".")):
            raise ValueError(
                "`model` goes into the ledger and the archive, so give a name; put the path into "
                '`serve.command`, with --served-model-name "$MODEL"'
            )
        return self


class Sampling(Section):
    """The gateway sets these, whatever the agent asks for."""

    temperature: float = Field(default=0.0, ge=0, le=2)
    """As in OpenAI's API."""
    top_p: float = Field(default=1.0, gt=0, le=1)
    """As in OpenAI's API."""


def _size(default: float) -> Any:
    """A limit that is no part of a ledger's key or a frozen protocol, unless a study changes it."""
    return Field(default=default, gt=0, le=10_000, exclude_if=lambda given: given == default)


class Limits(Section):
    """Of one attempt."""

    requests: int = Field(default=100, gt=0)
    """Its requests to the model."""
    tokens: int = Field(default=5_000_000, gt=0)
    """Input and output, summed over its requests. The request that passes it is the last."""
    minutes: float = Field(default=30.0, gt=0)
    """Its time, without what an endpoint's failures or a suspension took."""
    context: int = Field(default=128_000, gt=0)
    """Tokens of one request, with the answer. The endpoint must offer at least as many."""
    output: int = Field(default=16_000, gt=0)
    """Tokens of one answer."""
    memory_gb: float = _size(8.0)
    """The memory of all the agent's processes."""
    disk_gb: float = _size(4.0)
    """What the agent's files take, beyond those that it is given."""
    printed_mb: float = _size(100.0)
    """What the agent prints; and likewise its transcript."""

    @model_validator(mode="after")
    def _leave_room_for_input(self) -> Self:
        if self.output >= self.context:
            raise ValueError("`output` is a part of `context`; make it the smaller of the two")
        return self


class Patience(Section):
    """With an endpoint that fails. None of it changes a result."""

    retries: int = Field(default=5, ge=0, le=1000)
    """Further tries after a failure."""
    first_wait_seconds: float = Field(default=4.0, ge=0)
    """Waits then double, or follow `Retry-After`, up to five minutes."""
    silence_seconds: float = Field(default=300.0, gt=0)
    """How long the endpoint may send nothing."""

    def wait(self, earlier_failures: int, asked: float = 0) -> float:
        """Twice as long each time, or what the endpoint asks for; five minutes at most."""
        return min(max(asked, self.first_wait_seconds * 2.0**earlier_failures), 300)


Tool = Literal["read", "edit", "grep", "glob", "bash"]


class Attempts(Section):
    """[The same for every live model](agents.md#the-same-terms-for-every-model)."""

    prompt: StudyPath | None = None
    """[A prompt file](#the-prompt-file), in place of `resources/prompt.yaml`."""
    sampling: Sampling = Sampling()
    """How the model samples."""
    tools: list[Tool] = Field(default=["read", "edit", "grep", "glob"], min_length=1)
    """OpenCode's. With `bash`, the machine's programs affect the results."""
    limits: Limits = Limits()
    """When an attempt is cut short."""
    withhold: list[str] = []
    """More names to keep out of the snapshot. `*` stands for any part of a name."""
    sealed: bool = True
    """Runs the agent in [the sandbox](agents.md#the-sandbox)."""
    patience: Patience = Patience()
    """With an endpoint that fails."""


class Budget(Section):
    """Limits [all that is spent through the ledger](ledger.md#the-budget)."""

    cost: float | None = Field(default=None, ge=0)
    """In the currency of `prices`, which every model that is asked then needs."""
    tokens: int | None = Field(default=None, ge=0)
    """Input and output together."""

    def require_prices(self, name: str, prices: Prices | None) -> None:
        if self.cost is not None and not prices:
            raise ValueError(
                f"`{name}` has no `prices`, so its cost cannot be counted; add them, as zeros "
                "if it is free, or give the budget in `tokens`"
            )


class AskedModel(Section):
    """One that answers single requests, without an agent."""

    model: str = Field(min_length=1)
    """The id that the endpoint knows it by."""
    endpoint: Endpoint
    """OpenAI-compatible, up to where `/chat/completions` follows."""
    api_key_env: Variable | None = None
    """Holds the endpoint's key, if it needs one."""
    prices: Prices | None = None
    """Without them, cost is missing."""
    temperature: float = Field(default=0.0, ge=0, le=2)
    """As in OpenAI's API."""
    output: int = Field(default=4000, gt=0)
    """Tokens of one answer, reasoning included."""
    seconds: float = Field(default=600.0, gt=0)
    """The time limit for one try."""
    at_once: int = Field(default=4, gt=0, le=1000)
    """Requests at a time, in each job."""
    patience: Patience = Patience()
    """With an endpoint that fails."""

    @property
    def live(self) -> LiveModel:
        access = self.model_dump(include={"model", "endpoint", "api_key_env"})
        return LiveModel(agent="none", **access)

    @property
    def sampling(self) -> dict[str, Any]:
        return {"temperature": self.temperature, "max_tokens": self.output}
