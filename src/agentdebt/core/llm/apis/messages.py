"""Anthropic's Messages."""

import json
import re
from collections.abc import Iterator, Sequence

from agentdebt.core.llm.apis.format import ApiFormat, StreamError, label, refuse_state, require_kind
from agentdebt.core.llm.apis.parts import (
    count,
    inner,
    listed,
    objects,
    only,
    text_of,
    without,
    woven,
)
from agentdebt.core.llm.reply import Json, Reply, TokenUsage
from agentdebt.core.llm.turns import Call, Tool, Turn

_AGENTS_TOOL = re.compile(r"custom|(bash|text_editor|memory)_\d+")  # It runs these itself.
_THINKING = "thinking", "redacted_thinking"
_BLOCKS = {"text", "image", "document", "tool_use", "tool_result", *_THINKING}
# Any other reason is the server's failure: `pause_turn` belongs to hosted tools, and a reply with
# `schema_enforcement_failed` must be discarded.
_STOP_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}
_FILTERED = "blocked by content filtering"
# Any other fault of a signature is a server's or a proxy's, and must not pass in silence.
_STALE = re.compile(r"bound to a different conversation|in the latest assistant message cannot be")
# A stream gives these in pieces, each in a delta of this type.
_DELTAS = {
    "text": "text_delta",
    "thinking": "thinking_delta",
    "signature": "signature_delta",
    "partial_json": "input_json_delta",
}
_MARK = {"cache_control": {"type": "ephemeral"}}


class Messages(ApiFormat):
    name, path, counting_path = "messages", "/messages", "/messages/count_tokens"
    instructions = "system"

    def headers(self, key: str | None) -> dict[str, str]:
        # Anthropic reads the first, and servers that imitate it often only the second.
        keys = {"x-api-key": key} | super().headers(key) if key else {}
        return keys | {"anthropic-version": "2023-06-01"}

    def body(self, request: Json) -> Json:
        """Return the request with marks for the cache, unless `extra_body` has its own.

        Nothing is cached without a mark. One ends what all attempts share, one this request, and
        one the request before it, since the server looks back only 20 blocks from a mark.
        """
        body = request | {"stream": True}
        if "cache_control" in request:
            return without(body, *() if request["cache_control"] else ("cache_control",))
        for shared in [name for name in ("system", "tools") if request.get(name)][:1]:
            body[shared] = _marked(request[shared])
        body["messages"] = messages = list(request["messages"])
        for at in [at for at, own in enumerate(messages) if own.get("role") == "user"][-2:]:
            messages[at] = messages[at] | {"content": _marked(messages[at]["content"])}
        return body

    def add(self, reply: Reply, event: Json) -> None:
        kind, delta = event.get("type"), inner(event, "delta")
        if problem := event.get("error"):
            if _FILTERED not in str(problem):
                status = _STATUSES.get(str(inner(event, "error").get("type")))
                raise StreamError("the endpoint reported an error", problem, status)
            _end(reply, "content_filter")
        elif kind == "message_start":
            # Its count of output is of the first few tokens, and a filter leaves no later one.
            reply.usage = without(inner(event["message"], "usage"), "output_tokens") or None
            reply.source |= only(event["message"], "model", "provider")
        elif kind == "content_block_start":
            reply.message.setdefault("content", []).append(dict(event["content_block"]))
        elif kind == "content_block_delta":
            block = reply.message["content"][event["index"]]
            for name, piece in only(delta, *_DELTAS).items():
                block[name] = (block.get(name) or "") + piece
        elif kind == "message_delta":
            # Its counts are totals, and it need not repeat those of the start.
            counts = {name: value for name, value in inner(event, "usage").items() if value}
            reply.usage = (reply.usage or {}) | counts or None
            if reason := delta.get("stop_reason"):
                if reason not in _STOP_REASONS:
                    raise StreamError("the endpoint broke off its reply", reason)
                _end(reply, _STOP_REASONS[reason])
                reply.message |= only(delta, "stop_sequence")

    def counted(self, usage: Json) -> TokenUsage:
        cached = count(usage, "cache_read_input_tokens")
        written = count(usage, "cache_creation_input_tokens")
        given = count(usage, "input_tokens") + cached + written  # It leaves those two out.
        return TokenUsage(given, cached, count(usage, "output_tokens"), False, written)

    def accepted(self, asked: Json) -> Json:
        refuse_state(asked, "container", "mcp_servers")
        own = only(asked, "tool_choice", "stop_sequences")
        if system := _blocks(asked.get("system")):
            own["system"] = system
        for tool in listed(asked.get("tools"), "`tools`"):
            if not _AGENTS_TOOL.fullmatch(str(tool.get("type") or "custom")):
                require_kind(tool, (), "a tool")
            own.setdefault("tools", []).append(without(tool, "cache_control"))
        if shape := only(inner(asked, "output_config"), "format"):
            own["output_config"] = shape
        messages = (
            {"role": message.get("role"), "content": _blocks(message.get("content"))}
            for message in listed(asked.get("messages"), "`messages`")
        )
        return own | {"messages": [message for message in messages if message["content"]]}

    def whole(self, reply: Reply) -> Json:
        blocks = [without(block, "partial_json") for block in objects(reply.message.get("content"))]
        sequence = reply.message.get("stop_sequence")
        reasons = (name for name, own in _STOP_REASONS.items() if own == reply.finish_reason)
        reason = "stop_sequence" if sequence else next(reasons, None)
        about = {"id": f"msg_{label(reply.message)}", "type": "message", "role": "assistant"}
        return about | {
            "model": reply.source.get("model", "model"),
            "content": blocks,
            "stop_reason": reason,
            "stop_sequence": sequence,
            "usage": {"input_tokens": 0, "output_tokens": 0} | (reply.usage or {}),
        }

    def events(self, reply: Reply) -> Iterator[Json | str]:
        whole, unknown = self.whole(reply), {"stop_reason": None, "stop_sequence": None}
        yield {"type": "message_start", "message": whole | unknown | {"content": []}}
        for index, block in enumerate(objects(reply.message.get("content"))):
            pieces = only(block, *_DELTAS)
            start = without(block, "partial_json") | dict.fromkeys(
                without(pieces, "partial_json"), ""
            )
            if block.get("type") == "tool_use":
                start["input"], pieces = {}, {"partial_json": _call(block).arguments}
            yield {"type": "content_block_start", "index": index, "content_block": start}
            for name, piece in pieces.items():
                delta = {"type": _DELTAS[name], name: piece}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {name: whole[name] for name in unknown}
        yield {"type": "message_delta", "delta": ending, "usage": whole["usage"]}
        yield {"type": "message_stop"}

    def error(self, message: str, code: str = "refused") -> Json:
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def too_long(self, words: str) -> Json:
        return self.error(f"prompt is too long: {words}")

    def has_reasoning(self, reply: Reply) -> bool:
        return any(map(_is_thinking, objects(reply.message.get("content"))))

    def restored(self, copy: list[Json], reply: Reply) -> list[Json]:
        came = objects(reply.message.get("content"))
        return [copy[0] | {"content": woven(copy[0]["content"], came, _is_thinking)}]

    def is_the_models(self, item: Json) -> bool:
        return item.get("role") == "assistant"

    def is_stale(self, refusal: str) -> bool:
        return bool(_STALE.search(refusal))

    def said(self, reply: Reply) -> Turn:
        return self.read([reply.message | {"role": "assistant"}])[0]

    def read(self, group: list[Json]) -> list[Turn]:
        role, content = str(group[0].get("role")), group[0].get("content")
        results = [
            Turn("tool", text_of(block.get("content")), answers=text_of(block.get("tool_use_id")))
            for block in objects(content)
            if block.get("type") == "tool_result" and role == "user"
        ]
        calls = (_call(block) for block in objects(content) if block.get("type") == "tool_use")
        turn = Turn(role, text_of(content), text_of(objects(content), "thinking"), tuple(calls))
        return results + ([turn] if turn.text or not results else [])

    def spelt(self, turns: Sequence[Turn], tools: Sequence[Tool]) -> Json:
        messages: list[Json] = []
        for turn in turns:
            role, blocks = turn.role, _blocks(turn.text)
            if role == "tool":
                result = {"type": "tool_result", "tool_use_id": turn.answers, "content": turn.text}
                role, blocks = "user", [result]
            for call in turn.calls:
                made = {"id": call.id, "name": call.name, "input": call.parsed or {}}
                blocks.append({"type": "tool_use"} | made)
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += blocks
        offered = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in tools
        ]
        return {"messages": messages} | ({"tools": offered} if tools else {})


