"""What the gateway sends back to an agent."""

import json
from contextlib import suppress

from aiohttp import web

from agentdebt.core.llm.reply import Json, Reply


class AgentResponse:
    """The response to one request: streamed if the agent asked for that, or else in one piece."""

    def __init__(self, incoming: web.BaseRequest, asked: Json) -> None:
        self._incoming, self._asked = incoming, asked
        self._stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

    @property
    def abandoned(self) -> bool:
        """Whether the agent has closed the connection."""
        return self._incoming.transport is None or self._incoming.transport.is_closing()

    async def relay(self, chunk: Json) -> None:
        """Pass a chunk of the model's reply on, if the agent asked for a stream."""
        # A client that did not ask for the closing count may not expect a chunk without choices.
        if self._asked.get("stream") and (
            chunk.get("choices") or self._asked.get("stream_options")
        ):
            await self._send(json.dumps(chunk))

    async def finish(self, reply: Reply) -> web.StreamResponse:
        """End the response, sending the whole reply if none of it was relayed."""
        if reply.overflow:
            return refusal(reply.overflow, "context_length_exceeded")
        if not self._asked.get("stream"):
            return web.json_response(_whole(reply, "chat.completion", "message"))
        if not self._stream.prepared:
            await self.relay(_whole(reply, "chat.completion.chunk", "delta"))
        await self._send("[DONE]")
        return self._stream

    async def _send(self, data: str) -> None:
        # The reply is paid for and counted, whether or not the agent stays for it.
        with suppress(ConnectionError):
            await self._stream.prepare(self._incoming)
            await self._stream.write(f"data: {data}\n\n".encode())


def _whole(reply: Reply, kind: str, part: str) -> Json:
    message = {"content": None} | reply.message | {"role": "assistant"}
    choice = {"index": 0, part: message, "finish_reason": reply.finish_reason}
    about = {"id": "reply", "object": kind, "created": 0, "model": "model"} | reply.source
    return about | {"choices": [choice], "usage": reply.usage}


def refusal(message: str, code: str = "refused") -> web.Response:
    """Return an error response in OpenAI's shape."""
    error = {"message": message, "type": "invalid_request_error", "code": code}
    return web.json_response({"error": error}, status=400)
