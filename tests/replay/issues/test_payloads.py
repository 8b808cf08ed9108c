"""From the trackers' JSON to rows."""

import json
import os
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest

from agentdebt.replay.issues import adf, github, jira


def day(number):
    return datetime(2015, 3, number, tzinfo=UTC)


def node(kind, *content, **attributes):
    children = [{"type": "text", "text": c} if isinstance(c, str) else c for c in content]
    return {"type": kind, "attrs": attributes, "content": children}


def marked(text, kind, **attributes):
    return {"type": "text", "text": text, "marks": [{"type": kind, "attrs": attributes}]}


def test_rich_text_keeps_code_addresses_and_structure():
    inner = node("bulletList", node("listItem", node("paragraph", "twice")))
    cells = [node("tableCell", node("paragraph", text)) for text in ("in", "out")]
    document = node(
        "doc",
        node("heading", "Steps", level=2),
        node("orderedList", node("listItem", node("paragraph", "Call it"), inner), order=3),
        node("codeBlock", "if (a) {\n\n    b();\n}\n", language="java"),
        node("mediaSingle", node("media", id="1")),
        node(
            "paragraph",
            *(node("mention", text="@Ada"), " saw ", marked("null", "code"), " on "),
            *(node("date", timestamp="1582152559000"), node("hardBreak")),
            *(marked("here", "link", href="https://example.invalid/1"), marked(" too", "strong")),
        ),
        node("table", node("tableRow", *cells)),
        node("expand", node("blockCard", url="https://example.invalid/2"), title="More"),
        node("notYetInvented", node("paragraph", "Still text")),
    )
    assert adf.to_text(document) == (
        "## Steps\n\n3. Call it\n   - twice\n\n```java\nif (a) {\n\n    b();\n}\n```\n\n"
        "@Ada saw `null` on 2020-02-19\n[here](https://example.invalid/1) too\n\n| in | out |\n\n"
        "More\n\n<https://example.invalid/2>\n\nStill text"
    )


@pytest.mark.parametrize(
    ("status", "resolution", "skipped"),
    [
        ({"name": "Fertig", "statusCategory": {"key": "done"}}, None, None),
        ({"name": "Reopened", "statusCategory": {"key": "new"}}, {"name": "Fixed"}, "open"),
        ({"name": "Fertig", "statusCategory": {"key": "undefined"}}, {"name": "Fixed"}, None),
        ({"name": "Closed"}, None, None),
        ({"name": "Patch Available"}, None, "open"),
    ],
)
def test_a_jira_issue_is_closed_by_its_status_category(status, resolution, skipped):
    payload = {"key": "A-1", "fields": {"status": status, "resolution": resolution}}
    assert jira.to_issue(payload)["skipped"] == skipped


def test_jiras_edits_are_ordered_by_time_and_leave_out_other_fields():
    def change(id, created, field, before, kind="jira"):
        item = {"field": field, "fieldtype": kind, "fromString": before, "toString": "later"}
        return {"id": id, "created": created, "items": [item]}

    histories = [
        change("10", "2015-03-02T00:00:00.000+0000", "summary", "Second"),
        change("9", "2015-03-02T09:00:00.000+0900", "summary", "First"),
        change("11", "2015-02-28T16:00:00.000-0800", "description", None),
        change("12", "2015-03-03T00:00:00.000+0000", "Description", "Other", "custom"),
        change("13", "2015-03-03T00:00:00.000+0000", "status", "Open"),
    ]
    payload = {"key": "A-1", "changelog": {"total": 5, "histories": histories}}
    assert jira.to_issue(payload)["edits"] == [
        {"at": day(1), "field": "description", "before": None},
        {"at": day(2), "field": "title", "before": "First"},
        {"at": day(2), "field": "title", "before": "Second"},
    ]
    payload["changelog"]["total"] = 6
    assert jira.to_issue(payload)["edits"] is None
    assert jira.to_issue({"key": "A-1"})["edits"] is None


def test_a_github_issue_keeps_its_type_labels_and_reason():
    payload = {
        "number": 12,
        "state": "closed",
        "state_reason": "not_planned",
        "type": {"name": "Bug"},
        "labels": [{"name": "parser"}, "easy"],
        "closed_at": "2015-03-02T00:00:00Z",
    }
    row = github.to_issue(payload)
    names = ("issue", "resolution", "type", "labels", "closed", "skipped")
    assert [row[n] for n in names] == ["12", "not_planned", "Bug", ["parser", "easy"], day(2), None]


def revisions(*texts, deleted=None, total=None):
    """One a day, listed newest first."""
    nodes = [
        {
            "editedAt": day(n).isoformat(),
            "diff": text,
            "deletedAt": "2016" if n == deleted else None,
        }
        for n, text in enumerate(texts, 1)
    ]
    return {"userContentEdits": {"totalCount": total or len(nodes), "nodes": nodes[::-1]}}


RENAME = {"createdAt": "2015-03-02T12:00:00Z", "previousTitle": "Help"}
EDITED = revisions(None, "two", "three") | {
    "title": "Crash",
    "body": "three",
    "lastEditedAt": "2015-03-03T00:00:00Z",
    "includesCreatedEdit": True,
    "timelineItems": {"pageInfo": {"hasNextPage": False}, "nodes": [RENAME]},
}


def test_githubs_revisions_become_the_text_before_each_edit():
    assert github.to_history(EDITED)["edits"] == [
        {"at": day(2), "field": "description", "before": None},
        {"at": day(2).replace(hour=12), "field": "title", "before": "Help"},
        {"at": day(3), "field": "description", "before": "two"},
    ]


@pytest.mark.parametrize(
    "gap",
    [
        revisions("one", None, "three", deleted=2),
        revisions("one", "three", total=100),
        revisions("one", "-one\n+three"),
        revisions(),
        {"includesCreatedEdit": False},
        {"userContentEdits": None},
        {"timelineItems": {"pageInfo": {"hasNextPage": True}, "nodes": [RENAME]}},
        {"timelineItems": {"pageInfo": {"hasNextPage": False}, "nodes": [None]}},
    ],
)
def test_a_github_history_with_a_gap_is_unknown(gap):
    assert github.to_history(EDITED | gap) == {}


@pytest.mark.parametrize(
    ("name", "to_issue", "expected"),
    [
        ("jira_server_v2_search_jenkins", jira.to_issue, {None: 15}),
        ("jira_cloud_v3_search_adf", jira.to_issue, {None: 2, "open": 3}),
        ("github_issues_page", github.to_issue, {None: 6, "pull_request": 24}),
    ],
)
def test_real_responses(name, to_issue, expected):
    file = Path(os.environ.get("AGENTDEBT_DATA", "")) / f"tracker-exports/{name}.json"
    if not file.exists():
        pytest.skip("set AGENTDEBT_DATA to a folder with tracker-exports/")
    body = json.loads(file.read_bytes())
    rows = [to_issue(payload) for payload in (body if isinstance(body, list) else body["issues"])]
    assert Counter(row["skipped"] for row in rows) == expected
    assert all(row["title"] and row["created"] for row in rows)
