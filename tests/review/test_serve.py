"""`agentdebt serve` as a process of its own, between a scripted GitHub and a scripted model."""

import threading
import time
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import requests
import yaml
from reviewing import remark, shown
from scripted_endpoint import say, serve
from scripted_github import ScriptedGitHub, signature_of
from scripted_trackers import Answer
from serving import SECRET, Service, event
from studies import command, wait_until, write_lines
from synthetic_reviews import review_comments

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.service import queue as queues
from agentdebt.review.service.queue import REVIEW, TRIES, Queue


def answer(request):
    return remark("Rename it.", line="tmp2 = ferry.berth")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder, github = tmp_path_factory.mktemp("serve"), ScriptedGitHub()
    write_lines(folder / "comments.jsonl", review_comments(60, seed=1))
    github.pull(99)
    github.comment(99, 990, "Sleeping hides a race.", "@@ -1 +1 @@\n+time.sleep(5)")
    with serve(answer) as endpoint:
        review = {"corpus": [{"file": "comments.jsonl", "shared": True}, {"github": "acme/shop"}]}
        review |= {"api": github.url, "token_env": "SCRIPTED_TOKEN"}
        review["models"] = {"only": {"model": "scripted-reviewer", "endpoint": endpoint.address}}
        (folder / "study.yaml").write_text(yaml.safe_dump({"review": review}))
        running = Service(folder, github, endpoint)
        running.start()
        yield running
        running.kill()
    github.stop()


def test_an_opened_pull_request_gets_one_review_on_a_valid_line(service):
    assert service.url.startswith("http://127.0.0.1:")
    assert (service.open(1), service.send(event("opened", 1))) == (202, 200)
    service.settle()
    assert service.send(event("reopened", 1)) == 200
    (review,) = service.github.reviews[1]
    (comment,) = review["comments"]
    assert (review["event"], comment["path"], comment["line"]) == ("COMMENT", "a.py", 41)
    assert ("Rename it." in comment["body"], comment["body"].count("<li>")) == (True, 3)
    assert len(service.endpoint.requests) == 1


def test_only_signed_events_of_its_repositories_are_taken(service):
    before, body = service.counts(), event("opened", 2)
    forged = signature_of(body, "other")
    assert [service.send(body, own) for own in (forged, "sha256=", "é")] == [401] * 3
    assert requests.post(f"{service.url}/webhook", body, timeout=10).status_code == 401
    # The example of GitHub's documentation on validating deliveries.
    documented = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert service.send(b"Hello, World!", documented, "ping") == 200
    assert [service.send(own) for own in (b"[]", b"\xff", b"{}")] == [400] * 3
    assert service.send(event("opened", 2, "acme/other")) == 403
    idle = event("opened", 2, draft=True), event("closed", 2, merged=False), event("edited", 2)
    assert [service.send(own) for own in idle] == [200] * 3
    assert service.counts() == before


def test_a_merged_one_becomes_retrievable_beside_the_history_and_the_corpus(service):
    service.github.pull(3)
    service.github.comment(3, 30, "Never eval a query.", "@@ -1 +1 @@\n+rows = eval(request.query)")
    service.github.comment(3, 31, "A reply about eval.", in_reply_to_id=30)
    form = urlencode({"payload": event("closed", 3, merged=True)}).encode()
    assert service.send(form, **{"Content-Type": "application/x-www-form-urlencoded"}) == 202
    service.settle()
    service.open(4, "rows = eval(request.query)")
    service.open(5, "time.sleep(5)")
    service.settle()
    for number, words in ((4, "<li>Never eval a query."), (5, "<li>Sleeping hides a race.")):
        assert words in service.github.reviews[number][0]["comments"][0]["body"]
    assert "A reply" not in str(service.endpoint.requests)


