"""The interface behind which each API keeps its own spelling.

A *request* is in the API's own form, but calls its limit on output `max_tokens` and lacks whatever
`body` adds. That is also how a transcript keeps it.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import ClassVar

from agentdebt.core.llm.apis.parts import text_of
from agentdebt.core.llm.reply import Json, Reply, TokenUsage, estimate_tokens
from agentdebt.core.llm.turns import Tool, Turn


class StreamError(Exception):
    """The endpoint said in its stream that it failed. `status` is what HTTP would have had."""

    def __init__(self, problem: str, words: object, status: int | None = None) -> None:
        super().__init__(problem)
        self.words, self.status = words, status


class ApiFormat(ABC):
    """How one API spells requests and replies."""

    name: ClassVar[str]
    path: ClassVar[str]  # after the endpoint's address
    history: ClassVar[str] = "messages"  # the field that lists the conversation
    instructions: ClassVar[str] = ""  # the field for a system prompt, if it has its own
    counting_path: ClassVar[str | None] = None  # where a client may ask for a request's size
    # For the words with which some servers refuse a body, how to change it so that they take it.
    concessions: ClassVar[Mapping[str, Callable[[Json], Json]]] = {}

    # Towards the endpoint

    def headers(self, key: str | None) -> dict[str, str]:
        """Return the headers of every request to the endpoint."""
        return {"Authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def body(self, request: Json) -> Json:
        """Return what is sent for a request, but for the model's id. It asks for a stream."""

    @abstractmethod
    def add(self, reply: Reply, event: Json) -> None:
        """Merge the stream's next event into the reply, or raise StreamError."""

    @abstractmethod
    def counted(self, usage: Json) -> TokenUsage:
        """Return the tokens in the endpoint's count."""

    def used(self, request: Json, reply: Reply) -> TokenUsage:
        """Return the tokens that the endpoint reported, or an estimate if it reported none."""
        if reply.overflow or reply.flagged:
            return TokenUsage()
        usage, guess = self.counted(reply.usage or {}), estimate_tokens(reply.message)
        if not usage.input:
            return TokenUsage(estimate_tokens(request), 0, guess, True)
        is_uncounted = not usage.output and any(self.said(reply)[1:])
        if is_uncounted or (reply.cut_off and usage.output < guess):
            usage = usage._replace(output=guess, estimated=True)
        cached = min(usage.cached, usage.input)
        return usage._replace(cached=cached, written=min(usage.written, usage.input - cached))

    def defect(self, reply: Reply) -> str | None:
        """Return what is wrong with an ended stream that the model cannot have caused."""
        if not reply.finish_reason:
            return "ended before the model had finished"
        said = self.said(reply)
        if not self.has_named_calls(reply):
            return "had a tool call without an id or a name"
        generated = any(said[1:]) or self.counted(reply.usage or {}).output
        is_withheld = reply.finish_reason in ("content_filter", "tool_calls")
        return None if generated or is_withheld else "had no tokens"

    def has_named_calls(self, reply: Reply) -> bool:
        return all(call.id and call.name for call in self.said(reply).calls)

    # Towards an agent

    @abstractmethod
    def accepted(self, asked: Json) -> Json:
        """Return the part of an agent's request that is the agent's to choose.

        Raise ValueError if it asks for a hosted tool, or for anything that the provider would have
        to fetch or to have stored.
        """

    @abstractmethod
    def whole(self, reply: Reply) -> Json:
        """Return a reply as one body."""

    @abstractmethod
    def events(self, reply: Reply) -> Iterator[Json | str]:
        """Yield the data of a reply's stream. An object's `type` is its event's name."""

    def error(self, message: str, code: str = "refused") -> Json:
        """Return the body of a refusal with the status 400."""
        return {"error": {"message": message, "type": "invalid_request_error", "code": code}}

    def too_long(self, words: str) -> Json:
        """Return the refusal of a long request, in the words by which clients know it."""
        message = f"This model's maximum context length is exceeded: {words}"
        return self.error(message, "context_length_exceeded")

    def too_long_events(self, words: str) -> Sequence[Json]:
        """Return the same as a stream, if that is how the API tells a client that streams."""
        return ()

    # What the server sent for the next turn

    @abstractmethod
    def has_reasoning(self, reply: Reply) -> bool:
        """Return whether a reply has reasoning or a signature, readable or not."""

    @abstractmethod
    def restored(self, copy: list[Json], reply: Reply) -> list[Json]:
        """Return an agent's copy of a reply, with the reasoning and signatures that came."""

    @abstractmethod
    def is_the_models(self, item: Json) -> bool:
        """Return whether an item of the conversation is a reply, or a part of one."""

    def grouped(self, history: list[Json]) -> Iterator[list[Json]]:
        """Yield the conversation's items, with those of one reply together."""
        return ([item] for item in history)

    def is_stale(self, refusal: str) -> bool:
        """Return whether a refusal means that earlier reasoning no longer fits the conversation."""
        return False

    # The neutral view

    @abstractmethod
    def said(self, reply: Reply) -> Turn:
        """Return the text, reasoning and calls of a reply."""

    @abstractmethod
    def read(self, group: list[Json]) -> list[Turn]:
        """Return the turns in one of the groups that `grouped` yields."""

    def turns(self, request: Json) -> list[Turn]:
        """Return a request's conversation, with its instructions first."""
        system, groups = (
            text_of(request.get(self.instructions)),
            self.grouped(request[self.history]),
        )
        rest = [turn for group in groups for turn in self.read(group)]
        return [Turn("system", system), *rest] if system else rest

    @abstractmethod
    def spelt(self, turns: Sequence[Turn], tools: Sequence[Tool]) -> Json:
        """Return the request of an agent that has had these turns, and keeps no reasoning."""


def refuse_state(asked: Json, *names: str) -> None:
    """Raise if a request leans on the provider, so that it would mean less without a field."""
    for name in names:
        if asked.get(name):
            raise ValueError(f"`{name}` is not served; a request must hold all that it needs")


def require_kind(given: Json, kinds: Container[str | None], what: str) -> None:
    kind = given.get("type")
    if not (isinstance(kind, str | None) and kind in kinds):
        raise ValueError(f"{what} of the type {str(kind)[:60]!r} is not served")


def label(content: object) -> str:
    """Return an id that depends only on the content, so that it is the same after a resume."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
