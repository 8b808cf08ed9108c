"""Issues with a security level keep their text to themselves, from whichever source."""

import json

import pytest
from fetching import WITH_TOKEN, change
from scripted_trackers import JiraCloud, JiraServer

from agentdebt.core.ledger.snapshots import ApiPage, ApiPages
from agentdebt.replay.issues import jira_tracker
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.config import Jira
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.issues.files.config import IssueFileKeys
from agentdebt.replay.tables.stages import REPORTED


def restricting(kind, levels):
    """Like Jira Server, it gives the field only if asked, and only where there is a level."""

    class Restricting(kind):
        def payload(self, issue, *more):
            payload = super().payload(issue, *more)
            if payload["fields"].pop("security", "unasked") is None and issue.number in levels:
                payload["fields"]["security"] = {"id": "10021", "name": levels[issue.number]}
            return payload

    return Restricting


@pytest.mark.parametrize("kind", [JiraServer, JiraCloud])
def test_from_a_tracker(kind, serve, fetch, snapshot):
    server = serve(restricting(kind, {1: "Embargo", 2: "Staff", 3: "Public"}), 4)
    server.issues[1].changes = [change(1, "description", "It failed.")]
    issues = fetch(server, **WITH_TOKEN, security_levels=["staff"])
    assert [issues[number]["title"] for number in (1, 2, 3, 4)] == [None, *["Crash"] * 3]
    assert "It fail" not in str(issues[1])
    settings = Jira(**server.settings(**WITH_TOKEN))
    assert not jira_tracker.JiraTracker(settings, snapshot).may_hide_restricted()


@pytest.mark.parametrize(("login", "in_doubt"), [({}, False), (WITH_TOKEN, True)])
def test_a_snapshot_without_levels(snapshot, login, in_doubt):
    settings = Jira(jira="https://jira.invalid", key="P", **login)
    page = ApiPage([{"key": "P-1", "fields": {"summary": "Crash"}}], None)
    ApiPages(snapshot / "search", settings.source).fill(lambda _: iter([page]))
    assert jira_tracker.JiraTracker(settings, snapshot).may_hide_restricted() == in_doubt


def saved(*levels):
    fields = ({"summary": f"Text {n}", "security": level} for n, level in enumerate(levels, 1))
    return json.dumps({"issues": [{"key": f"P-{n}", "fields": f} for n, f in enumerate(fields, 1)]})


@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("a.csv", "Issue key,Summary,Security Level\nP-1,Text 1,Embargo\nP-2,Text 2,\n", {}),
        ("a.csv", "key;title;Confidential\nP-1;Text 1;Yes\nP-2;Text 2;No\n", {}),
        ("a.csv", "key,title,security_level\nP-1,Text 1,\nP-1,Text 1,A\nP-2,Text 2,None\n", {}),
        (
            "a.csv",
            "key,title,Stufe\nP-1,Text 1,A\nP-2,Text 2,B\n",
            {"columns": {"security": "Stufe"}, "security_levels": ["B"]},
        ),
        ("a.json", saved({"id": "1", "name": "Embargo"}, None), {}),
        ("a.json", saved({"id": "1"}, {"name": "Staff"}), {"security_levels": ["Staff"]}),
    ],
)
def test_from_a_file(tmp_path, name, content, settings):
    (tmp_path / name).write_text(content)
    issues = read_issues(tmp_path / name, reading=IssueFileKeys(**settings))
    write_issues(issues, name, tmp_path / "reported.parquet")
    restricted, other = REPORTED.rows(tmp_path / "reported.parquet")
    assert "Text 1" not in str(restricted)
    assert "`security_levels`" in restricted["problem"]
    assert (restricted["skipped"], other["title"], other["problem"]) == (None, "Text 2", None)
