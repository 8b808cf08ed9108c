"""How other servers of chat completions depart from OpenAI's."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from vendors.chat import OpenAi
from vendors.script import Answer, Reply, Request, Usage
from vendors.sdk_types import Mismatch
from vendors.vendor import RefusedError, digest

_REQUEST, _ASSISTANT = "CompletionCreateParamsStreaming", "ChatCompletionAssistantMessageParam"
_CALL = "ChatCompletionMessageFunctionToolCallParam"
_NO_SIGNATURE = "Function call is missing a thought_signature in functionCall parts."


def _calling_since_the_user_spoke(request: Request) -> list[Request]:
    messages = request["messages"]
    last = max((at for at, own in enumerate(messages) if own["role"] == "user"), default=0)
    return [message for message in messages[last:] if message.get("tool_calls")]


class Gemini(OpenAi):
    """It signs the first call of each answer, and wants the signatures of the current turn back."""

    departures: ClassVar = {
        _REQUEST: {"extra_body": dict[str, object]},
        _ASSISTANT: {"extra_content": dict[str, object]},
        _CALL: {"extra_content": dict[str, dict[str, str]]},
    }
    too_long = (
        "The input token count ({given}) exceeds the maximum number of tokens allowed ({limit})."
    )

    def authorize(self, headers: Mapping[str, str]) -> None:
        try:
            super().authorize(headers)
        except RefusedError:
            raise RefusedError("API key not valid. Please pass a valid API key.", 400) from None

    def rules(self, request: Request) -> None:
        if unknown := {"seed", "store"} & set(request):
            raise self.mistyped(Mismatch("unknown", (min(unknown),)))
        super().rules(request)
        for message in _calling_since_the_user_spoke(request):
            first = message["tool_calls"][0]
            signature = first.get("extra_content", {}).get("google", {}).get("thought_signature")
            if not signature:
                raise RefusedError(_NO_SIGNATURE)
            if signature != digest(first["id"]):
                raise RefusedError("Corrupted thought signature.")

    def mistyped(self, problem: Mismatch) -> RefusedError:
        if problem.kind != "unknown":
            return super().mistyped(problem)
        name = problem.path[-1]
        return RefusedError(
            f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
        )

    def error(self, error: RefusedError) -> Any:
        names = {
            429: "RESOURCE_EXHAUSTED",
            500: "INTERNAL",
            503: "UNAVAILABLE",
        }
        status = names.get(error.status, "INVALID_ARGUMENT")
        return [{"error": {"code": error.status, "message": error.message, "status": status}}]

    def message(self, answer: Answer, request: Request) -> Request:
        message = super().message(answer, request)
        for first in message.get("tool_calls", ())[:1]:
            first["extra_content"] = {"google": {"thought_signature": digest(first["id"])}}
        return message

    def deltas(self, message: Request) -> Iterator[Request]:
        """Each call comes whole, and has no index."""
        yield from super().deltas(message | {"tool_calls": []})
        yield from ({"tool_calls": [call]} for call in message.get("tool_calls", ()))

    def finish(self, answer: Answer, request: Request) -> str:
        """A stream says `stop` even after a call. A filter's reason follows its name."""
        if answer.finish == "content_filter":
            return "content_filter: PROHIBITED_CONTENT"
        return answer.finish if request.get("stream") else super().finish(answer, request)

    def usage(self, usage: Usage) -> Request:
        """Reasoning is counted only in the total."""
        counted = super().usage(usage) | {"completion_tokens": usage.output - usage.reasoning}
        del counted["completion_tokens_details"]
        return counted


