"""Listing a GitHub repository's issues through REST, and then their edits through GraphQL.

The list takes every issue, oldest first, so that closing, reopening or editing one moves none.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from agentdebt.core.io.github_api import GitHubApi
from agentdebt.core.io.http import RefusedError, error_messages
from agentdebt.core.ledger.snapshots import ApiPage, ApiPages
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.config import GitHub
from agentdebt.replay.issues.github import HISTORY_QUERY, to_history, to_issue

_LIST = "issues?state=all&sort=created&direction=asc&per_page=100"
_ISSUES_PER_QUERY = 25  # GitHub ends a query after ten seconds.
_TOO_HEAVY = "resource limits"  # It then gives only a part of the answer.
_NO_GRAPHQL = (403, 404, 405, 410, 501)
_REMEDY = (
    "check `github` and `api` in the study file, and that the repository has its issues switched "
    "on; a private one takes a valid token, in GITHUB_TOKEN or through `token_env`"
)


class GitHubTracker:
    """Fetches a repository's issues into a snapshot in the ledger, and reads them from there."""

    history_advice = (
        "GitHub gives histories only with a token; if there was none, set one and run "
        "`agentdebt refresh`"
    )

    def __init__(self, settings: GitHub, snapshot: Path) -> None:
        self._settings, self._api = settings, GitHubApi(settings.api, settings.token_env)
        self._issues = ApiPages(snapshot / "issues", settings.source)
        # Page for page beside the issues, but ending early where there is no history to be had.
        self._histories = ApiPages(snapshot / "histories", settings.source)

    def fetch(self) -> None:
        try:
            self._issues.fill(self._rest_of_issues)
            self._histories.fill(self._rest_of_histories)
        except RefusedError as refusal:
            raise UserError(f"{self._settings.github}: {refusal}; {_REMEDY}") from None

    def latest_first(self) -> Iterator[Row]:
        with_history = len(self._histories)
        for index in reversed(range(len(self._issues))):
            nodes = self._histories[index].items if index < with_history else []
            histories = {node["id"]: to_history(node) for node in nodes}
            for payload in self._issues[index].items:
                yield to_issue(payload) | histories.get(payload.get("node_id"), {})

    def _rest_of_issues(self, stored: ApiPages) -> Iterator[ApiPage]:
        urls: list[Any] = [f"{self._settings.api}/repos/{self._settings.github}/{_LIST}"]
        seen: list[int] = []
        for page in stored:
            urls.append(page.next)
            seen += _numbers(page.items)
        while urls[-1]:
            items, following = self._api.page(urls[-1])
            if seen and _may_have_skipped(urls[-1], seen[-1], items):
                items = self._read_back(urls[:-1], set(seen)) + items
            seen += _numbers(items)
            if not (following or seen):
                raise RefusedError("it has no issues")
            urls.append(following)
            yield ApiPage(items, following)

    def _read_back(self, urls: list[str], seen: set[int]) -> list[Any]:
        """Return the unseen issues that have moved up into pages already read."""
        moved: list[Any] = []
        for url in reversed(urls):
            items, _ = self._api.page(url)
            moved = [item for item in items if item["number"] not in seen] + moved
            if seen.intersection(_numbers(items)):
                break
        return moved

    def _rest_of_histories(self, stored: ApiPages) -> Iterator[ApiPage]:
        begun, count = len(stored), len(self._issues)
        if not self._api.token:
            if begun:
                raise UserError(
                    f"{self._settings.github}: the edits of only some issues have been fetched; "
                    "set the token again to go on. Nothing is lost"
                )
            yield ApiPage([], None)
            return
        for index in range(begun, count):
            try:
                nodes = list(self._history_nodes(self._issues[index].items))
            except RefusedError as refusal:
                if index or refusal.status not in _NO_GRAPHQL:
                    raise
                yield ApiPage([], None)
                return
            yield ApiPage(nodes, index + 1 if index + 1 < count else None)

    def _history_nodes(self, payloads: list[Any]) -> Iterator[Any]:
        closed = (payload for payload in payloads if not to_issue(payload)["skipped"])
        ids = [payload["node_id"] for payload in closed if "node_id" in payload]
        for start in range(0, len(ids), _ISSUES_PER_QUERY):
            yield from self._nodes(ids[start : start + _ISSUES_PER_QUERY])

    def _nodes(self, ids: list[str]) -> list[Any]:
        body = self._api.query(HISTORY_QUERY, ids=ids)
        if (half := len(ids) // 2) and _TOO_HEAVY in " ".join(error_messages(body)).lower():
            return self._nodes(ids[:half]) + self._nodes(ids[half:])
        # An issue that was deleted meanwhile, or that the token may not see, is null.
        return list(filter(None, (body.get("data") or {}).get("nodes") or []))


def _may_have_skipped(url: str, last_number: int, items: list[Any]) -> bool:
    """Return whether an issue may have been missed between two pages.

    Deleting an issue moves all later ones up, past a page number but not past a cursor.
    """
    has_cursor = "after" in parse_qs(urlsplit(url).query)
    return not has_cursor and _numbers(items[:1]) != [last_number + 1]


def _numbers(items: list[Any]) -> list[int]:
    return [item["number"] for item in items]
