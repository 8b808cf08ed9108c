"""Ctrl-Z, `scontrol suspend` and a laptop's sleep, with real signals to a process of its own."""

import multiprocessing
import os
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import psutil
import pytest
from attempting import CART, IMPATIENT, in_turn, python_agent
from scripted_endpoint import Reply, call, event, say, serve, turn
from studies import wait_until

from agentdebt.code.analyzers.scanners.process import run
from agentdebt.core.llm.asking import Asker, Question
from agentdebt.core.llm.config import AskedModel, Budget
from agentdebt.core.sandbox import keepers

PAUSE = 4  # seconds, which is over every limit here
LIMITS = {"minutes": 3.5 / 60}
NO_PATIENCE = IMPATIENT | {"retries": 0, "silence_seconds": 3}
WORK, DONE = say("echo work >> notes.txt"), say("done")
PIECE = event({"choices": [{"index": 0, "delta": {"content": "true;"}}]})
GIVES_UP = """
import json, os, socket, sys, urllib.request
socket.setdefaulttimeout(3)
body = json.dumps({"messages": [{"role": "user", "content": "Hello"}]}).encode()
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
address = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
try:
    said = json.load(urllib.request.urlopen(urllib.request.Request(address, body, headers)))
    os.system(said["choices"][0]["message"]["content"])
except OSError:
    sys.exit(0)
"""


def suspend(job, how):
    """Ctrl-Z stops the job and leaves its agent running. SLURM stops both."""
    stopped = [job, *job.children(recursive=True)] if how == "SLURM" else [job]

    def send(number):
        for process in stopped:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    send(signal.SIGTSTP if how == "Ctrl-Z" else signal.SIGSTOP)
    time.sleep(PAUSE)
    status = job.status()
    send(signal.SIGCONT)
    assert status == psutil.STATUS_STOPPED


def forget_keepers():
    """Or its agents would descend from the tests' process, and not from the job."""
    keepers.prepare.cache_clear()


@pytest.fixture
def job(bench):
    """A process in a group of its own, as a shell starts it, and a way to call a function there.

    It comes after `bench`, whose settings it inherits.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), os.setpgrp) as pool:
        process = psutil.Process(pool.submit(os.getpid).result())
        pool.submit(forget_keepers).result()
        process.call = lambda *given: pool.submit(*given).result()
        yield process


def once(job, how, reply, then):
    """A script that suspends the job at its first request, and answers a little after."""
    number = count()

    def script(request):
        if next(number):
            return then(request)
        suspend(job, how)
        time.sleep(0.3)
        return reply

    return script


@pytest.mark.parametrize("how", ["Ctrl-Z", "SLURM"])
def test_a_suspension_in_a_reply_takes_none_of_the_models_time_and_no_request(bench, job, how):
    def parts():
        yield PIECE
        suspend(job, how)
        time.sleep(0.3)
        yield from WORK.parts

    script = in_turn(WORK, Reply(parts()), DONE)
    made = bench.attempt(script, python_agent(), job=job, limits=LIMITS, patience=NO_PATIENCE)
    assert (made["outcome"], made["requests"]) == ("finished", 3)
    assert made["patch"].endswith(b"+work\n+work\n")
    assert [turn(request) for request in bench.endpoint.requests] == [0, 1, 2]


@pytest.mark.parametrize("how", ["SIGSTOP", "SLURM"])
def test_an_agent_whose_own_timeout_passes_meanwhile_is_not_blamed(bench, job, how):
    made = bench.attempt(once(job, how, WORK, None), python_agent(GIVES_UP), job=job)
    assert (made["outcome"], len(bench.endpoint.requests)) == ("finished", 1)
    assert made["patch"].endswith(b"+work\n")


def test_a_tool_whose_timeout_passes_meanwhile_is_run_again(bench, job):
    replies = in_turn(say("timeout 3 sh -c 'sleep 1; sleep 0.5; echo work > notes.txt'"), DONE)

    def during_the_tool():
        def has_begun():
            with suppress(psutil.NoSuchProcess):
                return any(child.name() == "sleep" for child in job.children(recursive=True))

        wait_until(has_begun, seconds=60)
        suspend(job, "SLURM")

    with ThreadPoolExecutor() as pool:
        suspended = pool.submit(during_the_tool)
        made = bench.attempt(replies, python_agent(), job=job)
        suspended.result()
    assert made["patch"].endswith(b"+work\n")
    assert [turn(request) for request in bench.endpoint.requests] == [0, 1]


@pytest.mark.parametrize("sent", [[], [PIECE]], ids=["before the reply", "in the reply"])
def test_a_connection_that_a_suspension_broke_uses_up_no_patience(bench, job, sent):
    script = once(job, "SLURM", Reply(sent), in_turn(WORK, DONE))
    made = bench.attempt(script, python_agent(), job=job, limits=LIMITS, patience=NO_PATIENCE)
    assert (made["outcome"], made["requests"]) == ("finished", 2)
    assert made["patch"].endswith(b"@@ -0,0 +1 @@\n+work\n")


def test_a_model_that_is_too_slow_is_out_of_time_all_the_same(bench, job):
    def endless():
        while True:
            time.sleep(0.05)
            yield PIECE

    script = once(job, "Ctrl-Z", WORK, lambda _: Reply(endless()))
    made = bench.attempt(script, python_agent(), job=job, limits=LIMITS)
    assert made["outcome"] == "out_of_time"
    assert made["patch"].endswith(b"+work\n")


@pytest.mark.tools
def test_opencode_goes_on_after_ctrl_z(bench, job):
    edit = call("edit", filePath=CART, oldString="return 1;", newString="return 2;")
    steps = in_turn(call("read", filePath=CART), edit, say("Done."))
    script = once(job, "Ctrl-Z", call("read", filePath=CART), steps)
    made = bench.attempt(script, job=job, patience=NO_PATIENCE)
    assert (made["outcome"], len(bench.endpoint.requests)) == ("finished", 3)
    assert b"+        return 2;\n" in made["patch"]


def ask(address, ledger):
    model = AskedModel(model="scripted", endpoint=address, seconds=3)
    asker = Asker(model, ledger, Budget(), bool)
    question = Question("greeting", {"messages": [{"role": "user", "content": "Hello"}]})
    asker.ask(lambda: [question])
    return asker.answer(question)


def test_a_single_request_has_not_timed_out_either(job, tmp_path):
    with serve(once(job, "Ctrl-Z", say("Hello."), None)) as endpoint:
        assert job.call(ask, endpoint.address, tmp_path) == ("Hello.", None)
    assert len(endpoint.requests) == 1


def test_nor_has_a_scanner(job, tmp_path):
    with ThreadPoolExecutor() as pool:
        command = ["sh", "-c", "touch begun; sleep 0.5; sleep 0.5"]
        ended = pool.submit(job.call, run, command, tmp_path, 3)
        wait_until((tmp_path / "begun").exists)
        suspend(job, "SLURM")
    assert ended.result().status == 0
