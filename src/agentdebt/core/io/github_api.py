"""A client for GitHub's REST and GraphQL APIs, which keeps within their rate limits."""

import os
from functools import cached_property
from time import time
from typing import Any

from requests import Response

from agentdebt.core.config.credentials import credential
from agentdebt.core.config.github import GITHUB_API
from agentdebt.core.io.http import (
    FaultError,
    HttpClient,
    HttpReply,
    LimitError,
    RefusedError,
    Token,
    error_messages,
    retry_after,
    server_time,
)

_SECONDARY_WAIT = 60
# No version is named: GitHub would answer a retired one with 410, as it does for what is deleted.
_JSON = {"Accept": "application/vnd.github+json"}
_GONE = (404, 410, 451)  # deleted or private; removed; blocked for legal reasons
_DISABLED = "access blocked"  # with status 403, of a repository that GitHub has disabled


def find_token(api: str, variable: str | None) -> Token | None:
    """Return the token in the variable, or else, for github.com alone, that in GITHUB_TOKEN."""
    if variable is None and api == GITHUB_API and os.environ.get("GITHUB_TOKEN", "").strip():
        variable = "GITHUB_TOKEN"
    return Token(credential(variable, "GitHub's token")) if variable else None


def is_gone(refusal: RefusedError) -> bool:
    """Return whether a refusal means that the thing is deleted, private or blocked."""
    return refusal.status in _GONE or _DISABLED in str(refusal)


class GitHubApi:
    """A client that reads its token on first use, so that data in the ledger needs none."""

    def __init__(self, address: str, token_env: str | None) -> None:
        self.address, self._token_env = address, token_env
        self._graphql = address.removesuffix("/v3") + "/graphql"
        self._spent_until: dict[str, float] = {}

    @cached_property
    def token(self) -> Token | None:
        return find_token(self.address, self._token_env)

    def record(self, url: str) -> dict[str, Any]:
        """Return the JSON object at an address."""
        body = self._request("GET", url, headers=_JSON).body
        if not isinstance(body, dict):
            raise self._unlike_github()
        return body

    def page(self, url: str, field: str | None = None) -> tuple[list[Any], str | None]:
        """Return one page's items, and the next page's address if there is one.

        With `field`, the items are that field of the answer.
        """
        body, response = self._request("GET", url, headers=_JSON)
        items = body.get(field) if isinstance(body, dict) else body
        if not isinstance(items, list):
            raise self._unlike_github()
        return items, response.links.get("next", {}).get("url")

    def every(self, place: str, field: str | None = None) -> list[Any]:
        """Return the items of all pages."""
        items, seen = [], set()
        url: str | None = f"{place}?per_page=100"
        while url and url not in seen:
            seen.add(url)
            page, url = self.page(url, field)
            items += page
        return items

    def query(self, query: str, **variables: Any) -> Any:
        """Run a GraphQL query, and return the whole body, which may have `errors` beside `data`."""
        payload = {"query": query, "variables": variables}
        return self._request("POST", self._graphql, json=payload).body

    def post_once(self, url: str, body: Any) -> None:
        """Send a POST request, and never repeat it."""
        self._client.request_once("POST", url, json=body, headers=_JSON)

    @cached_property
    def _client(self) -> HttpClient:
        return HttpClient(self.address, self.token, _inspect)

    def _unlike_github(self) -> RefusedError:
        return RefusedError(f"{self.address} does not answer as GitHub does")

    def _request(self, method: str, url: str, **arguments: Any) -> HttpReply:
        # REST, which is read by GET, and GraphQL have a quota each.
        if (seconds := self._spent_until.pop(method, 0) - time()) > 0:
            self._client.wait(seconds)
        reply = self._client.request(method, url, **arguments)
        if reset := _until_reset(reply.response):
            self._spent_until[method] = time() + reset
        return reply


def _inspect(reply: HttpReply) -> None:
    """Raise if a reply tells of a rate limit, or of a GraphQL query that timed out.

    A limit comes with status 403 or 429. In GraphQL, both may come with status 200.
    """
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
    """Return the seconds until a spent quota is renewed, or None if it is not spent."""
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") != "0" or not reset.isdecimal():
        return None
    return int(reset) + 1 - server_time(response)