def test_it_answers_at_once_and_a_kill_while_the_model_works_loses_nothing(service):
    asked, killed = threading.Event(), threading.Event()
    service.endpoint.script = lambda request: (asked.set(), killed.wait(), answer(request))[-1]
    assert service.open(6, "rows = eval(request.query)") == 202
    assert asked.wait(60)
    assert service.open(7) == 202
    service.kill()
    killed.set()
    assert not {6, 7} & service.github.reviews.keys()
    service.start()
    service.settle()
    assert [len(service.github.reviews[number]) for number in (6, 7)] == [1, 1]
    assert "Never eval a query." in service.github.reviews[6][0]["comments"][0]["body"]


def test_a_kill_once_github_has_the_review_does_not_double_it(service):
    service.github.reviews[8] = [{"body": None}, {"body": "<!-- agentdebt forged -->"}]
    service.github.after_posting = service.kill
    service.open(8)
    wait_until(lambda: service.process.poll() is not None, 60)
    service.github.after_posting, asked = lambda: None, len(service.endpoint.requests)
    service.start()
    service.settle()
    assert (len(service.github.reviews[8]), len(service.endpoint.requests)) == (3, asked)
    assert "its review had arrived" in (service.folder / "log").read_text()


def test_failed_answers_cost_once_and_lose_no_good_one(service):
    def uneven(request):
        change = shown(request).partition("to review")[2]
        return say("{", "length") if "bad" in change else remark("Fine." * ("good" in change))

    service.endpoint.script, asked = uneven, len(service.endpoint.requests)
    for number, names in ((10, ["good", "mute", *(f"bad{n}" for n in range(8))]), (11, ["bad"])):
        service.github.pull(number, state="open")
        files = [{"filename": name, "patch": f"@@ -0,0 +1,1 @@\n+{name}"} for name in names]
        service.github.files[number] = [*files, {"filename": "huge.py", "changes": 10**6}]
        service.send(event("opened", number))
    service.settle()
    service.endpoint.script, (review,) = answer, service.github.reviews[10]
    assert [own["path"] for own in review["comments"]] == ["good"]
    assert "for 8 more. Files too large to read: 1." in review["body"]
    assert (len(service.endpoint.requests) - asked, service.counts()["dropped"]) == (11, 1)


def test_a_review_that_arrived_despite_an_error_is_not_sent_again(service):
    service.github.after_posting = lambda: Answer({}, 502)
    service.open(9)
    wait_until(lambda: "again in 30 s" in (service.folder / "log").read_text(), 60)
    assert (len(service.github.reviews[9]), service.counts()["open"]) == (1, 1)


def test_it_refuses_to_start_without_a_secret_or_beside_another(service, monkeypatch):
    monkeypatch.setenv("SCRIPTED_TOKEN", "token")
    for secret, message in (("", "set GITHUB_WEBHOOK_SECRET"), (SECRET, "stop it first")):
        monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", secret)
        assert message in command("agentdebt", service.folder, "serve", "study.yaml").stdout


def test_a_job_is_given_up_until_it_is_redelivered(tmp_path, monkeypatch):
    clock = SimpleNamespace(time=time.time)
    monkeypatch.setattr(queues, "time", clock)
    queue, marks = Queue(tmp_path / "queue.sqlite"), set()
    assert queue.add(REVIEW, "a/b", 1)
    for number in range(TRIES):
        clock.time = lambda number=number: number * 10**4
        marks.add((job := queue.take(REVIEW)).mark)
        outcome = queue.retry(job)
        assert (queue.take(REVIEW), "given up" in outcome) == (None, number == TRIES - 1)
    assert (queue.add(REVIEW, "a/b", 1), queue.add(REVIEW, "a/b", 1)) == (True, False)
    assert {queue.take(REVIEW).mark} == marks
    (tmp_path / "queue.sqlite").write_text("damaged" * 99)
    with pytest.raises(UserError, match=r"queue\.sqlite cannot be used"):
        Queue(tmp_path / "queue.sqlite")
