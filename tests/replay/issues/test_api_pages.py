"""Pages are stored as they arrive, and a run resumes from them."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from fetching import WITH_TOKEN, contents, every_kind, interrupt, up_to
from scripted_trackers import (
    GitHubByCursor,
    JiraCloud,
    JiraServer,
)

from agentdebt.core.runtime.user_messages import UserError


@every_kind
def test_a_run_resumes_and_then_needs_neither_network_nor_token(
    serve, fetch, snapshot, monkeypatch, kind
):
    server = serve(kind, 45)
    interrupt(server, fetch, at=5, **WITH_TOKEN)
    before = contents(snapshot)
    issues = fetch(server, **WITH_TOKEN)
    assert set(issues) == up_to(45)
    assert len([request for request in server.requests if not request.body]) <= 2
    assert contents(snapshot).items() > before.items()
    server.requests.clear()
    monkeypatch.delenv("TRACKER_TOKEN")
    assert fetch(server, **WITH_TOKEN) == issues
    assert server.requests == []


def test_an_expired_page_token_costs_only_a_few_issues_again(serve, fetch):
    server = serve(JiraCloud, 60)
    interrupt(server, fetch, at=4, deployment="cloud")
    server.era += 1
    server.delete(30)
    assert set(fetch(server)) == up_to(60)
    assert len(server.requests) == 5  # the refusal, and four pages of the six


def test_two_jobs_with_one_tracker_fetch_it_once(serve, fetch):
    server = serve(GitHubByCursor, 50)
    with ThreadPoolExecutor() as pool:
        assert list(map(set, pool.map(fetch, [server, server]))) == [up_to(50)] * 2
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "000002.json.gz is missing or damaged"),
        (gzip.compress(b"{}" * 50)[:-9], "000002.json.gz is missing or damaged"),
        (gzip.compress(b'{"format": 2}'), "later agentdebt"),
    ],
    ids=["missing", "cut", "newer"],
)
def test_an_unreadable_page_is_an_error_and_not_fewer_issues(
    serve, fetch, snapshot, content, message
):
    server = serve(JiraServer, 25)
    fetch(server)
    page = snapshot / "search/000002.json.gz"
    page.write_bytes(content) if content else page.unlink()
    with pytest.raises(UserError, match=message):
        fetch(server)


def test_half_an_emoji_can_be_written_to_a_table(serve, fetch):
    server = serve(JiraServer, 1)
    server.issues[1].title = "Größe 😀\ud83d"
    assert fetch(server)[1]["title"] == "Größe 😀?"
