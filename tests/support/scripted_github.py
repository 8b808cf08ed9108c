"""A scripted GitHub on loopback, with pull requests, their review comments, and a search.

It pages, sorts and refuses as the REST documentation describes. No answer was recorded from GitHub.
"""

import hmac
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from scripted_trackers import Answer, Scripted


class ScriptedGitHub(Scripted):
    def __init__(self):
        super().__init__(cap=2)
        self.pulls, self.comments, self.files, self.reviews = {}, {}, {}, {}
        self.repositories = {"acme/shop": "private"}  # and their visibility; they share the pulls
        self.moved = {}  # the new names of repositories, by their former ones
        self.after_posting = lambda: None  # It may return an Answer in place of the right one.
        self._clock = datetime(2025, 3, 1, tzinfo=UTC)

    def now(self):
        self._clock += timedelta(minutes=1)
        return f"{self._clock:%Y-%m-%dT%H:%M:%SZ}"

    def pull(self, number, **fields):
        usual = {"number": number, "state": "closed", "created_at": self.now()}
        known = self.pulls.get(number, usual | {"head": {"sha": f"{number:040}"}})
        self.pulls[number] = known | fields | {"updated_at": self.now()}

    def comment(self, number, name, body, hunk="@@ -1 +1 @@\n+x = 1", at="acme/shop", **fields):
        self.comments[name] = {
            **{"id": name, "body": body, "diff_hunk": hunk, "path": "a.py"},
            "pull_request_url": f"{self.url}/repos/{at}/pulls/{number}",
            "user": {"login": "someone", "type": "User"},
            **dict.fromkeys(("created_at", "updated_at"), self.now()),
        } | fields

    def answer(self, request):
        query = request.query
        if request.path == "/search/repositories":
            return Answer({"items": [{"full_name": "Acme/Shop"}, {"full_name": "acme/gone"}]})
        name, route = re.fullmatch(r"(?:/repos/([^/]+/[^/]+))?(.*)", request.path).groups()
        if name in self.moved:
            place = f"{self.url}/repos/{self.moved[name]}{route}?{urlencode(query)}"
            return Answer({"message": "Moved Permanently"}, 301, {"Location": place})
        if not (visibility := self.repositories.get(name)):
            return super().answer(request)
        if not route:
            about = {"full_name": name.title(), "private": visibility != "public"}
            return Answer(about | {"visibility": visibility})
        if route == "/pulls":
            state = query.get("state", "open")
            return self._page(
                request, [p for p in self.pulls.values() if state in ("all", p["state"])]
            )
        comments = [c for c in self.comments.values() if f"/{name}/" in c["pull_request_url"]]
        if route == "/pulls/comments":
            since = query.get("since", "")
            return self._page(request, [c for c in comments if c["updated_at"] > since])
        found = re.fullmatch(r"/pulls/(\d+)/?(\w*)", route)
        if not found or (number := int(found[1])) not in self.pulls:
            return super().answer(request)
        if request.body:
            return self._post(number, request)
        own = [c for c in comments if c["pull_request_url"].endswith(f"/{number}")]
        lists = {
            "files": self.files.get(number),
            "reviews": self.reviews.get(number),
            "comments": own,
        }
        return (
            self._page(request, lists[found[2]] or []) if found[2] else Answer(self.pulls[number])
        )

    def _page(self, request, items):
        if request.query.get("sort") == "updated":
            is_falling = request.query.get("direction") == "desc"
            items = sorted(items, key=lambda own: own["updated_at"], reverse=is_falling)
        page = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if items[page * self.cap :] else {}
        return Answer(items[(page - 1) * self.cap : page * self.cap], headers=headers)

    def _post(self, number, request):
        review = request.body
        valid = {(f["filename"], n) for f in self.files[number] for n in _lines(f.get("patch", ""))}
        if not request.authorization:
            return Answer({"message": "Requires authentication"}, 401)
        if review["commit_id"] != self.pulls[number]["head"]["sha"] or not all(
            (own["path"], own["line"]) in valid and own["side"] == "RIGHT"
            for own in review["comments"]
        ):
            return Answer({"message": "Line could not be resolved"}, 422)
        self.reviews.setdefault(number, []).append(review)
        return self.after_posting() or Answer({"id": 1})


def _lines(patch):
    for start, count in re.findall(r"^@@ \S+ \+(\d+),(\d+)", patch, re.MULTILINE):
        yield from range(int(start), int(start) + int(count))


def signature_of(delivery, secret):
    return f"sha256={hmac.new(secret.encode(), delivery, 'sha256').hexdigest()}"
