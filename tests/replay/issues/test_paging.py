"""No issue is lost or doubled between pages."""

import random

import pytest
from fetching import SECRET, WITH_TOKEN, every_kind, interrupt, up_to
from scripted_trackers import (
    Answer,
    GitHubByCursor,
    Issue,
    JiraCloud,
    JiraServer,
)

from agentdebt.core.runtime.user_messages import UserError


@every_kind
@pytest.mark.parametrize(("count", "cap"), [(1, 10), (4, 1), (7, 2), (30, 10), (230, 1000)])
def test_every_issue_arrives_whatever_the_servers_page_size(serve, fetch, kind, count, cap):
    server = serve(kind, count, cap)
    server.issues[count].closed = False
    issues = fetch(server)
    assert set(issues) == up_to(count)
    assert [number for number in issues if issues[number]["skipped"]] == [count]
    assert (issues[1]["title"], issues[1]["description"]) == ("Crash", "It fails.")


@every_kind
@pytest.mark.parametrize("deleted", [[3], [20], [18, 19, 20], range(1, 21), range(2, 33)])
@pytest.mark.parametrize("between_runs", [False, True])
def test_deleting_issues_loses_no_other(serve, fetch, kind, deleted, between_runs):
    server = serve(kind, 45)
    third_page = 4 if kind is JiraCloud else 3  # Cloud is first taken for a Server.
    if between_runs:
        interrupt(server, fetch, at=third_page)
        server.delete(*deleted)
    else:
        server.script[third_page] = lambda: server.delete(*deleted)
    assert set(fetch(server)) | set(deleted) == up_to(45)


@every_kind
@pytest.mark.parametrize("seed", range(5))
def test_a_busy_and_failing_tracker_loses_no_issue(serve, fetch, kind, seed):
    server, chance = serve(kind, 120, cap=7), random.Random(seed)
    highest = 120

    def change():
        nonlocal highest
        server.delete(*chance.sample(sorted(server.issues), chance.randrange(4)))
        for issue in chance.sample(list(server.issues.values()), 5):
            issue.closed = not issue.closed
        highest += 1
        server.issues[highest] = Issue(highest)

    faults = ["drop", "cut", Answer(b"<html>Bad gateway", 502), Answer({}, 429)]
    for number in range(2, 60):
        server.script[number] = chance.choice(faults) if number % 3 == 0 else change
    fetched = set(fetch(server))
    assert fetched >= up_to(120) & set(server.issues)
    assert fetched <= up_to(highest)


def test_where_pages_overlap_the_later_copy_is_kept(serve, fetch):
    server = serve(JiraServer, 15)
    server.script[2] = lambda: setattr(server.issues[10], "closed", False)
    assert fetch(server)[10]["skipped"] == "open"


def test_an_old_issue_that_is_moved_into_a_jira_project_is_found(serve, fetch):
    server = serve(JiraServer, 25)
    moved = server.issues.pop(2)
    server.script[3] = lambda: server.issues.update({2: moved})
    assert set(fetch(server)) == up_to(25)


def test_jira_is_read_beyond_its_window_of_10000_results(serve, fetch):
    assert set(fetch(serve(JiraServer, 10_150, cap=100))) == up_to(10_150)


def test_a_search_that_never_reaches_its_total_is_an_error(serve, fetch):
    server = serve(JiraServer, 15)
    honest = server.answer
    server.answer = lambda request: Answer(honest(request).body | {"total": 40})
    with pytest.raises(UserError, match="same page"):
        fetch(server)


def test_a_renamed_repository_is_followed_with_the_token(serve, fetch):
    server = serve(GitHubByCursor, 15)
    assert set(fetch(server, github="acme/former-name", **WITH_TOKEN)) == up_to(15)
    assert {request.authorization for request in server.requests} == {f"Bearer {SECRET}"}
