"""A token goes to its own host, and nowhere else."""

import base64

import pytest
from fetching import (
    SECRET,
    WITH_TOKEN,
    up_to,
    write_study,
)
from scripted_trackers import (
    Answer,
    GitHubByPage,
    JiraCloud,
    JiraServer,
    Scripted,
)

from agentdebt.core.io.github_api import find_token
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.config import GitHub, Jira
from agentdebt.study.load import load_study


def test_cloud_gets_the_email_with_the_token(serve, fetch):
    server = serve(JiraCloud, 5)
    fetch(server, email="ada@example.invalid", **WITH_TOKEN)
    (request,) = server.requests
    scheme, encoded = request.authorization.split()
    assert (scheme, base64.b64decode(encoded).decode()) == (
        "Basic",
        f"ada@example.invalid:{SECRET}",
    )


@pytest.mark.parametrize(
    "headers", [{"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}, {"X-AUSERNAME": "anonymous"}]
)
def test_jira_answering_as_to_a_stranger_is_an_error(serve, fetch, headers):
    server = serve(JiraServer, 5)
    honest = server.answer
    server.answer = lambda request: Answer(honest(request).body, headers=headers)
    with pytest.raises(UserError, match="did not accept the token in TRACKER_TOKEN"):
        fetch(server, **WITH_TOKEN)
    assert set(fetch(server)) == up_to(5)


def test_only_a_named_variable_is_sent_to_another_host_than_githubs(
    serve, fetch, monkeypatch, tmp_path
):
    (tmp_path / "netrc").write_text("default login ada password made-up")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("GITHUB_TOKEN", SECRET)
    server = serve(GitHubByPage, 15)
    fetch(server, github="acme/former-name")
    assert {request.authorization for request in server.requests} == {None}
    assert find_token(GitHub(github="acme/shop").api, None).secret == SECRET


@pytest.mark.parametrize("by", ["link", "redirect"])
def test_a_token_is_not_taken_to_another_server(serve, fetch, by):
    server, other = serve(GitHubByPage, 15), serve(Scripted)
    server.script[1] = {
        "link": Answer([], headers={"Link": f'<{other.url}/issues>; rel="next"'}),
        "redirect": Answer(b"", 302, {"Location": f"{other.url}/issues"}),
    }[by]
    with pytest.raises(UserError, match=f"points to {other.url}, which gets no token"):
        fetch(server, **WITH_TOKEN)
    assert other.requests == []


@pytest.mark.parametrize("value", [SECRET, f"{SECRET}\nmore"])
def test_no_message_repeats_a_token(serve, fetch, monkeypatch, value):
    monkeypatch.setenv("TRACKER_TOKEN", value)
    server = serve(GitHubByPage)
    server.script[1] = Answer({"message": f"Bad credentials: {SECRET}"}, 401)
    with pytest.raises(UserError, match=r"Bad credentials|token again") as error:
        fetch(server, **WITH_TOKEN)
    assert SECRET not in str(error.value)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"jira": f"https://ada:{SECRET}@example.invalid", "key": "A"}, "not hold credentials"),
        ({"jira": f"https://example.invalid?token={SECRET}", "key": "A"}, "starts with https"),
        ({"jira": "https://example.invalid", "key": "CLI-12"}, "key alone"),
        ({"jira": "https://example.invalid", "key": "A", "email": "a@b"}, "add `token_env`"),
        ({"github": "acme/shop", "token_env": SECRET}, "not the token itself"),
        ({"github": f"https://{SECRET}@github.com/acme/shop"}, "OWNER/NAME"),
        ({"github": "shop"}, "OWNER/NAME"),
    ],
)
def test_a_study_files_mistake_is_named_without_its_secret(tmp_path, keys, message):
    with pytest.raises(UserError, match=message) as error:
        load_study(write_study(tmp_path, shop=keys))
    assert SECRET not in str(error.value)


def test_spellings_of_one_tracker_share_their_pages():
    spellings = ["Acme/Shop.js", "https://github.com/acme/shop.js.git", "acme/shop.js/"]
    assert {GitHub(github=name).source for name in spellings} == {
        "https://api.github.com/repos/acme/shop.js"
    }
    assert Jira(jira="https://example.invalid/jira/", key="cli") == Jira(
        jira="https://example.invalid/jira", key="CLI"
    )
