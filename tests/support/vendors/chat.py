"""Chat completions, as OpenAI serves them."""

from collections.abc import Iterator
from typing import Any, ClassVar

from vendors.script import Answer, Reply, Request, Usage, event
from vendors.vendor import RefusedError, Vendor, as_json, digest, halves


def unsupported(name: str, advice: str = "") -> RefusedError:
    words = f"Unsupported parameter: '{name}' is not supported with this model.{advice}"
    return RefusedError(words, param=name, code="unsupported_parameter")


def _check_strict(schema: Any) -> None:
    """In a strict schema, each object must require all of its properties, and allow no others."""
    if isinstance(schema, dict) and schema.get("type") == "object":
        if schema.get("additionalProperties") is not False:
            words = "'additionalProperties' is required to be supplied and to be false."
            raise RefusedError(f"Invalid schema for response_format: {words}")
        if set(schema.get("required", ())) != set(schema.get("properties", ())):
            words = "'required' is required to be an array including every key in properties."
            raise RefusedError(f"Invalid schema for response_format: {words}")
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            _check_strict(inner)


class OpenAi(Vendor):
    """A model that does not reason."""

    api, path = "chat", "/v1/chat/completions"
    thinks_in: ClassVar[str | None] = None  # the field that shows the reasoning, and takes it back

    def request_type(self) -> type:
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

        return CompletionCreateParamsStreaming

    def rules(self, request: Request) -> None:
        if request.get("stream_options") and not request.get("stream"):
            raise RefusedError(
                "The 'stream_options' parameter is only allowed when 'stream' is enabled."
            )
        for name in ("tool_choice", "parallel_tool_calls"):
            if name in request and not request.get("tools"):
                raise RefusedError(
                    f"'{name}' is only allowed when 'tools' are specified.", param=name
                )
        if (form := request.get("response_format", {}).get("json_schema", {})).get("strict"):
            _check_strict(form.get("schema"))
        if any(own.get("tool_calls") == [] for own in request["messages"]):
            raise RefusedError("Invalid 'tool_calls': empty array.", code="empty_array")
        waiting: list[str] = []
        for at, message in enumerate([*request["messages"], {"role": "assistant"}]):
            if message["role"] == "tool":
                if message["tool_call_id"] not in waiting:
                    raise RefusedError(
                        "Invalid parameter: messages with role 'tool' must be a response to a "
                        "preceeding message with 'tool_calls'.",
                        param=f"messages.[{at}].role",
                    )
                waiting.remove(message["tool_call_id"])
            elif waiting:
                raise RefusedError(
                    "An assistant message with 'tool_calls' must be followed by tool messages "
                    f"responding to each 'tool_call_id': {', '.join(waiting)}",
                    param="messages",
                )
            else:
                waiting = [call["id"] for call in message.get("tool_calls") or ()]

    def prompt(self, request: Request) -> list[Any]:
        return [*request.get("tools", ()), *request["messages"]]

    def thoughts(self, request: Request) -> list[str]:
        return [own[self.thinks_in] for own in request["messages"] if own.get(self.thinks_in)]

    def overflow(self, given: int, request: Request) -> RefusedError:
        words = self.too_long.format(
            limit=self.context, given=given, output=request.get("max_tokens", 0)
        )
        return RefusedError(words, param="messages", code="context_length_exceeded")

    too_long = (
        "This model's maximum context length is {limit} tokens. However, your messages resulted "
        "in {given} tokens."
    )

    def message(self, answer: Answer, request: Request) -> Request:
        calls = [
            {
                "id": f"call_{digest(request['messages'], at)}",
                "type": "function",
                "function": {"name": call.tool, "arguments": call.spelt},
            }
            for at, call in enumerate(answer.calls)
        ]
        return (
            {"role": "assistant"}
            | ({self.thinks_in: answer.reasoning} if self.thinks_in and answer.reasoning else {})
            | {"content": answer.text or None}
            | ({"tool_calls": calls} if calls else {})
        )

    def deltas(self, message: Request) -> Iterator[Request]:
        yield {"role": "assistant", "content": ""}
        for name in (self.thinks_in, "content"):
            yield from ({name: half} for half in halves(message.get(name) or ""))
        for at, call in enumerate(message.get("tool_calls", ())):
            named = call | {"index": at, "function": call["function"] | {"arguments": ""}}
            yield {"tool_calls": [named]}
            for half in halves(call["function"]["arguments"]):
                yield {"tool_calls": [{"index": at, "function": {"arguments": half}}]}

    def finish(self, answer: Answer, request: Request) -> str:
        return "tool_calls" if answer.calls and answer.finish == "stop" else answer.finish

    def usage(self, usage: Usage) -> Request:
        return {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {
                "cached_tokens": usage.cached,
                "cache_write_tokens": usage.written,
            },
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        }

    def render(self, answer: Answer, usage: Usage, request: Request) -> Reply:
        message, broken = (
            self.message(answer, request),
            RefusedError("The server had an error.", 500),
        )
        head = {"id": f"chatcmpl-{digest(request)}", "created": 0, "model": request["model"]}
        if not request.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": self.finish(answer, request)}
            whole = {"object": "chat.completion", "choices": [choice], "usage": self.usage(usage)}
            return self.refuse(broken) if answer.finish == "error" else as_json(head | whole)
        head["object"] = "chat.completion.chunk"
        chunks = [head | {"choices": [{"index": 0, "delta": own}]} for own in self.deltas(message)]
        if answer.finish == "error":
            error = self.error(broken)
            return Reply(
                [*map(event, chunks), event(error[0] if isinstance(error, list) else error)]
            )
        last = {"index": 0, "delta": {}, "finish_reason": self.finish(answer, request)}
        chunks.append(head | {"choices": [last]})
        if (request.get("stream_options") or {}).get("include_usage"):
            chunks.append(head | {"choices": [], "usage": self.usage(usage)})
        return Reply([*map(event, chunks), b"data: [DONE]\n\n"])


class OpenAiReasoning(OpenAi):
    """It takes no `max_tokens` and no sampling, and shows none of its reasoning."""

    sampling: ClassVar = {"temperature": None, "top_p": None}
    too_long = (
        "Input tokens exceed the configured limit of {limit} tokens. Your messages resulted in "
        "{given} tokens."
    )

    def rules(self, request: Request) -> None:
        if "max_tokens" in request:
            raise unsupported("max_tokens", " Use 'max_completion_tokens' instead.")
        if request.get("reasoning_effort") != "none":
            if (given := request.get("temperature")) not in (None, 1):
                raise RefusedError(
                    f"Unsupported value: 'temperature' does not support {given} with this model. "
                    "Only the default (1) value is supported.",
                    param="temperature",
                    code="unsupported_value",
                )
            if request.get("top_p") not in (None, 1):
                raise unsupported("top_p")
        super().rules(request)


class OpenAiWithoutTools(OpenAiReasoning):
    """It reasons unless it is told not to, and calls tools through this API only if it is."""

    extra_body: ClassVar = {"reasoning_effort": "none"}

    def rules(self, request: Request) -> None:
        super().rules(request)
        if request.get("tools") and request.get("reasoning_effort") != "none":
            raise RefusedError(
                f"Function tools with reasoning_effort are not supported for {request['model']} "
                "in /v1/chat/completions. To use function tools, use /v1/responses or set "
                "reasoning_effort to 'none'.",
                param="reasoning_effort",
            )
