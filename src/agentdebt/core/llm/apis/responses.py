"""OpenAI's Responses, used without anything stored at the provider."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from agentdebt.core.llm.apis.format import ApiFormat, StreamError, label, refuse_state, require_kind
from agentdebt.core.llm.apis.parts import (
    count,
    inner,
    is_inline,
    listed,
    objects,
    only,
    text_of,
    without,
    woven,
)
from agentdebt.core.llm.reply import Json, Reply, TokenUsage
from agentdebt.core.llm.turns import Call, Tool, Turn

# The agent runs these tools itself. For each kind of call, this is the field with its arguments.
_TOOLS = {"function", "custom", "namespace", "local_shell", "apply_patch"}
_CALLS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "local_shell_call": "action",
    "apply_patch_call": "operation",
}
_ITEMS = {"message", "reasoning", "additional_tools", *_CALLS, *(f"{c}_output" for c in _CALLS)}
# An item's `id` is not among these: an agent makes one up for each session, or names a stored item.
_ITEM_FIELDS = (
    *("type", "role", "content", "phase", "status", "call_id", "name", "namespace", "output"),
    *(*_CALLS.values(), "tools"),
)
_PARTS = {"input_text", "output_text", "refusal", "input_image", "input_file"}
_INCOMPLETE = {"max_output_tokens": "length", "content_filter": "content_filter"}
_STATUSES = {
    **dict.fromkeys(("context_length_exceeded", "invalid_prompt", "data_residency_mismatch"), 400),
    **dict.fromkeys(("bio_policy", "cyber_policy", "misalignment_policy_violation"), 400),
    "insufficient_quota": 402,
}
_STREAMED = {
    "function_call": "response.function_call_arguments",
    "custom_tool_call": "response.custom_tool_call_input",
}


class Responses(ApiFormat):
    name, path, history = "responses", "/responses", "input"
    counting_path, instructions = "/responses/input_tokens", "instructions"
    concessions = {  # noqa: RUF012
        "Encrypted content is not supported": lambda body: without(body, "include")
    }

    def body(self, request: Json) -> Json:
        # The key leads an attempt's requests to one cache. An agent's own changes with each start.
        opening = list(takewhile(lambda item: not self.is_the_models(item), request["input"]))
        key = label([request.get("instructions"), opening])
        usual = {"include": ["reasoning.encrypted_content"], "prompt_cache_key": key}
        limit = only({"max_output_tokens": request.get("max_tokens")}, "max_output_tokens")
        return usual | without(request, "max_tokens") | limit | {"store": False, "stream": True}

    def add(self, reply: Reply, event: Json) -> None:
        kind, response = event.get("type"), inner(event, "response")
        reply.usage = inner(response, "usage") or reply.usage
        reply.source |= only(response, "model", "provider", "service_tier")
        problem = event.get("error") or response.get("error")
        if problem or kind in ("error", "response.failed"):
            problem = problem or without(event, "response")
            code = problem.get("code") if isinstance(problem, dict) else None
            status = code if isinstance(code, int) else _STATUSES.get(str(code))
            raise StreamError("the endpoint reported an error", problem, status)
        if kind == "response.output_item.added":
            reply.message.setdefault("output", [])
        elif kind == "response.output_item.done":
            reply.message = {"output": [*reply.message.get("output", ()), dict(event["item"])]}
        elif kind in ("response.completed", "response.incomplete"):
            output = objects(response.get("output")) or reply.message.get("output", [])
            reply.message = {"output": output}
            reply.finish_reason = "tool_calls" if self.said(reply).calls else "stop"
            # vLLM sends `response.completed` whatever the status.
            if kind == "response.incomplete" or response.get("status") not in ("completed", None):
                reason = inner(response, "incomplete_details").get("reason")
                reply.finish_reason = _INCOMPLETE.get(reason)  # type: ignore[arg-type]
                if not reply.finish_reason:
                    raise StreamError("the endpoint broke off its reply", reason)
        elif str(kind).endswith(".delta"):  # This is kept only if the stream is cut off.
            reply.message["unfinished"] = reply.message.get("unfinished", "") + event["delta"]

    def counted(self, usage: Json) -> TokenUsage:
        given, details = count(usage, "input_tokens"), usage.get("input_tokens_details")
        output = max(count(usage, "output_tokens"), count(usage, "total_tokens") - given)
        cached, written = count(details, "cached_tokens"), count(details, "cache_write_tokens")
        return TokenUsage(given, cached, output, False, written)

    def accepted(self, asked: Json) -> Json:
        refuse_state(asked, "previous_response_id", "conversation", "prompt", "background")
        own = only(asked, "instructions", "tools", "tool_choice", "parallel_tool_calls")
        if not isinstance(own.get("instructions", ""), str):
            raise ValueError("`instructions` must be a text")
        _check_tools(asked.get("tools"))
        if isinstance(own.get("tool_choice"), dict):
            require_kind(own["tool_choice"], {*_TOOLS, "allowed_tools"}, "a tool")
            _check_tools(own["tool_choice"].get("tools"))
        if shape := only(inner(asked, "text"), "format"):
            own["text"] = shape
        given = asked.get("input")
        given = [{"role": "user", "content": given}] if isinstance(given, str) else given
        items = map(_item, listed(given, "`input`"))
        return own | {"input": [item for item in items if not _is_reasoning(item)]}

    def whole(self, reply: Reply) -> Json:
        reason = next((r for r, own in _INCOMPLETE.items() if own == reply.finish_reason), None)
        used = self.counted(reply.usage or {})
        reasoning = count(inner(reply.usage, "output_tokens_details"), "reasoning_tokens")
        cache = {"cached_tokens": used.cached, "cache_write_tokens": used.written}
        usage = {"input_tokens": used.input, "input_tokens_details": cache}
        usage |= {"output_tokens": used.output, "total_tokens": used.tokens}
        return _opened(reply) | {
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": reply.message.get("output", []),
            "usage": usage | {"output_tokens_details": {"reasoning_tokens": reasoning}},
        }

    def events(self, reply: Reply) -> Iterator[Json | str]:
        whole = self.whole(reply)
        events: list[Json] = [{"type": "response.created", "response": _opened(reply)}]
        for at, item in enumerate(whole["output"]):
            events += (event | {"output_index": at} for event in _events_of(item))
        events.append({"type": f"response.{whole['status']}", "response": whole})
        return (event | {"sequence_number": at} for at, event in enumerate(events))

    def too_long_events(self, words: str) -> Sequence[Json]:
        # Codex reads only the last of these, and the AI SDK only the one before it.
        opened, (error,) = _opened(Reply()), self.too_long(words).values()
        failed = opened | {"status": "failed", "error": only(error, "code", "message")}
        return [
            {"type": "response.created", "sequence_number": 0, "response": opened},
            error | {"type": "error", "sequence_number": 1, "error": error},
            {"type": "response.failed", "sequence_number": 2, "response": failed},
        ]

    def has_reasoning(self, reply: Reply) -> bool:
        return any(map(_is_reasoning, objects(reply.message.get("output"))))

    def restored(self, copy: list[Json], reply: Reply) -> list[Json]:
        came = [only(item, *item) for item in objects(reply.message.get("output"))]
        return woven(copy, came, _is_reasoning, _joined)

    def is_the_models(self, item: Json) -> bool:
        return item.get("role") == "assistant" or item.get("type") in ("reasoning", *_CALLS)

    def grouped(self, history: list[Json]) -> Iterator[list[Json]]:
        for is_reply, items in groupby(history, self.is_the_models):
            run = list(items)
            yield from [run] if is_reply else ([item] for item in run)

    def said(self, reply: Reply) -> Turn:
        return _turn(objects(reply.message.get("output")))

    def read(self, group: list[Json]) -> list[Turn]:
        item = group[0]
        if self.is_the_models(item):
            return [_turn(group)]
        if "call_id" in item:
            return [Turn("tool", text_of(item.get("output")), answers=text_of(item["call_id"]))]
        role = "user" if item.get("role") == "user" else "system"
        return [Turn(role, text_of(item["content"]))] if "content" in item else []

    def spelt(self, turns: Sequence[Turn], tools: Sequence[Tool]) -> Json:
        items: list[Json] = []
        for turn in turns:
            if turn.role == "tool":
                result = {"call_id": turn.answers, "output": turn.text}
                items.append({"type": "function_call_output"} | result)
            elif turn.text:
                items.append({"role": turn.role, "content": turn.text})
            for call in turn.calls:
                made = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
                items.append({"type": "function_call"} | made)
        offered = [{"type": "function", "strict": False} | tool._asdict() for tool in tools]
        return {"input": items} | ({"tools": offered} if tools else {})


def _is_reasoning(item: Json) -> bool:
    return item.get("type") == "reasoning"


def _check_tools(tools: object) -> None:
    for tool in listed(tools, "`tools`"):
        require_kind(tool, _TOOLS, "a tool")
        _check_tools(tool.get("tools"))


def _item(given: Json) -> Json:
    item = only(given, *_ITEM_FIELDS)
    item.setdefault("type", "message" if "role" in item else "item_reference")
    require_kind(item, _ITEMS, "an item")
    _check_tools(item.get("tools"))
    for name in () if _is_reasoning(item) else ("content", "output"):
        if not isinstance(item.get(name, ""), str):
            item[name] = list(map(_part, listed(item[name], f"an item's `{name}`")))
    return item


def _part(part: Json) -> Json:
    require_kind(part, _PARTS, "content")
    addresses = only(part, "image_url", "file_url", "file_data", "file_id").values()
    if not all(map(is_inline, addresses)):
        raise ValueError("an image or a file is served only as a `data:` address")
    return without(part, "prompt_cache_breakpoint", "cache_control")


def _joined(copy: Json, came: Json) -> Json:
    """Return the agent's copy of an item with its original's id, which ties it to its reasoning."""
    if copy["type"] != "message":
        return came | copy
    if (text := text_of(copy.get("content"))) == text_of(came.get("content")):
        return came
    return came | {"content": [{"type": "output_text", "text": text, "annotations": []}]}


def _turn(items: list[Json]) -> Turn:
    said = [part for item in items if not _is_reasoning(item) for part in _parts(item)]
    thoughts = (item.get("content") or item.get("summary") for item in filter(_is_reasoning, items))
    calls = []
    for item in items:
        if name := _CALLS.get(str(item.get("type"))):
            given = item.get(name, "")
            arguments = given if isinstance(given, str) else json.dumps(given)
            tool = item.get("name", "" if item["type"] in _STREAMED else item["type"][:-5])
            calls.append(Call(text_of(item.get("call_id")), text_of(tool), arguments))
    text = text_of(said) or text_of(said, "refusal")
    return Turn("assistant", text, "\n".join(filter(None, map(text_of, thoughts))), tuple(calls))


def _parts(item: Json) -> list[Json]:
    content = item.get("content")
    return [{"text": content}] if isinstance(content, str) else objects(content)


def _opened(reply: Reply) -> Json:
    about = {"id": f"resp_{label(reply.message)}", "object": "response", "created_at": 0}
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    model = reply.source.get("model", "model")
    return about | settings | {"model": model, "status": "in_progress", "output": []}


def _events_of(item: Json) -> Iterator[Json]:
    """Yield the events of one item. Some clients read only the pieces, and some only the whole."""
    kind, of = str(item.get("type")), {"item_id": item.get("id")}
    empty: Json = {name: [] for name in only(item, "content", "summary")}
    empty |= {_CALLS[kind]: ""} if kind in _STREAMED else {}
    yield {"type": "response.output_item.added", "item": item | empty}
    if kind in _STREAMED:
        arguments = item.get(_CALLS[kind], "")
        whole = {_CALLS[kind]: arguments, "name": item.get("name")}
        yield of | {"type": f"{_STREAMED[kind]}.delta", "delta": arguments}
        yield of | {"type": f"{_STREAMED[kind]}.done"} | whole
    for name, frame in (("summary", "reasoning_summary_part"), ("content", "content_part")):
        for at, part in enumerate(objects(item.get(name))):
            place = of | {f"{name}_index": at}
            field = "refusal" if "refusal" in part else "text"
            piece = "reasoning_summary_text" if name == "summary" else part.get("type")
            yield place | {"type": f"response.{frame}.added", "part": part | {field: ""}}
            for stage, key in (("delta", "delta"), ("done", field)):
                words = {key: part.get(field, ""), "logprobs": []}
                yield place | {"type": f"response.{piece}.{stage}"} | words
            yield place | {"type": f"response.{frame}.done", "part": part}
    yield {"type": "response.output_item.done", "item": item}
