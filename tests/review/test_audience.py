"""Whose past reviews reach a prompt or a comment, with GitHub and the model scripted."""

import itertools
import json
import re

import pytest
import yaml
from reviewing import remark
from scripted_endpoint import serve
from scripted_github import ScriptedGitHub
from scripted_trackers import Answer
from serving import Service, event
from studies import command, write_lines

from agentdebt.core.git.remotes import remote_names
from agentdebt.core.io.github_api import GitHubApi
from agentdebt.review.audience import Audience, Destination, Sharing
from agentdebt.review.comment import Comment
from agentdebt.review.config import CorpusKeys

CODE = "time.sleep(5)"
HUNK = f"@@ -1 +1 @@\n+{CODE}"
VISIBILITY = {"shop": "public", "open": "public", "vault": "private", "inner": "internal"}
NUMBERS = itertools.count(100)


def words_in(*things):
    """Each past review says `SAID-` and where it is from."""
    return set(re.findall(r"SAID-(\w+)", json.dumps(things)))


def exported(folder, name, repository):
    row = {"code": HUNK, "comment": f"SAID-{name}", "repo": repository, "pr_number": 1}
    return str(write_lines(folder / f"{name}.jsonl", [row]))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder, github = tmp_path_factory.mktemp("audience"), ScriptedGitHub()
    github.cap, github.repositories = 100, {f"acme/{n}": own for n, own in VISIBILITY.items()}
    github.pull(1)
    for number, name in enumerate(VISIBILITY):
        github.comment(1, number, f"SAID-{name}", HUNK, f"acme/{name}")
    # More than a search returns, and nearer to each change than any other.
    for number in range(10, 70):
        hunk = f"@@ -40,1 +40,3 @@\n a = {number}\n+{CODE}\n+b = 2"
        github.comment(1, number, "SAID-vault", hunk, "acme/vault")
    corpus = [{"github": name} for name in github.repositories]
    corpus += [{"file": exported(folder, "export", "acme/open")}]
    with serve(lambda _: remark("Why?")) as endpoint:
        model = {"model": "scripted-reviewer", "endpoint": endpoint.address}
        review = {"corpus": corpus, "api": github.url, "token_env": "SCRIPTED_TOKEN"}
        review |= {"models": {"only": model}, "k": 5}
        (folder / "study.yaml").write_text(yaml.safe_dump({"review": review}))
        (service := Service(folder, github, endpoint)).start()
        yield service
        service.kill()
    github.stop()


@pytest.fixture
def service(running, monkeypatch):
    """What a test changes on GitHub is undone."""
    for name in ("repositories", "moved", "comments"):
        monkeypatch.setattr(running.github, name, dict(getattr(running.github, name)))
    return running


def quoted_in(service, name):
    """By the review of a new pull request there, whose prompt must hold the same."""
    service.endpoint.requests.clear()
    number = next(NUMBERS)
    assert service.open(number, CODE, f"acme/{name}") == 202
    service.settle()
    (review,) = service.github.reviews[number]
    assert words_in(service.endpoint.requests) == words_in(review)
    assert set(re.findall(r"acme/(\w+)", str(review))) <= words_in(review) | {name}
    return words_in(review)


def test_a_repository_gets_its_own_reviews_and_public_ones(service):
    assert quoted_in(service, "shop") == {"shop", "open"}
    assert quoted_in(service, "inner") == {"inner", "shop", "open"}
    assert quoted_in(service, "open") == {"open", "export", "shop"}
    assert quoted_in(service, "vault") == {"vault"}
    assert "acme/inner, acme/open, acme/vault were left out" in (service.folder / "log").read_text()


@pytest.mark.parametrize("visibility", ["private", "internal", None])
def test_one_that_turns_private_or_vanishes_is_left_out_of_the_next_review(service, visibility):
    assert "open" in quoted_in(service, "shop")
    service.github.repositories["acme/open"] = visibility
    assert quoted_in(service, "shop") == {"shop"}


def test_a_name_that_passes_to_a_public_repository_opens_nothing(service):
    github = service.github
    github.comments = {n: own for n, own in github.comments.items() if "vault" not in own["body"]}
    github.repositories["acme/vault"] = "public"
    assert quoted_in(service, "shop") == quoted_in(service, "vault") == {"shop", "open"}


