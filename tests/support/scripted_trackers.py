"""Scripted stand-ins for Jira and GitHub on the loopback interface.

They page and fail as the services' documentation describes. No answer was recorded from one.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

NOW = "Wed, 01 Jan 2020 00:00:00 GMT"  # the servers' clock, far from ours
NOW_IN_SECONDS = 1577836800
LOGIN_PAGE = b"\n<!DOCTYPE html><html><body>Log in</body></html>"


@dataclass
class Answer:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Issue:
    number: int
    closed: bool = True
    pull_request: bool = False
    title: str = "Crash"
    body: str = "It fails."
    changes: list = field(default_factory=list)  # Jira's changelog
    history: dict = field(default_factory=dict)  # fields of GitHub's GraphQL node

    @property
    def created(self):
        return datetime(2010, 1, 1, 1, tzinfo=UTC) + timedelta(hours=8 * self.number)


class Scripted:
    """`script` maps a request's number, from 1, to what happens in place of the right answer:

    an Answer; "drop", "hang", "cut" or "cut unannounced"; or a function to call beforehand.
    """

    def __init__(self, count=0, cap=10):
        self.issues = {number: Issue(number) for number in range(1, count + 1)}
        self.cap = cap
        self.script = {}
        self.requests = []
        self.stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.tracker = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def delete(self, *numbers):
        for number in numbers:
            del self.issues[number]

    def ordered(self, oldest_first):
        return sorted(self.issues.values(), key=lambda i: i.number, reverse=not oldest_first)

    def answer(self, request):
        return Answer({"message": "Not Found"}, 404)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        tracker, address = self.server.tracker, urlsplit(self.path)
        request = SimpleNamespace(
            path=address.path,
            query=dict(parse_qsl(address.query)),
            authorization=self.headers["Authorization"],
            body=json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null"),
        )
        tracker.requests.append(request)
        event = tracker.script.get(len(tracker.requests))
        if callable(event):
            event()
        if event == "hang":
            tracker.stopped.wait()
        if event not in ("drop", "hang"):
            self._send(event if isinstance(event, Answer) else tracker.answer(request), event)

    do_POST = do_PUT = do_GET

    def _send(self, answer, event):
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        length = {} if event == "cut unannounced" else {"Content-Length": len(body)}
        for name, value in ({"Date": NOW} | length | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if event in ("cut", "cut unannounced") else body)

    def log_message(self, *arguments):
        pass


class _Jira(Scripted):
    key = "EXEC"  # a reserved word of JQL

    def settings(self, **more):
        return {"jira": self.url, "key": self.key} | more

    def matches(self, jql):
        """None for another project, or a key that is not quoted."""
        if not jql.startswith(f'project = "{self.key}"'):
            return None
        issues = self.ordered(oldest_first="ORDER BY created ASC" in jql)
        if since := re.search(r'created >= "(.*?)"', jql):
            midnight = datetime.fromisoformat(f"{since[1]}T00:00-08:00")  # the user's time zone
            issues = [issue for issue in issues if issue.created >= midnight]
        return issues

    def payload(self, issue, query, description, changes):
        fields = {
            "summary": issue.title,
            "description": description,
            "issuetype": {"name": "Bug"},
            "created": issue.created.strftime("%Y-%m-%dT%H:%M:%S.000+0000"),
            "resolution": {"name": "Fixed"} if issue.closed else None,
            "status": {"statusCategory": {"key": "done" if issue.closed else "new"}},
        }
        asked = {name: fields.get(name) for name in query.get("fields", "").split(",")}
        payload = {"key": f"{self.key}-{issue.number}", "fields": asked}
        if query.get("expand") == "changelog":
            payload["changelog"] = {"total": len(issue.changes), "histories": changes}
        return payload


class JiraServer(_Jira):
    deepest = 10_000

    def answer(self, request):
        if request.path != "/rest/api/2/search":
            return Answer(LOGIN_PAGE)
        issues = self.matches(request.query["jql"])
        if issues is None:
            return Answer({"errorMessages": ["The value does not exist for 'project'."]}, 400)
        start, size = int(request.query["startAt"]), min(self.cap, int(request.query["maxResults"]))
        if start + size > self.deepest:
            return Answer({"message": "Search limit exceeded."}, 500)
        page = [self.payload(i, request.query, i.body, i.changes) for i in issues[start:][:size]]
        return Answer({"startAt": start, "maxResults": size, "total": len(issues), "issues": page})


class JiraCloud(_Jira):
    era = 0  # Raising it makes all page tokens expire.

    def answer(self, request):
        if match := re.fullmatch(r"/rest/api/3/issue/\w+-(\d+)/changelog", request.path):
            changes, start = self.issues[int(match[1])].changes, int(request.query["startAt"])
            return Answer({"total": len(changes), "values": changes[start:][:30]})
        if request.path != "/rest/api/3/search/jql":
            return Answer({"errorMessages": ["The requested API has been removed."]}, 410)
        jql = request.query["jql"]
        issues = self.matches(jql) or []
        if token := request.query.get("nextPageToken"):
            *origin, last = json.loads(token)
            if origin != [self.era, jql]:
                return Answer({"errorMessages": ["The token is invalid or expired."]}, 400)
            issues = [issue for issue in issues if issue.number > last]
        page = [
            self.payload(i, request.query, _document(i.body), i.changes[::-1][:40])
            for i in issues[: self.cap]
        ]
        if len(issues) <= self.cap:
            return Answer({"issues": page, "isLast": True})
        token = json.dumps([self.era, jql, issues[self.cap - 1].number])
        return Answer({"issues": page, "isLast": False, "nextPageToken": token})


def _document(text):
    paragraph = {"type": "paragraph", "content": [{"type": "text", "text": text}]}
    return {"type": "doc", "version": 1, "content": [paragraph]}


class GitHubByPage(Scripted):
    """Links hold a page number, as on Enterprise Server."""

    has_graphql = True
    most_nodes = 100  # that a query resolves before it has used up its resources

    def settings(self, **more):
        return {"github": "acme/shop", "api": f"{self.url}/api/v3"} | more

    def answer(self, request):
        if request.path == "/api/graphql" and self.has_graphql:
            return self._nodes(request)
        if request.path == "/api/v3/repos/acme/former-name/issues":
            return Answer({"message": "Moved Permanently"}, 301, {"Location": self.link(request)})
        if request.path not in ("/api/v3/repos/acme/shop/issues", "/api/v3/repositories/7/issues"):
            return super().answer(request)
        query = request.query
        issues = self.ordered(oldest_first=query.get("direction") == "asc")
        state = query.get("state", "open")
        issues = [i for i in issues if state in ("all", "closed" if i.closed else "open")]
        rest = self.rest(issues, query)
        page, headers = rest[: self.cap], {}
        if rest[self.cap :]:
            following = self.link(request, **self.place_after(page, query))
            headers["Link"] = f'<{following}>; rel="next", <{self.link(request)}>; rel="first"'
        return Answer([self._payload(issue) for issue in page], headers=headers)

    def rest(self, issues, query):
        return issues[(int(query.get("page", 1)) - 1) * self.cap :]

    def place_after(self, page, query):
        return {"page": int(query.get("page", 1)) + 1}

    def link(self, request, **place):
        return f"{self.url}/api/v3/repositories/7/issues?{urlencode(request.query | place)}"

    def _payload(self, issue):
        return {
            "number": issue.number,
            "node_id": f"I_{issue.number}",
            "title": issue.title,
            "body": issue.body,
            "state": "closed" if issue.closed else "open",
            "created_at": issue.created.strftime("%Y-%m-%dT%H:%M:%SZ"),
        } | ({"pull_request": {}} if issue.pull_request else {})

    def _nodes(self, request):
        if not request.authorization:
            return Answer({"message": "This endpoint requires you to be authenticated."}, 401)
        found = [self.issues.get(int(id[2:])) for id in request.body["variables"]["ids"]]
        nodes = [issue and self._node(issue) for issue in found]
        errors = [{"type": "NOT_FOUND", "message": "Could not resolve"} for n in nodes if not n]
        if unresolved := len(nodes[self.most_nodes :]):
            nodes[self.most_nodes :] = [None] * unresolved
            errors.append({"message": "Resource limits for this query exceeded."})
        return Answer({"data": {"nodes": nodes}} | ({"errors": errors} if errors else {}))

    def _node(self, issue):
        return {
            "id": f"I_{issue.number}",
            "title": issue.title,
            "body": issue.body,
            "lastEditedAt": None,
            "includesCreatedEdit": False,
            "userContentEdits": {"totalCount": 0, "nodes": []},
            "timelineItems": {"pageInfo": {"hasNextPage": False}, "nodes": []},
        } | issue.history


class GitHubByCursor(GitHubByPage):
    """Links hold a cursor too, as on github.com."""

    def rest(self, issues, query):
        return [issue for issue in issues if issue.number > int(query.get("after", 0))]

    def place_after(self, page, query):
        return super().place_after(page, query) | {"after": page[-1].number}
