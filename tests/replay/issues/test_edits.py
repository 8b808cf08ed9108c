"""The history of an issue's text."""

import pytest
from fetching import SPENT, WITH_TOKEN, change, day, interrupt
from scripted_trackers import (
    Answer,
    GitHubByCursor,
    GitHubByPage,
    JiraCloud,
    JiraServer,
)

from agentdebt.core.runtime.user_messages import UserError


@pytest.mark.parametrize("kind", [JiraServer, JiraCloud])
def test_an_early_edit_is_found_in_a_long_changelog(serve, fetch, warnings, kind):
    server = serve(kind, 2)
    noise = [change(number, "labels", "old") for number in range(1, 70)]
    server.issues[1].changes = [change(0, "description", "First words"), *noise]
    issues = fetch(server)
    assert issues[1]["edits"] == [{"at": day(1), "field": "description", "before": "First words"}]
    assert issues[2]["edits"] == []
    assert warnings() == []


def test_a_changelog_whose_rest_is_gone_is_unknown(serve, fetch, warnings):
    server = serve(JiraCloud, 2)
    server.issues[1].changes = [change(number, "labels", "old") for number in range(41)]
    server.script[2] = Answer({"errorMessages": ["Issue does not exist"]}, 404)
    assert fetch(server, deployment="cloud")[1]["edits"] is None
    assert "1 of 2 closed issues have no complete history" in warnings()[0]


def test_githubs_histories_come_in_batches_and_survive_faults(serve, fetch, waits):
    server = serve(GitHubByCursor, 62, cap=60)
    server.issues[1].pull_request = True
    rename = {"createdAt": "2015-03-02T00:00:00Z", "previousTitle": "Help"}
    server.issues[61].history = {
        "timelineItems": {"pageInfo": {"hasNextPage": False}, "nodes": [rename]}
    }
    server.script = {
        3: Answer({"errors": [{"message": "API rate limit exceeded"}]}, 200, SPENT),
        4: Answer({"data": None, "errors": [{"message": "Something went wrong"}]}),
        5: lambda: server.delete(7),
    }
    issues = fetch(server, **WITH_TOKEN)
    assert issues[1]["skipped"] == "pull_request"
    assert {number for number in issues if issues[number]["edits"] is None} == {1, 7}
    assert issues[61]["edits"] == [{"at": day(2), "field": "title", "before": "Help"}]
    assert waits == [901, 1]
    assert len(server.requests) == 2 + 2 + 4


def test_a_query_that_is_too_heavy_is_split(serve, fetch):
    server = serve(GitHubByCursor, 10)
    server.most_nodes = 3
    assert [issue["edits"] for issue in fetch(server, **WITH_TOKEN).values()] == [[]] * 10


@pytest.mark.parametrize("lacking", ["token", "graphql"])
def test_without_histories_edits_are_unknown_until_a_refresh(serve, fetch, warnings, lacking):
    server = serve(GitHubByPage, 15)
    server.has_graphql = lacking != "graphql"
    issues = fetch(server, **({} if lacking == "token" else WITH_TOKEN))
    assert [issue["edits"] for issue in issues.values()] == [None] * 15
    assert "15 of 15 closed issues" in warnings()[0]
    server.has_graphql = True
    assert fetch(server, **WITH_TOKEN) == issues


def test_a_token_that_is_added_midway_brings_every_history(serve, fetch):
    server = serve(GitHubByCursor, 25)
    interrupt(server, fetch, at=3)
    interrupt(server, fetch, at=3, **WITH_TOKEN)
    with pytest.raises(UserError, match="set the token again"):
        fetch(server)
    assert [issue["edits"] for issue in fetch(server, **WITH_TOKEN).values()] == [[]] * 25