def test_what_was_edited_out_before_a_repository_was_opened_stays_out(service):
    service.github.repositories["acme/inner"] = "public"
    assert "inner" in quoted_in(service, "shop")
    service.github.comments[3] = service.github.comments[3] | {"body": "Nothing to see."}
    assert "inner" not in quoted_in(service, "shop")


def test_a_renamed_repository_keeps_its_own(service):
    """`inner` is now called `open`, which is private."""
    github = service.github
    github.moved["acme/inner"], github.repositories["acme/open"] = "acme/open", "private"
    github.comment(1, 3, "SAID-inner", HUNK, "acme/open")
    assert "inner" in quoted_in(service, "open")
    assert quoted_in(service, "shop") == {"shop"}


@pytest.mark.usefixtures("brief")
def test_the_terminal_goes_by_the_clones_remotes(service, repository, monkeypatch):
    monkeypatch.setenv("SCRIPTED_TOKEN", "token")
    repository.commit({"a.py": "x = 1\n"})
    repository.commit({"b.py": f"{CODE}\n"})
    arguments = "review", "HEAD~..HEAD", "--study", service.folder / "study.yaml"
    shown = command("agentdebt", repository.path, *arguments).stdout
    assert words_in(shown) == {"shop", "open", "export"}
    repository.git("remote", "add", "origin", "git@github.invalid:Acme/Inner.git")
    shown = command("agentdebt", repository.path, *arguments).stdout
    assert words_in(shown) == {"inner", "shop", "open"}


def test_what_a_merge_taught_stays_in_its_repository(service):
    service.github.pull(2)
    service.github.comment(2, 200, "SAID-merged", HUNK, "acme/inner")
    assert service.send(event("closed", 2, "acme/inner", merged=True)) == 202
    service.settle()
    assert "merged" in quoted_in(service, "inner")
    assert "merged" not in quoted_in(service, "shop")


@pytest.fixture
def github():
    server = ScriptedGitHub()
    server.pull(1)
    server.comment(1, 1, "Why?", HUNK)
    yield server
    server.stop()


def audience_of(github, *corpus):
    declared = Sharing.of(CorpusKeys(corpus=[{"github": "acme/other"}, *corpus]))
    return Audience(Destination({"acme/other"}), declared, GitHubApi(github.url, None))


PAST = Comment("a.py", HUNK, "Why?", "acme/shop#1/1", "acme/shop", 1)


@pytest.mark.parametrize(
    ("answer", "is_quoted"),
    [
        (Answer({"private": False, "visibility": "public"}), True),
        (Answer({"private": False}), True),
        (Answer({"private": False, "visibility": "internal"}), False),
        (Answer({}), False),
        (Answer({"message": "Repository access blocked"}, 403), False),
        (Answer({"message": "Slow down"}, 429, {"Retry-After": 10**6}), False),
    ],
)
def test_only_a_plain_answer_makes_a_repository_public(github, answer, is_quoted):
    github.script = {1: answer}
    assert audience_of(github).may_quote(PAST) == is_quoted


def test_a_shared_source_is_quoted_anywhere_without_a_request(github, tmp_path):
    file = exported(tmp_path, "set", "data/set")
    row = Comment("", HUNK, "SAID-set", repository="data/set", pull_request=1)
    row = Comment(**vars(row) | {"id": f"data/set#1/{row.digest[:16]}"})
    assert not audience_of(github, {"file": file}).may_quote(row)
    assert audience_of(github, {"file": file, "shared": True}, {"file": file}).may_quote(row)
    assert audience_of(github, {"github": "Acme/Shop", "shared": True}).may_quote(PAST)
    assert not github.requests


def test_a_clones_remotes_as_people_write_them(repository, tmp_path):
    addresses = {
        "https://user:secret@github.invalid/Acme/One.git/": "acme/one",
        "ssh://git@github.invalid:22/acme/two.js": "acme/two.js",
        "alias:acme/three.git": "acme/three",
        "../acme/local": None,
        "file:///acme/local": None,
    }
    for number, address in enumerate(addresses):
        repository.git("remote", "add", f"r{number}", address)
    assert remote_names(repository.path) == set(addresses.values()) - {None}
    assert remote_names(tmp_path) == set()