def _is_thinking(block: Json) -> bool:
    return block.get("type") in _THINKING


def _blocks(content: object) -> list[Json]:
    """Return an agent's content as blocks, without its thinking and its marks for the cache.

    Its marks move with each request, and could ask for a lifetime that costs more.
    """
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    blocks = []
    for block in listed(content, "`content`"):
        require_kind(block, _BLOCKS, "content")
        if block["type"] in ("image", "document"):
            require_kind(inner(block, "source"), {"base64", "text"}, "a source")
        if not isinstance(block.get("content"), str | None):
            block = block | {"content": _blocks(block["content"])}
        # A model may give an empty text, but none may be sent.
        if not _is_thinking(block) and block.get("text") != "":
            blocks.append(without(block, "cache_control"))
    return blocks


def _marked(given: list[Json] | str) -> list[Json]:
    blocks = _blocks(given) if isinstance(given, str) else given
    return blocks[:-1] + [last | _MARK for last in blocks[-1:]]


def _end(reply: Reply, reason: str) -> None:
    reply.finish_reason = reason
    reply.message = {"content": list(map(_closed, reply.message.get("content", ())))}


def _closed(block: Json) -> Json:
    """Return a block with its tool's input parsed. One that was cut keeps `partial_json`."""
    if not block.get("partial_json"):
        return without(block, "partial_json")
    parsed = _call(block).parsed
    return block if parsed is None else without(block, "partial_json") | {"input": parsed}


def _call(block: Json) -> Call:
    arguments = text_of(block.get("partial_json")) or json.dumps(block.get("input", {}))
    return Call(text_of(block.get("id")), text_of(block.get("name")), arguments)
