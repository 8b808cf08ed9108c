"""The keys that name a model behind an endpoint, and that limit what is asked of it."""

from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field

from agentdebt.core.config.section import Section, Site, Variable

Endpoint = Annotated[Site, AfterValidator(lambda site: site.removesuffix("/chat/completions"))]


class Connection(NamedTuple):
    """What a client needs to reach a model."""

    model: str
    endpoint: str
    api_key_env: str | None = None
    is_local: bool = False  # The workflow has started its server, so no proxy applies.


class Prices(Section):
    """Per million tokens, in the budget's currency."""

    input: float = Field(ge=0)
    """Of the prompt."""
    output: float = Field(ge=0)
    """Of the answer."""
    cached_input: float | None = Field(default=None, ge=0)
    """Of the prompt's cached part. Without it, `input` applies."""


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
    def connection(self) -> Connection:
        return Connection(self.model, self.endpoint, self.api_key_env)

    @property
    def sampling(self) -> dict[str, Any]:
        return {"temperature": self.temperature, "max_tokens": self.output}
