"""Answering GitHub's deliveries. Nothing here waits for a model or for GitHub."""

import asyncio
import hmac
import json
import logging
from collections.abc import Collection
from urllib.parse import parse_qs

from aiohttp import web

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.service.queue import INDEX, REVIEW, Queue

_LARGEST_DELIVERY = 25 * 2**20  # GitHub's own limit
_READY = "opened", "reopened", "ready_for_review"

_log = logging.getLogger(__name__)


def application(queue: Queue, secret: bytes, repositories: Collection[str]) -> web.Application:
    """Return the web application that checks each delivery's signature and queues its job."""

    async def deliver(request: web.Request) -> web.Response:
        body = await request.read()
        expected = f"sha256={hmac.new(secret, body, 'sha256').hexdigest()}"
        given = request.headers.get("X-Hub-Signature-256", "").encode(errors="replace")
        if not hmac.compare_digest(expected.encode(), given):
            return web.Response(status=401, text="The signature does not fit the secret.\n")
        if request.headers.get("X-GitHub-Event") != "pull_request":
            return web.Response(text="Ignored: this is no pull request's event.\n")
        try:
            is_form = request.content_type == "application/x-www-form-urlencoded"
            kind, repository, number = _job(
                parse_qs(body.decode())["payload"][0] if is_form else body
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return web.Response(status=400, text="This is not what GitHub sends.\n")
        if repository not in repositories:
            return web.Response(status=403, text="Not among `review.webhook.repositories`.\n")
        if not kind:
            return web.Response(text="Ignored: nothing is due.\n")
        try:
            if await asyncio.to_thread(queue.add, kind, repository, number):
                return web.Response(status=202, text="Queued.\n")
        except UserError as error:
            _log.error("%s#%d was not queued: %s", repository, number, error)
            return web.Response(status=503, text="The queue cannot be written.\n")
        return web.Response(text="Ignored: it is known.\n")

    async def health(_: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(queue.counts))

    app = web.Application(client_max_size=_LARGEST_DELIVERY)
    app.add_routes([web.post("/webhook", deliver), web.get("/health", health)])
    return app


def _job(payload: str | bytes) -> tuple[str | None, str, int]:
    """Return the kind of job that an event calls for, if any, with its repository and number."""
    event = json.loads(payload)
    pull, kind = event["pull_request"], None
    if event["action"] in _READY and not pull.get("draft"):
        kind = REVIEW
    elif event["action"] == "closed" and pull.get("merged"):
        kind = INDEX
    if not 0 < pull["number"] < 2**63:
        raise ValueError("no pull request has that number")
    return kind, event["repository"]["full_name"].lower(), int(pull["number"])
