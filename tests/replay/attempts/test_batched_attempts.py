"""Attempts in batches, and a server that the workflow starts, through the real commands."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml
from attempting import processes_in, python_agent
from scripted_endpoint import say, serve, turn
from scripted_server import as_vllm, events
from studies import command, jobs_of, rules_run, run, wait_until

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate
from agentdebt.replay.attempts.config import PinnedAgentModel, Serve
from agentdebt.replay.attempts.server import serving

PROJECTS = ["kitchen", "payroll"]  # of four tasks each
PATCHES = [f"results/projects/{project}/patches/m.parquet" for project in PROJECTS]
ONE = Path("results/projects/kitchen/attempts/example__kitchen-1/m")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    generate(tmp_path, 3, [domain for domain in DOMAINS if domain.name in PROJECTS], releases=2)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setenv("PATH", as_vllm(tmp_path))
    return tmp_path


def write_study(folder, model, **settings):
    projects = {p: {"repository": f"{p}.git", "issues": {"file": f"{p}.jsonl"}} for p in PROJECTS}
    study = {"projects": projects, "models": {"m": python_agent() | {"model": "scripted"} | model}}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"verify": False} | settings))
    return "study.yaml"


def patches(folder):
    return pd.concat(pd.read_parquet(folder / file) for file in PATCHES)


def finished(folder):
    return len(list(AttemptLedger(folder / "resources/ledger")))


def is_gone(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_past_a_size_attempts_run_in_batches_and_give_the_same_patches(folder):
    def script(request):
        if turn(request):
            return say("done")
        if len(endpoint.requests) <= 2:
            two_at_once.wait(60)
        return say("echo 'class New {}' > New.java")

    two_at_once, batches = threading.Barrier(2), {"above": 7, "attempts": 4, "at_once": 2}
    with serve(script) as endpoint:
        study = write_study(folder, {"endpoint": endpoint.address}, batches=batches)
        jobs = rules_run(run(folder, study, *PATCHES, "--cores", "1"))
        assert (jobs["attempt_batch"], jobs["attempt"], len(endpoint.requests)) == (2, 0, 16)
        assert not (folder / ONE).exists()
        batched = patches(folder)

        run(folder, study, ONE / "patch.diff")
        assert "+class New {}" in (folder / ONE / "patch.diff").read_text()
        assert rules_run(run(folder, study, *PATCHES, "--config", "batches={}"))["attempt"] == 7
    assert len(endpoint.requests) == 16
    pd.testing.assert_frame_equal(patches(folder), batched)


def test_an_attempt_that_crashes_keeps_no_other_from_finishing(folder):
    def script(request):
        crashes = len(endpoint.requests) in (1, 9)
        return say("kill -9 $PPID" if crashes else "done")

    batches = {"above": 0, "at_once": 1}
    with serve(script) as endpoint:
        study = write_study(folder, {"endpoint": endpoint.address}, batches=batches)
        done = command("agentdebt", folder, "run", study, *PATCHES)
        assert (done.returncode, finished(folder)) == (1, 7)
        assert "the agent stopped early" in done.stdout
        assert "m: 1 of a batch's 8 attempts are left for the next run" in done.stdout
        assert "error: m" not in run(folder, study, *PATCHES, "--retries", "1")
    assert (len(endpoint.requests), finished(folder)) == (10, 8)


@pytest.fixture
def _proxy_that_refuses(monkeypatch):
    """Clusters often have one, which does not lead to a node's loopback."""
    with serve(None) as proxy:
        monkeypatch.delenv("no_proxy")
        monkeypatch.setenv("http_proxy", proxy.address.removesuffix("/v1"))
        yield


