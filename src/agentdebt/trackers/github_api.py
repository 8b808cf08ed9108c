"""GitHub's REST and GraphQL APIs, within their rate limits."""

import os
from time import time
from typing import Any

from requests import Response

from agentdebt.config.trackers import GITHUB_API
from agentdebt.trackers.http import (
    Client,
    FaultError,
    LimitError,
    Reply,
    Token,
    error_messages,
    retry_after,
    server_time,
)

_SECONDARY_WAIT = 60
_JSON = {"Accept": "application/vnd.github+json"}


def find_token(api: str, variable: str | None) -> Token | None:
    """GITHUB_TOKEN is github.com's, so no other host gets it unasked."""
    if variable is None and api == GITHUB_API and os.environ.get("GITHUB_TOKEN", "").strip():
        variable = "GITHUB_TOKEN"
    return Token.from_environment(variable) if variable else None


class GitHubApi:
    def __init__(self, api: str, token: Token | None) -> None:
        self.has_token = token is not None
        self._graphql = api.removesuffix("/v3") + "/graphql"
        self._client = Client(api, token, _inspect)
        self._spent_until: dict[str, float] = {}

    def get(self, url: str) -> tuple[Any, str | None]:
        """The body, and the address of the next page if there is one."""
        body, response = self._request("GET", url, headers=_JSON)
        return body, response.links.get("next", {}).get("url")

    def query(self, query: str, **variables: Any) -> Any:
        """The whole body: GraphQL may give `errors` beside a part of the `data`."""
        payload = {"query": query, "variables": variables}
        return self._request("POST", self._graphql, json=payload).body

    def post_once(self, url: str, body: Any) -> None:
        self._client.request_once("POST", url, json=body, headers=_JSON)

    def _request(self, method: str, url: str, **arguments: Any) -> Reply:
        # REST, which is read by GET, and GraphQL have a quota each.
        if (seconds := self._spent_until.pop(method, 0) - time()) > 0:
            self._client.wait(seconds)
        reply = self._client.request(method, url, **arguments)
        if reset := _until_reset(reply.response):
            self._spent_until[method] = time() + reset
        return reply


def _inspect(reply: Reply) -> None:
    """Limits come as status 403 or 429, and in GraphQL even as 200, as its timeouts may."""
    response, status = reply.response, reply.response.status_code
    if status == 200 and not (isinstance(reply.body, dict) and reply.body.get("errors")):
        return
    words = " ".join(error_messages(reply.body)).lower()
    waits = [wait for wait in (retry_after(response), _until_reset(response)) if wait is not None]
    named = "rate limit" in words or "abuse detection" in words
    if status == 429 or (status == 403 and waits) or named:
        raise LimitError(max(waits, default=None), _SECONDARY_WAIT)
    if status == 200 and ("something went wrong" in words or "in time" in words):
        raise FaultError("GraphQL could not finish the query")


def _until_reset(response: Response) -> float | None:
    """Seconds until a spent quota is renewed."""
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") != "0" or not reset.isdecimal():
        return None
    return int(reset) + 1 - server_time(response)
