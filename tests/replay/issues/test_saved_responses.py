"""Issues from the saved responses of GitHub and Jira."""

import json

import pytest
from issue_exports import at, cells, in_capitals

from agentdebt.core.runtime.user_messages import UserError


def test_the_list_that_gh_prints(read):
    shared = {"title": "t", "body": "", "createdAt": "2020-01-02T03:04:05Z"}
    rows = [
        {"number": 1, "state": "CLOSED", "stateReason": "NOT_PLANNED", "closed": True}
        | {"closedAt": "2020-02-01T00:00:00Z", "labels": [{"id": "L1", "name": "bug"}]},
        {"number": 2, "state": "OPEN", "stateReason": "", "closed": False}
        | {"closedAt": "0001-01-01T00:00:00Z", "labels": []},
    ]
    issues = read([shared | row for row in rows], "gh.json")
    assert cells(issues, "issue", "labels", "created", "closed", "resolution", "skipped") == [
        ("1", ["bug"], at(2020, 1, 2, 3, 4, 5), at(2020, 2, 1), "NOT_PLANNED", None),
        ("2", [], at(2020, 1, 2, 3, 4, 5), None, None, "open"),
    ]


def rest_issue(number, state="closed", **more):
    address = "https://api.github.com/repos/acme/x"
    issue = {"repository_url": address, "number": number, "title": "t", "user": {"login": "u"}}
    return issue | {"state": state, "body": None} | more


@pytest.mark.parametrize(
    "join",
    [
        lambda pages: "".join(map(json.dumps, pages)),
        lambda pages: "\n".join(json.dumps(page, indent=2) for page in pages),
        json.dumps,
    ],
)
def test_several_pages_of_github_in_one_file(read, join):
    pages = [[rest_issue(1), rest_issue(2, "open")], [rest_issue(3, pull_request={"url": "u"})]]
    assert cells(read(join(pages), "pages.json", repo="acme/x"), "issue", "skipped", "place") == [
        ("1", None, "pages.json, entry 1"),
        ("2", "open", "pages.json, entry 2"),
        ("3", "pull_request", "pages.json, entry 3"),
    ]


def test_one_full_page_may_not_be_all(read, warnings):
    read([rest_issue(number) for number in range(1, 32)], "page.json")
    assert not warnings()
    read([rest_issue(number) for number in range(1, 31)], "page.json")
    assert "exactly 30 rows" in warnings()[0]


def jira_issue(key, category="done"):
    status = {"name": "Any", "statusCategory": {"key": category}}
    return {"key": key, "fields": {"summary": "t", "description": "d", "status": status}}


@pytest.mark.parametrize("spell", [lambda pages: pages, in_capitals])
def test_saved_jira_searches(read, spell, warnings):
    first = {"total": 3, "issues": [jira_issue("A-1"), jira_issue("A-2", "new")]}
    second = {"total": 3, "issues": [jira_issue("A-3")]}
    assert cells(read(spell([first, second]), "all.json"), "issue", "description", "skipped") == [
        ("A-1", "d", None),
        ("A-2", "d", "open"),
        ("A-3", "d", None),
    ]
    assert cells(read(spell(jira_issue("A-1")), "one.json"), "issue") == [("A-1",)]
    assert not warnings()
    read(spell([first, first]), "part.json")
    assert "only part of a search (2 of 3 issues)" in warnings()[0]


def test_a_jira_search_without_the_status(read, warnings):
    page = {"issues": [{"key": "A-1", "fields": {"summary": "t", "description": None}}]}
    assert cells(read(page, "page.json"), "skipped") == [(None,)]
    assert "every issue counts as closed" in warnings()[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 1, "type": "doc", "content": []}, "without an issue's `key`"),
        ({"total": 0, "issues": []}, "holds no issues"),
        ({"id": "5", "fields": {"summary": "t"}}, "lacks the field 'key'"),
        ({"key": "A-1", "fields": {"created": "soon"}}, "not as the tracker's API gives it"),
    ],
)
def test_json_without_a_whole_issue(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content, "saved.json")