class OpenRouter(OpenAi):
    """It stands before a model that signs its calls, and so needs `reasoning_details` back."""

    thinks_in = "reasoning"
    departures: ClassVar = {
        _REQUEST: dict.fromkeys(("provider", "reasoning", "usage"), dict[str, object])
        | {"top_k": int},
        _ASSISTANT: dict.fromkeys(("reasoning", "reasoning_content"), str | None)
        | {"reasoning_details": list[dict[str, object]]},
    }
    too_long = (
        "This endpoint's maximum context length is {limit} tokens. However, you requested about "
        "{given} tokens."
    )

    def rules(self, request: Request) -> None:
        super().rules(request)
        for message in _calling_since_the_user_spoke(request):
            details = message.get("reasoning_details", ())
            text = "".join(own.get("text", "") for own in details)
            if digest(message["tool_calls"][0]["id"], text) not in [d.get("data") for d in details]:
                upstream = json.dumps({"error": {"code": 400, "message": _NO_SIGNATURE}})
                raw = (
                    "Gemini models require OpenRouter reasoning details to be preserved in each "
                    f"request. Upstream error: {upstream}"
                )
                raise RefusedError("Provider returned error", metadata={"raw": raw})

    def error(self, error: RefusedError) -> Any:
        metadata = {name: own for name, own in error.details.items() if name == "metadata"}
        return {"error": {"message": error.message, "code": error.status} | metadata}

    def thoughts(self, request: Request) -> list[str]:
        details = [d for own in request["messages"] for d in own.get("reasoning_details", ())]
        return [detail["text"] for detail in details if detail.get("text")]

    def message(self, answer: Answer, request: Request) -> Request:
        message = super().message(answer, request)
        details = [{"type": "reasoning.text", "text": answer.reasoning}] if answer.reasoning else []
        for first in message.get("tool_calls", ())[:1]:
            data = digest(first["id"], answer.reasoning)
            details.append({"type": "reasoning.encrypted", "id": first["id"], "data": data})
        details = [detail | {"format": "unknown", "index": 0} for detail in details]
        return message | ({"reasoning_details": details} if details else {})

    def deltas(self, message: Request) -> Iterator[Request]:
        details = {own["type"]: own for own in message.get("reasoning_details", ())}
        for delta in super().deltas(message):
            if "reasoning" in delta:
                delta["reasoning_details"] = [
                    details["reasoning.text"] | {"text": delta["reasoning"]}
                ]
            yield delta
        if "reasoning.encrypted" in details:
            yield {"reasoning_details": [details["reasoning.encrypted"]]}

    def render(self, answer: Answer, usage: Usage, request: Request) -> Reply:
        reply = super().render(answer, usage, request)
        waiting = [b": OPENROUTER PROCESSING\n\n"] if request.get("stream") else []
        return reply._replace(parts=[*waiting, *reply.parts])


class Moonshot(OpenAi):
    """Its sampling is fixed. It reasons before every call, and wants that back."""

    thinks_in = "reasoning_content"
    sampling: ClassVar = {"temperature": 1, "top_p": 0.95}
    departures: ClassVar = {
        _REQUEST: {"thinking": dict[str, object]},
        _ASSISTANT: {"reasoning_content": str | None},
    }
    too_long = (
        "Invalid request: Your request exceeded model token limit: {limit} (requested: {given})"
    )

    def rules(self, request: Request) -> None:
        for name, only in self.sampling.items():
            if request.get(name) not in (None, only):
                raise RefusedError(f"invalid {name}: only {only} is allowed for this model")
        super().rules(request)
        for at, message in enumerate(request["messages"]):
            if message.get("tool_calls") and not message.get("reasoning_content"):
                raise RefusedError(
                    "thinking is enabled but reasoning_content is missing in assistant tool call "
                    f"message at index {at}"
                )

    def error(self, error: RefusedError) -> Any:
        usual = super().error(error)["error"]
        return {"error": {name: usual[name] for name in ("message", "type")}}

    def message(self, answer: Answer, request: Request) -> Request:
        if answer.calls and not answer.reasoning:
            answer = answer._replace(reasoning="A scripted thought.")
        return super().message(answer, request)


class Vllm(OpenAi):
    """Version 0.19. It needs no key, and passes over `reasoning_content` without a word."""

    thinks_in = "reasoning"
    departures: ClassVar = {
        _REQUEST: dict.fromkeys(("min_p", "repetition_penalty"), float)
        | {"top_k": int, "chat_template_kwargs": dict[str, object]},
        _ASSISTANT: dict.fromkeys(("reasoning", "reasoning_content"), str | None),
    }
    too_long = (
        "This model's maximum context length is {limit} tokens. However, you requested {output} "
        "output tokens and your prompt contains at least {given} input tokens."
    )

    def authorize(self, headers: Mapping[str, str]) -> None:
        if self.key:
            super().authorize(headers)

    def prompt(self, request: Request) -> list[Any]:
        parts = super().prompt(request)
        return [{n: own for n, own in part.items() if n != "reasoning_content"} for part in parts]

    def error(self, error: RefusedError) -> Any:
        kind = "BadRequestError" if error.status == 400 else "InternalServerError"
        return {
            "error": {"message": error.message, "type": kind, "param": None, "code": error.status}
        }

    def finish(self, answer: Answer, request: Request) -> str:
        """A call that is cut off at the limit is reported like a whole one."""
        return (
            "tool_calls"
            if answer.calls and answer.finish == "length"
            else super().finish(answer, request)
        )


class Xai(OpenAi):
    """Its error is a string, and its word for an overflow is its own."""

    too_long = (
        "This model's maximum prompt length is {limit} but the request contains {given} tokens."
    )

    def error(self, error: RefusedError) -> Any:
        return {"code": "Client specified an invalid argument", "error": error.message}
