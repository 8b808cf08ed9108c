"""Pull requests that land in a real repository, a scripted GitHub, and measuring them."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode

from repositories import Repository
from scripted_trackers import Answer, Scripted

from agentdebt.field.aidev import table_files, write_index
from agentdebt.field.config import FieldStudy
from agentdebt.field.measure import Rows, measure_repository
from agentdebt.field.pairs.reading import decide_by_rule
from agentdebt.field.repositories import repositories_of

START = datetime(2025, 1, 1, tzinfo=UTC)


def day(number):
    return f"{START + timedelta(days=number):%Y-%m-%dT%H:%M:%SZ}"


class Forge(Repository):
    """It lands them with the commands, and the messages, that GitHub uses."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(path)
        self.on(0).commit({"README": "Synthetic.\n"}, "Start")

    def on(self, number):
        self.date = day(number)
        return self

    def propose(self, number, *commits, ref=True):
        """Each commit is its files and its message."""
        self.git("switch", "--create", f"pull-{number}", "main")
        for files, message in commits:
            self.commit(files, message)
        if ref:
            self.git("update-ref", f"refs/pull/{number}/head", "HEAD")
        self.git("switch", "main")

    def merge(self, number, title="Change", branch="topic"):
        message = f"Merge pull request #{number} from someone/{branch}\n\n{title}"
        self.git("merge", "--no-ff", "--message", message, f"pull-{number}")
        return self.head()

    def squash(self, number, title="Change", body=""):
        self.git("merge", "--squash", f"pull-{number}")
        return self.commit({}, f"{title} (#{number})\n\n{body}")

    def rebase(self, number):
        self.git("rebase", "--force-rebase", "main", f"pull-{number}")
        self.git("switch", "main")
        self.git("merge", "--ff-only", f"pull-{number}")
        return self.head()

    def land(self, number, files, title="Change", body=""):
        return self.commit(files, f"{title} (#{number})\n\n{body}")

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def measure(self, **settings):
        return by_number(measure(repositories={"shop": str(self.path)}, **settings))


def repositories(**settings):
    """As the workflow's jobs open them, in the current folder."""
    study, index = FieldStudy.model_validate(settings, context={"folder": Path.cwd()}), None
    if study.aidev:
        (index := Path("index.sqlite")).unlink(missing_ok=True)
        write_index(table_files(study.aidev, Path("ledger")), study.date_order, index)
    for part in study.parts.values():
        for repository in repositories_of(index, part, study.sources, "ledger"):
            repository.fetch()
            yield repository


def measure(**settings):
    rows = Rows()
    for repository in repositories(**settings):
        measure_repository(repository, rows)
    return rows


def ruled(keep=lambda *_: None, **settings):
    return [row for own in repositories(**settings) for row in decide_by_rule(own, keep)]


def by_number(rows):
    pulls = {row["number"]: row for row in rows.pull_requests}
    assert len(pulls) == len(rows.pull_requests)
    return pulls


def pick(row, *names):
    return tuple(row.get(name) for name in names)


def patch_of(*lines):
    return f"@@ -0,0 +1,{len(lines)} @@\n" + "\n".join(f"+{line}" for line in lines)


class ScriptedPulls(Scripted):
    """The pull requests of acme/shop, in the shapes and pages of GitHub's documentation."""

    def __init__(self):
        super().__init__(cap=2)
        self.pulls, self.api = {}, f"{self.url}/api/v3"
        self.events = {}  # by pull request
        self.checks = {}  # by commit: its runs' conclusions, and its statuses

    def add(self, number, user="someone", files=(), reviews=(), commits=(), **more):
        """A file is its name and its added lines; a review, its user's type, state and day."""
        summary = {"number": number, "title": "Change", "body": None, "user": {"login": user}}
        summary |= {"head": {"ref": "topic"}, "labels": [], "created_at": day(1)}
        author = {"name": "Test", "email": "t@example.invalid"}
        self.pulls[number] = {
            "": summary | {"merged_at": None, "merge_commit_sha": "0" * 40} | more,
            "/files": [
                {"filename": name, "additions": len(lines), "deletions": 0}
                | {"patch": patch_of(*lines)}
                for name, lines in files
            ],
            "/reviews": [
                {"user": kind and {"login": "someone-else", "type": kind}, "state": state}
                | ({"submitted_at": day(at)} if at else {})
                for kind, state, at in reviews
            ],
            "/commits": [
                {"author": None, "commit": {"author": author, "message": own}} for own in commits
            ],
        }
        return self.pulls[number]

    def answer(self, request):
        if own := re.fullmatch(r"/api/v3/repos/acme/shop/commits/(\w+)/(.*)", request.path):
            if isinstance(self.checks[own[1]], Answer):
                return self.checks[own[1]]
            runs, statuses = self.checks[own[1]]
            if own[2] == "status":
                return Answer({"state": "pending", "statuses": [{"state": s} for s in statuses]})
            return Answer({"check_runs": [{"conclusion": end} for end in runs]})
        if own := re.fullmatch(r"/api/v3/repos/acme/shop/issues/(\d+)/events", request.path):
            return Answer(self.events[int(own[1])])
        asked = re.fullmatch(r"/api/v3/repos/acme/shop/pulls(?:/(\d+)(/\w+)?)?", request.path)
        if not asked or (asked[1] and int(asked[1]) not in self.pulls):
            return super().answer(request)
        if asked[1]:
            content = self.pulls[int(asked[1])][asked[2] or ""]
        else:
            content = [own[""] for own in self.pulls.values() if request.query["state"] == "all"]
        if not isinstance(content, list):
            return content if isinstance(content, Answer) else Answer(content)
        page = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if content[page * self.cap :] else {}
        return Answer(content[(page - 1) * self.cap :][: self.cap], headers=link)
