"""A scripted OpenAI-compatible endpoint on loopback, for tests and benchmarks. No model runs."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

Request = dict[str, Any]
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50}


class Reply(NamedTuple):
    parts: Iterable[bytes]  # each is sent as soon as it is produced
    status: int = 200
    headers: Mapping[str, str] = {"Content-Type": "text/event-stream"}


def event(data: object) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()


def streamed(
    delta: Mapping[str, Any], finish: str | None, usage: Mapping[str, Any] | None = USAGE
) -> Reply:
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        *([{"choices": [], "usage": usage}] if usage else []),
    ]
    return Reply([*map(event, chunks), b"data: [DONE]\n\n"])


def say(text: str, finish: str | None = "stop") -> Reply:
    return streamed({"content": text}, finish)


def call(tool: str, **arguments: object) -> Reply:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    made = {"index": 0, "id": f"call_{tool}", "type": "function", "function": function}
    return streamed({"tool_calls": [made]}, "tool_calls")


def refuse(status: int, message: str, headers: Mapping[str, str] | None = None) -> Reply:
    body = json.dumps({"error": {"message": message}}).encode()
    return Reply([body], status, {"Content-Type": "application/json", **(headers or {})})


def turn(request: Request) -> int:
    """How many times the model has answered in this conversation."""
    return sum(message["role"] == "assistant" for message in request["messages"])


@dataclass
class ScriptedEndpoint:
    script: Callable[[Request], Reply]
    address: str = ""
    models: list[dict[str, Any]] = field(default_factory=list)  # what it lists
    running: list[dict[str, Any]] = field(default_factory=list)  # as Ollama lists them
    requests: list[Request] = field(default_factory=list)
    authorizations: list[str | None] = field(default_factory=list)


@contextmanager
def serve(script: Callable[[Request], Reply], port: int = 0) -> Iterator[ScriptedEndpoint]:
    endpoint = ScriptedEndpoint(script)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            pages = {
                "/v1/models": {"object": "list", "data": endpoint.models},
                "/api/ps": {"models": endpoint.running},
                "/health": {},
            }
            known = self.path if self.path in pages else "/v1/models"
            self.send(known, lambda: Reply([json.dumps(pages[known]).encode()], 200, {}))

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            endpoint.requests.append(request)
            endpoint.authorizations.append(self.headers["Authorization"])
            self.send("/v1/chat/completions", lambda: endpoint.script(request))

        def send(self, path: str, answer: Callable[[], Reply]) -> None:
            reply = answer() if self.path == path else refuse(404, "Not found")
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for part in reply.parts:
                    self.wfile.write(part)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        endpoint.address = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield endpoint
        finally:
            server.shutdown()
