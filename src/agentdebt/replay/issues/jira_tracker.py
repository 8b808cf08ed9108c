"""Searching Jira: Server and Data Center page by offset, Cloud by token.

The search takes every issue, oldest first, so that closing, reopening or editing one moves none.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from agentdebt.core.config.credentials import credential
from agentdebt.core.io.http import HttpClient, HttpReply, RefusedError, Token
from agentdebt.core.io.timestamps import to_moment
from agentdebt.core.ledger.snapshots import ApiPage, ApiPages
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.config import Jira
from agentdebt.replay.issues.jira import has_whole_changelog, is_closed, security_level, to_issue
from agentdebt.replay.issues.restricted import hide_if_restricted

_FIELDS = "summary,description,issuetype,labels,created,resolutiondate,resolution,status,security"
_PAGE_SIZE = 100  # The server may give fewer.
_DEEPEST_RESULT = 10_000  # Data Center's default max_result_window
_CHANGELOG_CAPS = (20, 40, 100)  # the lengths at which Cloud's search has cut changelogs
_NO_SUCH_API = (404, 405, 410, 501)
_REMEDY = (
    "check `jira` (the site's address, without /browse or /rest) and `key` in the study file; "
    "a project that needs a login takes a valid token through `token_env`, on Cloud with `email`; "
    "for a token with scopes, `jira` is https://api.atlassian.com/ex/jira/CLOUD-ID"
)


@dataclass(frozen=True)
class _SearchPosition:
    """Where in the search a page starts."""

    cloud: bool
    since: str | None = None  # the day from which the search takes issues
    token: str | None = None
    offset: int = 0
    overlaps: bool = False  # with the page before


class JiraTracker:
    """Fetches a project's issues into a snapshot in the ledger, and reads them from there."""

    history_advice = "Jira gave no changelog for them, or only a part"

    def __init__(self, settings: Jira, snapshot: Path) -> None:
        self._settings = settings
        self._pages = ApiPages(snapshot / "search", settings.source)
        self._seen: set[str] = set()
        self._day_reached: str | None = None

    def fetch(self) -> None:
        try:
            self._pages.fill(self._rest)
        except RefusedError as refusal:
            raise UserError(f"{refusal}; {_REMEDY}") from None

    def latest_first(self) -> Iterator[Row]:
        for index in reversed(range(len(self._pages))):
            for payload in self._pages[index].items:
                level = security_level(payload)
                yield hide_if_restricted(to_issue(payload), level, self._settings.security_levels)

    def may_hide_restricted(self) -> bool:
        """Return whether a login fetched issues without security levels, as version 0.1 did."""
        payloads = (payload for page in self._pages for payload in page.items)
        unasked = ("security" not in payload.get("fields", {}) for payload in payloads)
        return bool(self._settings.token_env) and any(unasked)

    def _rest(self, stored: ApiPages) -> Iterator[ApiPage]:
        place = None
        for page in stored:
            self._note(page.items)
            place = _SearchPosition(**page.next)
        place, found = self._search_on(place) if place else self._first_search()
        while True:
            issues = [self._with_changelog(issue, place.cloud) for issue in found["issues"]]
            for issue in issues:  # Jira may leave out an empty field, as if none had asked for it.
                issue.setdefault("fields", {}).setdefault("security", None)
            self._note(issues)
            after = self._after_token if place.cloud else self._after_offset
            following = after(place, found)
            if not (issues or following or place.token):
                # Cloud's answer to a wrong key or a stranger. Stored, it would outlast the mistake.
                raise RefusedError(f"{self._settings.source} shows no issues")
            yield ApiPage(issues, following and asdict(following))
            if not following:
                return
            place, found = self._search_on(following)

    def _first_search(self) -> tuple[_SearchPosition, Any]:
        """Fetch the first page, trying both kinds of Jira unless `deployment` names one.

        Neither kind has the other's search, and a site's name need not tell which it is.
        """
        settings = self._settings
        if settings.deployment:
            kinds = [settings.deployment == "cloud"]
        else:
            looks_cloud = bool(settings.email) or settings.jira.endswith(".atlassian.net")
            kinds = [looks_cloud, not looks_cloud]
        refusals = []
        for place in map(_SearchPosition, kinds):
            try:
                return place, self._search(place)
            except RefusedError as refusal:
                refusals.append(refusal)
        raise min(refusals, key=lambda refusal: refusal.status in _NO_SUCH_API)

    def _search_on(self, place: _SearchPosition) -> tuple[_SearchPosition, Any]:
        """Fetch the page at this place, or at an earlier one if that is needed to leave no gap."""
        try:
            found = self._search(place)
        except RefusedError as refusal:
            if place.token and refusal.status in (400, 404, 410):  # Page tokens expire.
                return self._search_on(self._anew(place))
            raise
        # Deleting an issue moves all later ones up, past the offset.
        while place.overlaps and self._seen.isdisjoint(i["key"] for i in found["issues"]):
            offset = max(0, min(place.offset, found["total"]) - max(1, len(found["issues"])))
            place = replace(place, offset=offset, overlaps=offset > 0)
            found = self._search(place)
        return place, found

    def _after_token(self, place: _SearchPosition, found: Any) -> _SearchPosition | None:
        token = found.get("nextPageToken")
        if found.get("isLast", not token):
            return None
        return replace(place, token=token) if token else self._anew(place)

    def _after_offset(self, place: _SearchPosition, found: Any) -> _SearchPosition | None:
        end = place.offset + len(found["issues"])
        if end >= found["total"]:
            # An old issue that was moved here meanwhile stands among those already read.
            return None if len(self._seen) >= found["total"] else _SearchPosition(cloud=False)
        if end + _PAGE_SIZE > _DEEPEST_RESULT and place.since != self._day_reached:
            return self._anew(place)
        overlaps = len(found["issues"]) > 1
        return replace(place, offset=end - overlaps, overlaps=overlaps)

    def _anew(self, place: _SearchPosition) -> _SearchPosition:
        """Return the start of a new search from the day reached.

        It goes by date, since a search from a key fails, or finds nothing, once that issue is
        deleted.
        """
        return _SearchPosition(place.cloud, since=self._day_reached)

    def _note(self, issues: list[Any]) -> None:
        self._seen.update(issue["key"] for issue in issues)
        if issues and (created := to_moment(issues[-1].get("fields", {}).get("created"))):
            # A day early, because Jira reads the date in a time zone that we do not know.
            self._day_reached = (created - timedelta(days=1)).date().isoformat()

    def _search(self, place: _SearchPosition) -> Any:
        since = f' AND created >= "{place.since}"' if place.since else ""
        found = self._get(
            "3/search/jql" if place.cloud else "2/search",
            # Quoted, since a key may be a word of JQL, such as EXEC.
            jql=f'project = "{self._settings.key}"{since} ORDER BY created ASC, key ASC',
            fields=_FIELDS,
            expand="changelog",
            maxResults=_PAGE_SIZE,
            nextPageToken=place.token,
            startAt=None if place.cloud else place.offset,
        )
        if "issues" not in found or not (place.cloud or "total" in found):
            raise RefusedError(f"{self._settings.jira} does not answer a search as Jira does")
        return found

    def _with_changelog(self, issue: Any, cloud: bool) -> Any:
        if "changelog" not in issue or not is_closed(issue.get("fields", {})):
            return issue
        at_cap = cloud and len(issue["changelog"].get("histories", ())) in _CHANGELOG_CAPS
        if has_whole_changelog(issue) and not at_cap:
            return issue
        path = f"{3 if cloud else 2}/issue/{issue['key']}/changelog"
        histories: list[Any] = []
        try:
            while True:
                found = self._get(path, startAt=len(histories), maxResults=_PAGE_SIZE)
                if "values" not in found:
                    return issue
                histories += found["values"]
                if not found["values"] or len(histories) >= found["total"]:
                    return issue | {"changelog": {"histories": histories, "total": found["total"]}}
        except RefusedError as refusal:
            if refusal.status in _NO_SUCH_API:  # or the issue has just been deleted
                return issue
            raise

    def _get(self, path: str, **parameters: Any) -> Any:
        url = f"{self._settings.jira}/rest/api/{path}"
        body = self._client.request("GET", url, params=parameters).body
        return body if isinstance(body, dict) else {}

    @cached_property
    def _client(self) -> HttpClient:
        """The HTTP client, made on first use so that stored pages need no token."""
        variable, email = self._settings.token_env, self._settings.email
        token = Token(credential(variable, "Jira's token"), email) if variable else None
        return HttpClient(self._settings.jira, token, self._require_login)

    def _require_login(self, reply: HttpReply) -> None:
        """Raise if Jira did not accept the token.

        It may then answer as it would a stranger, without the restricted issues.
        """
        headers = reply.response.headers
        reason = headers.get("X-Seraph-LoginReason", "")
        failed = "FAILED" in reason or "DENIED" in reason
        anonymous = reply.response.ok and headers.get("X-AUSERNAME") == "anonymous"
        if self._settings.token_env and (failed or anonymous):
            raise RefusedError(
                f"{self._settings.jira} did not accept the token in {self._settings.token_env}"
            )
