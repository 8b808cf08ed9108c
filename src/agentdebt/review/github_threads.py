"""Fetching GitHub's review comments into the ledger.

Each snapshot has what changed since the one before.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from agentdebt.core.io.github_api import GitHubApi, is_gone
from agentdebt.core.io.http import NOTHING_LOST, RefusedError
from agentdebt.core.ledger.snapshots import ApiPage, ApiPages, latest_snapshot
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.review.config import CorpusKeys, CorpusRepository, Trending

# Whatever changes meanwhile moves to the front, and so pushes nothing off a page still to come.
_NEWEST_FIRST = {"sort": "updated", "direction": "desc", "per_page": 100}
_OF_A_PULL = "number", "state", "created_at", "updated_at"
_OF_A_COMMENT = (
    *("id", "in_reply_to_id", "pull_request_url", "path", "diff_hunk", "body"),
    *("created_at", "updated_at"),
)


class Threads(NamedTuple):
    repository: str
    pulls: dict[int, Any]
    comments: dict[int, Any]


class GitHubThreads:
    """One source's review threads. What is already in the ledger needs no request or token."""

    def __init__(self, settings: CorpusKeys, ledger: Path, source: str) -> None:
        self._settings, self._source = settings, source
        self._api = GitHubApi(settings.api, settings.token_env)
        self._choice = settings.fetched[source]
        self._latest = latest_snapshot(ledger, source)
        self._snapshots = [
            self._latest.with_name(str(n + 1)) for n in range(int(self._latest.name))
        ]

    def fetch(self) -> None:
        if isinstance(self._choice, Trending):
            self._pages(self._latest, "pick").fill(partial(self._pick, self._choice))
        for name in self._names(self._latest):
            for kind in ("pulls", "comments"):
                self._pages(self._latest, name, kind).fill(partial(self._changed, name, kind))

    def read(self) -> Iterator[Threads]:
        """Yield each repository's pull requests and comments, at their latest stored version."""
        for name in sorted({name for own in self._snapshots for name in self._names(own)}):
            pulls, comments = (
                {item[key]: item for own in self._whole(name, kind) for item in _oldest_first(own)}
                for kind, key in (("pulls", "number"), ("comments", "id"))
            )
            yield Threads(name, pulls, comments)

    def _names(self, snapshot: Path) -> list[str]:
        if isinstance(self._choice, CorpusRepository):
            return [self._choice.github.lower()]
        return [name for page in self._pages(snapshot, "pick") for name in page.items]

    def _pages(self, snapshot: Path, *place: str) -> ApiPages:
        return ApiPages(snapshot.joinpath(*place), self._source)

    def _whole(self, name: str, kind: str) -> list[ApiPages]:
        return [own for s in self._snapshots if (own := self._pages(s, name, kind)).complete]

    def _pick(self, choice: Trending, _: ApiPages) -> Iterator[ApiPage]:
        """Yield the new repositories with the most stars. The API lists no trending ones."""
        born = datetime.now(UTC).date() - timedelta(days=choice.days)
        query = {"q": f'language:"{choice.trending}" created:>={born}', "sort": "stars"}
        query["per_page"] = str(choice.top)
        url = f"{self._settings.api}/search/repositories?{urlencode(query)}"
        try:
            found = self._api.record(url)
        except RefusedError as refusal:
            raise _explained(url, refusal) from None
        if found.get("incomplete_results"):
            warn(
                f"GitHub's search for {choice.trending} timed out, so the pick may miss "
                "repositories with more stars; `agentdebt refresh` picks anew"
            )
        names = (CorpusRepository(github=own["full_name"]).github for own in found["items"])
        yield ApiPage([name.lower() for name in names], None)

    def _changed(self, name: str, kind: str, stored: ApiPages) -> Iterator[ApiPage]:
        """Yield the remaining pages of what was updated since the last complete snapshot."""
        # A series' first item was its newest when it began.
        newest = (own[0].items[0]["updated_at"] for own in self._whole(name, kind) if own[0].items)
        since = max(newest, default=f"{self._settings.since or '2008-01-01'}T00:00:00Z")
        place = f"{self._settings.api}/repos/{name}/pulls"
        first = {
            "pulls": f"{place}?{urlencode(_NEWEST_FIRST | {'state': 'all'})}",
            "comments": f"{place}/comments?{urlencode(_NEWEST_FIRST | {'since': _before(since)})}",
        }
        url = stored[len(stored) - 1].next if len(stored) else first[kind]
        while url:
            items, url = self._page(url)
            if items and items[-1]["updated_at"] < since:
                url = None
            yield ApiPage(list(map(_of_pull if kind == "pulls" else of_comment, items)), url)

    def _page(self, url: str) -> tuple[list[Any], str | None]:
        try:
            return self._api.page(url)
        except RefusedError as refusal:
            if not (is_gone(refusal) and isinstance(self._choice, Trending)):
                raise _explained(url, refusal) from None
        warn(f"{url.partition('?')[0]} is gone, so that pick adds no comments")
        return [], None


def of_comment(item: Any) -> dict[str, Any]:
    """Return the fields to store of a comment: not its author's name, only whether it is a bot."""
    user = item.get("user") or {}  # A deleted account has none.
    by_bot = user.get("type") == "Bot" or user.get("login", "").endswith(("[bot]", "-bot"))
    return {key: item.get(key) for key in _OF_A_COMMENT} | {"by_bot": by_bot}


def _explained(url: str, refusal: RefusedError) -> UserError:
    return UserError(
        f"{url.partition('?')[0]}: {refusal}; check `review.corpus`, `review.api`, and the token "
        f"in GITHUB_TOKEN or `token_env`. {NOTHING_LOST}"
    )


def _of_pull(item: Any) -> dict[str, Any]:
    return {key: item[key] for key in _OF_A_PULL}


def _oldest_first(pages: ApiPages) -> list[Any]:
    return sorted((item for page in pages for item in page.items), key=lambda i: i["updated_at"])


def _before(timestamp: str) -> str:
    """Return the time a second earlier, since GitHub's `since` means after, and changes may tie."""
    return f"{datetime.fromisoformat(timestamp) - timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"
