"""A model's answer to one request, put together from the chunks of its stream."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agentdebt.core.llm.config import Prices

Json = dict[str, Any]

# A stream gives these in pieces. Any other field, such as a tool call's id, may be repeated whole.
_PIECEWISE = {
    "content",
    "reasoning",
    "reasoning_content",
    "refusal",
    "arguments",
    "text",
    "summary",
}
_SOURCE = ("model", "provider", "system_fingerprint")
_CHARACTERS_PER_TOKEN = 4
_MOST_TOKENS = 10**12
# OpenAI's words for other servers'. Any other reason, such as `abort`, is the server's failure.
FINISH_REASONS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("tool_calls", "function_call", "tool_use"), "tool_calls"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
    **dict.fromkeys(("content_filter", "sensitive"), "content_filter"),
}


class TokenUsage(NamedTuple):
    input: int = 0  # cached or not
    cached: int = 0
    output: int = 0
    estimated: bool = False

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def plus(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(
            self.input + other.input,
            self.cached + other.cached,
            self.output + other.output,
            self.estimated or other.estimated,
        )

    def cost(self, prices: Prices) -> float:
        cached = prices.input if prices.cached_input is None else prices.cached_input
        fresh = self.input - self.cached
        return (fresh * prices.input + self.cached * cached + self.output * prices.output) / 1e6


def estimate_tokens(content: Json) -> int:
    return len(json.dumps(content, ensure_ascii=False)) // _CHARACTERS_PER_TOKEN if content else 0


@dataclass
class Reply:
    message: Json = field(default_factory=dict)
    finish_reason: str | None = None
    usage: Json | None = None  # as the endpoint gave it
    source: Json = field(default_factory=dict)  # what the endpoint says that it ran
    overflow: str | None = None  # its words, if it refused the request as too long

    @property
    def cut_off(self) -> bool:
        """Whether the stream was left before the model had finished."""
        return not (self.finish_reason or self.overflow)

    @property
    def flagged(self) -> bool:
        """Whether the request was turned down before any model saw it."""
        return self.finish_reason == "content_filter" and not (self.message or self.usage)

    def add(self, chunk: Json) -> None:
        """Merge the next chunk of the stream into the reply."""
        if isinstance(usage := chunk.get("usage"), dict):
            self.usage = usage or self.usage
        self.source |= {name: chunk[name] for name in _SOURCE if chunk.get(name)}
        for choice in chunk.get("choices") or ():
            _merge(self.message, choice.get("delta") or {})
            self.finish_reason = choice.get("finish_reason") or self.finish_reason

    def defect(self) -> str | None:
        """Return what is wrong with the finished reply that the model cannot have caused."""
        if not self.finish_reason:
            return "ended before the model had finished"
        calls = self.message.get("tool_calls") or []
        if not (isinstance(calls, list) and all(map(_is_named, calls))):
            return "had a tool call without an id or a name"
        said = any(part for name, part in self.message.items() if name != "role")
        generated = said or (self.usage or {}).get("completion_tokens")
        return None if generated or self.finish_reason == "content_filter" else "had no tokens"

    def used(self, request: Json) -> TokenUsage:
        """Return the tokens that the endpoint reported, or an estimate if it reported none."""
        if self.overflow or self.flagged:
            return TokenUsage()
        usage = self.usage or {}
        if not (given := _count(usage, "prompt_tokens")):
            return TokenUsage(estimate_tokens(request), 0, estimate_tokens(self.message), True)
        cached = _count(usage.get("prompt_tokens_details"), "cached_tokens")
        # Some servers count reasoning only in the total.
        rest = _count(usage, "total_tokens") - given
        return TokenUsage(given, min(cached, given), max(_count(usage, "completion_tokens"), rest))


def _is_named(call: Json) -> bool:
    function = call.get("function")
    return isinstance(function, dict) and None not in (call.get("id"), function.get("name"))


def _count(counts: object, name: str) -> int:
    """Return a count of tokens, or 0 for any other value, which would spoil the ledger's total."""
    value = counts.get(name) if isinstance(counts, dict) else None
    return int(value) if isinstance(value, int | float) and 0 < value < _MOST_TOKENS else 0


def _merge(whole: Json, delta: Json) -> None:
    for name, part in delta.items():
        if isinstance(part, dict):
            whole[name] = whole.get(name) or {}
            _merge(whole[name], part)
        elif isinstance(part, list):
            whole[name] = whole.get(name) or []
            for item in part:
                _merge(_slot(whole[name], item), item)
        elif name in _PIECEWISE and whole.get(name) and part:
            whole[name] += part
        elif not whole.get(name):
            whole[name] = part


def _slot(items: list[Json], item: Json) -> Json:
    """Return the item that a piece continues, or append a new one.

    The index alone does not tell: some servers give 0 to all tool calls, or to all reasoning.
    """
    for earlier in reversed(items):
        same_id = not item.get("id") or item["id"] == earlier.get("id")
        same_type = len({item.get("type"), earlier.get("type")} - {None, ""}) < 2
        if earlier.get("index") == item.get("index") and same_id and same_type:
            return earlier
    items.append({})
    return items[-1]
