"""A GitHub repository's pull requests with their files, commits and reviews, kept in the ledger."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from agentdebt.core.io.github_api import GitHubApi, is_gone
from agentdebt.core.io.http import NOTHING_LOST, RefusedError
from agentdebt.core.io.timestamps import to_moment
from agentdebt.core.ledger.snapshots import ApiPage, ApiPages
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.field.bots import is_bot
from agentdebt.field.config import MeasurementKeys
from agentdebt.field.pull_request import Authored, FilePatch, PullRequest, SubmittedReview

GONE = "gone_from_github"

# Oldest first, so that a new pull request does not shift the others to another page.
_LIST = "?state=all&sort=created&direction=asc&per_page=100"
_UNMADE = 422  # GitHub's status for a diff that is too large, or a commit that is lost
_NOT_PERMITTED = "not accessible by"
_MOST_FILES = 3000
_GHOST = "ghost"  # stands for every deleted account


class GitHubPulls:
    """One repository's pull requests, fetched from GitHub into the ledger.

    Those that are in the ledger already need no request, and no token.
    """

    def __init__(self, settings: MeasurementKeys, github: str, snapshot: Path) -> None:
        self._url, self._snapshot = settings.pulls_of(github), snapshot
        self._repository = self._url.removesuffix("/pulls")
        assert settings.api
        self._api = GitHubApi(settings.api, settings.token_env)

    def listed(self) -> dict[int, Any] | None:
        """Return GitHub's summaries by number, or None if the repository is gone."""
        pages = ApiPages(self._snapshot / "list", self._url)
        pages.fill(self._rest_of_list)
        if pages[0].items == [GONE]:
            return None
        return {item["number"]: item for page in pages for item in page.items}

    def whole(self, number: int, summary: Any = None) -> PullRequest | None:
        """Return a pull request with all its parts, or None if it is gone.

        A `summary` from the list saves a request.
        """
        pages = ApiPages(self._snapshot / "pulls" / str(number), self._url)
        pages.fill(lambda _: iter([ApiPage([self._parts(number, summary)], None)]))
        (parts,) = pages[0].items
        return _pull_request(**parts) if parts else None

    def _rest_of_list(self, stored: ApiPages) -> Iterator[ApiPage]:
        url = stored[len(stored) - 1].next if len(stored) else self._url + _LIST
        while url:
            try:
                items, url = self._api.page(url)
            except RefusedError as refusal:
                if not is_gone(refusal):
                    raise self._explained(refusal) from None
                if len(stored):
                    raise UserError(
                        f"{self._url} vanished while it was listed; try later"
                    ) from None
                items, url = [GONE], None
            yield ApiPage(items, url)

    def _parts(self, number: int, summary: Any) -> dict[str, Any] | None:
        url = f"{self._url}/{number}"
        if not (pull := summary or self._unless_lost(self._api.record, url)):
            return None
        lists = ("files", "commits", "reviews")
        parts = {name: self._every(f"{url}/{name}") for name in lists}
        if pull.get("merged_at") and "merge_commit_sha" not in pull:
            pull = pull | {"merge_commit_sha": self._merge_commit(number)}
        return {"pull": pull, "checks": self._checks((pull.get("head") or {}).get("sha"))} | parts

    def _merge_commit(self, number: int) -> str | None:
        """Find the merge commit in the events, its only place since API version 2026-03-10."""
        events = self._every(f"{self._repository}/issues/{number}/events") or ()
        return next((own["commit_id"] for own in events if own["event"] == "merged"), None)

    def _checks(self, head: str | None) -> list[str | None] | None:
        """Return how each check run and status ended. The rest of a run is large, and not kept."""
        if not head:
            return None
        url = f"{self._repository}/commits/{quote(head, safe='')}"
        runs = self._every(f"{url}/check-runs", "check_runs")
        statuses = self._every(f"{url}/status", "statuses")
        if runs is None or statuses is None:
            return None
        return [run.get("conclusion") for run in runs] + [own["state"] for own in statuses]

    def _every(self, url: str, field: str | None = None) -> Any:
        return self._unless_lost(partial(self._api.every, field=field), url)

    def _unless_lost(self, ask: Callable[[str], object], url: str) -> Any:
        """Return what `ask` fetches, or None if GitHub has lost it or withholds the checks."""
        try:
            return ask(url)
        except RefusedError as refusal:
            if _NOT_PERMITTED in str(refusal) and url.endswith(("/check-runs", "/status")):
                warn(
                    f"the token may not read the checks of {self._repository}, so its CI is "
                    "unknown; to have it, set a classic token and run `agentdebt refresh`"
                )
            elif not (is_gone(refusal) or refusal.status == _UNMADE):
                raise self._explained(refusal) from None
        return None

    def _explained(self, refusal: RefusedError) -> UserError:
        return UserError(
            f"{self._url}: {refusal}; check `api` in the study file, and the token in "
            f"GITHUB_TOKEN or `token_env`. {NOTHING_LOST}"
        )


def _pull_request(pull: Any, files: Any, commits: Any, reviews: Any, checks: Any) -> PullRequest:
    merged = to_moment(pull.get("merged_at"))
    return PullRequest(
        pull["number"],
        title=pull.get("title") or "",
        body=pull.get("body") or "",
        user=_login(pull.get("user")),
        branch=(pull.get("head") or {}).get("ref"),
        labels=[label["name"] for label in pull.get("labels") or ()],
        created=to_moment(pull["created_at"]),
        merged=merged,
        # Until the merge, this field holds the id of a trial merge.
        merge_commit=pull.get("merge_commit_sha") if merged else None,
        commits=list(map(_commit, commits or ())),
        reviews=GONE if reviews is None else list(map(_review, reviews)),
        files=_files(files),
        files_from="github",
        ci=None if checks is None else _ci(set(checks)),
    )


def _ci(ends: set[str | None]) -> str:
    """Sum up a commit's checks. A running one has no conclusion, and a skipped one is ignored."""
    if ends & {"failure", "error", "timed_out", "startup_failure"}:
        return "fail"
    if ends & {None, "pending", "action_required"}:
        return "pending"
    return "pass" if "success" in ends else "none"


def _files(files: Any) -> list[FilePatch] | str:
    if files is None or len(files) >= _MOST_FILES:
        return "truncated_list" if files else "missing_patch"
    return [FilePatch(f["filename"], f["additions"], f["deletions"], f.get("patch")) for f in files]


def _commit(item: Any) -> Authored:
    author = item["commit"].get("author") or {}
    name = f"{_login(item.get('author')) or ''} {author.get('name')} <{author.get('email')}>"
    return Authored(name.strip(), item["commit"]["message"])


def _review(item: Any) -> SubmittedReview:
    user = item.get("user") or {}
    by_human = user.get("type") == "User" and not is_bot(_login(user) or "")
    return SubmittedReview(by_human, item["state"], to_moment(item.get("submitted_at")))


def _login(user: Any) -> str | None:
    """Return a user's login, or None for a deleted account."""
    login = (user or {}).get("login")
    return None if login == _GHOST else login