@pytest.mark.tools
@pytest.mark.usefixtures("_proxy_that_refuses", "cold_attempts")
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_served_job_that_is_ended_stops_its_server_and_loses_no_answer(folder, ending):
    study = write_study(folder, {"serve": {"gpus": 8, "flags": "--more", "at_once": 1}})
    (folder / "stall").write_text("3")
    agentdebt = [Path(sys.executable).with_name("agentdebt"), "run", study, *PATCHES]
    with subprocess.Popen(agentdebt, cwd=folder) as running:
        wait_until(lambda: events(folder, "stalled") or running.poll() is not None)
        for process in jobs_of(folder, "attempt_batch"):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(ending)
    (start,) = events(folder, "start")
    port = start["arguments"][5]
    assert " ".join(start["arguments"]) == (
        f"serve scripted --host 127.0.0.1 --port {port} --tensor-parallel-size 8 --more"
    )
    wait_until(lambda: is_gone(start["pid"]) and not processes_in(folder / "scratch"))
    assert (running.returncode, finished(folder)) == (1, 3)
    assert bool(list((folder / "scratch").glob("agentdebt-*"))) == (ending == signal.SIGKILL)

    (folder / "stall").unlink()
    run(folder, study, *PATCHES, ONE / "attempt.json")
    asked = Counter((event["task"], event["turn"]) for event in events(folder, "request"))
    assert list(asked.values()) == [1] * 16
    assert json.loads((folder / ONE / "attempt.json").read_text())["outcome"] == "finished"
    assert events(folder, "end")[-1]["pid"] == events(folder, "start")[1]["pid"]

    run(folder, study, *PATCHES, "--forcerun", "attempt_served")
    assert len(events(folder, "start")) == 2, "the ledger has them all"
    shutil.rmtree(folder / "results")
    assert "attempt_served" not in rules_run(run(folder, study, *PATCHES)), "so none waits for GPUs"


def test_a_server_that_does_not_parse_tool_calls_gets_no_attempt(folder):
    model = {"agent": "opencode", "model": "scripted", "serve": {"flags": "--no-parser"}}
    done = command(
        "agentdebt", folder, "run", write_study(folder, {}, models={"m": model}), *PATCHES
    )
    assert "asked to call a tool, its server answered '<call>read'" in done.stdout
    assert (done.returncode, finished(folder), len(events(folder, "end"))) == (1, 0, 1)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({}, "give either `endpoint`"),
        ({"serve": {}, "endpoint": "http://localhost/v1"}, "give either `endpoint`"),
        ({"serve": {}, "model": "/data/weights"}, "--served-model-name"),
    ],
)
def test_a_model_has_one_server_and_no_path_for_an_id(keys, problem):
    with pytest.raises(ValueError, match=problem):
        PinnedAgentModel.model_validate({"agent": "opencode", "model": "scripted"} | keys)


@pytest.mark.parametrize(
    ("program", "problem"),
    [
        ("echo out of memory; exit 3", "ended with status 3 .* ends with 'out of memory'"),
        ("echo $$; exec sleep 600", r"did not answer /health within `start_minutes` \(0.02\)"),
    ],
)
def test_a_server_that_does_not_start_says_why(tmp_path, program, problem):
    before = set(psutil.Process().children(recursive=True))
    failing = serving("scripted", Serve(command=program, start_minutes=0.02), tmp_path / "log")
    with pytest.raises(UserError, match=problem), failing:
        pass
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_server_whose_shell_has_ended_first_may_still_unload(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with serving("scripted", Serve(), folder / "servers/log"):
        server = psutil.Process(events(folder, "start")[0]["pid"])
        shell = psutil.Process(os.getsid(server.pid))
        shell.terminate()
        wait_until(lambda: is_gone(shell.pid))
    assert len(events(folder, "end")) == 1


def test_the_servers_of_a_local_run_take_turns(folder, monkeypatch):
    def job():
        with serving("scripted", Serve(), folder / "servers/log"):
            time.sleep(0.1)

    monkeypatch.chdir(folder)
    jobs = [threading.Thread(target=job) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in jobs:
            step(thread)
    kinds = [
        json.loads(line)["kind"] for line in Path("server-events.jsonl").read_text().splitlines()
    ]
    assert kinds == ["start", "end", "start", "end"]
