"""Faults are retried and limits waited out, within bounds."""

import pytest
from fetching import SPENT, every_kind, up_to
from scripted_trackers import (
    LOGIN_PAGE,
    Answer,
    GitHubByCursor,
    GitHubByPage,
    JiraCloud,
    JiraServer,
)

from agentdebt.core.io import http
from agentdebt.core.io.github_api import GitHubApi
from agentdebt.core.runtime.user_messages import UserError


@every_kind
@pytest.mark.parametrize(
    "fault", ["drop", "hang", "cut", "cut unannounced", Answer(b"<html>", 503)], ids=str
)
def test_faults_are_retried_with_growing_waits(serve, fetch, waits, monkeypatch, kind, fault):
    if fault == "hang":
        monkeypatch.setattr(http, "TIMEOUT", (5, 0.5))
    server = serve(kind, 35)
    server.script = {3: fault, 4: fault}
    assert set(fetch(server)) == up_to(35)
    assert waits[:2] == [1, 2]


LEFT = SPENT | {"x-ratelimit-remaining": 4000}
PRIMARY = {"message": "API rate limit exceeded"}
SECONDARY = {"message": "You have exceeded a secondary rate limit."}


@pytest.mark.parametrize(
    ("kind", "answer", "expected"),
    [
        (JiraServer, Answer(b"", 429, {"Retry-After": 30}), [30, 30]),
        (JiraServer, Answer(b"", 429, {"Retry-After": "Wed, 01 Jan 2020 00:02:00 GMT"}), [120] * 2),
        (JiraServer, Answer(b"", 503, {"Retry-After": 45}), [45, 45]),
        (JiraCloud, Answer(b"", 429, {"Retry-After": "soon"}), [2, 4]),
        (GitHubByCursor, Answer(PRIMARY, 403, SPENT), [901, 901]),
        (GitHubByCursor, Answer(PRIMARY, 429, SPENT), [901, 901]),
        (GitHubByCursor, Answer(SECONDARY, 403, LEFT | {"retry-after": 17}), [17, 17]),
        (GitHubByCursor, Answer(SECONDARY, 403, LEFT), [60, 120]),
        (GitHubByCursor, Answer(SECONDARY, 429, LEFT), [60, 120]),
    ],
)
def test_limits_are_waited_out_by_the_servers_clock(
    serve, fetch, waits, capsys, kind, answer, expected
):
    server = serve(kind, 35)
    server.script = {3: answer, 4: answer}
    assert set(fetch(server)) == up_to(35)
    assert waits == expected
    assert (f"waiting {expected[0]} s" in capsys.readouterr().err) == (expected[0] >= 10)


def test_no_request_follows_the_last_of_a_quota(serve, fetch, waits):
    server = serve(GitHubByCursor, 15)
    honest = server.answer

    def spending(request):
        answer = honest(request)
        return Answer(answer.body, headers=answer.headers | SPENT)

    server.answer = spending
    assert set(fetch(server)) == up_to(15)
    assert waits == [pytest.approx(901, abs=5)]


@pytest.mark.parametrize(("seconds", "requests"), [(5, 9), (86_400, 1)])
def test_waiting_has_an_end(serve, fetch, seconds, requests):
    server = serve(JiraServer, 5)
    server.answer = lambda request: Answer(b"", 429, {"Retry-After": seconds})
    with pytest.raises(UserError, match="Nothing is lost"):
        fetch(server)
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("kind", "mistake", "message"),
    [
        (JiraServer, {"key": "OTHER"}, "does not exist for 'project'.*check `jira`"),
        (JiraCloud, {"key": "OTHER"}, "projects/OTHER shows no issues"),
        (JiraServer, {"deployment": "cloud"}, "a web page, perhaps to log in"),
        (JiraCloud, {"deployment": "server"}, "status 410: The requested API has been removed"),
        (GitHubByPage, {"github": "acme/other"}, "acme/other: .* 404: Not Found.*private"),
        (GitHubByPage, {"token_env": "UNSET_TOKEN"}, "UNSET_TOKEN is not set"),
    ],
)
def test_a_mistake_is_named_at_once_and_leaves_no_page(serve, fetch, waits, kind, mistake, message):
    server = serve(kind, 5)
    with pytest.raises(UserError, match=message):
        fetch(server, **mistake)
    assert waits == []
    assert set(fetch(server)) == up_to(5)


@pytest.mark.parametrize(
    ("kind", "answer", "message"),
    [
        (JiraServer, Answer(LOGIN_PAGE), "web page"),
        (JiraServer, Answer({"ok": True}), "as Jira does"),
        (JiraServer, Answer({"total": 0, "issues": []}), "shows no issues"),
        (GitHubByPage, Answer({"message": "Issues are disabled"}, 410), "Issues are disabled"),
        (GitHubByPage, Answer({"message": "Blocked"}, 403, LEFT), "403: Blocked"),
    ],
)
def test_a_refusal_midway_is_not_taken_for_the_end(serve, fetch, kind, answer, message):
    server = serve(kind, 25)
    server.script = dict.fromkeys(range(2, 9), answer)
    with pytest.raises(UserError, match=message):
        fetch(server)
    server.script = {}
    assert set(fetch(server)) == up_to(25)


@pytest.mark.parametrize(("headers", "seconds"), [({"Retry-After": 90}, 90), ({}, 60)])
def test_a_limited_post_is_waited_out_and_not_repeated(serve, waits, headers, seconds):
    server = serve(GitHubByPage)
    server.script = {
        1: Answer({"message": "You have exceeded a secondary rate limit"}, 403, headers)
    }
    with pytest.raises(UserError, match="limited the request"):
        GitHubApi(server.url, None).post_once(f"{server.url}/reviews", {})
    assert (waits, len(server.requests)) == ([seconds], 1)
