"""What a chain pays for, when it is stopped, resumed, served or changed."""

import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from attempting import processes_in, python_agent
from chaining import answer, chained_model, task_of, write_project
from scripted_endpoint import serve, turn
from scripted_server import as_vllm, events
from scripted_studies import MAIN, agentdebt, write_study
from studies import jobs_of, rules_run, run, table, wait_until, write_lines

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.study.load import load_study

CHAIN = "results/projects/p/chained/m"
ATTEMPTS = "results/tables/chained_attempts.csv"
USUAL = {"batches": {"above": 0}}  # One job makes the independent attempts.
PRICES = {"input": 1000, "output": 0}  # A request of 1,000 tokens costs 1.


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return tmp_path


def study_of(folder, endpoint, chain=True, **settings):
    model = chained_model(endpoint.address, "growing", chain=chain, prices=PRICES)
    return write_study(folder, {"m": model}, **USUAL | settings)


def read(folder, name):
    return pd.read_parquet(folder / CHAIN / f"{name}.parquet")


def asked(endpoint):
    return Counter((task_of(request), turn(request)) for request in endpoint.requests)


@pytest.mark.usefixtures("cold_attempts")
def test_a_kill_repeats_only_the_request_in_flight_and_a_rerun_none(folder):
    def script(request):
        is_chained = turn(request) and "own_" in request["messages"][-1]["content"]
        if is_chained and task_of(request) == 3 and not stalled.is_set():
            stalled.set()
            killed.wait(600)
        return answer(request)

    write_project(folder)
    stalled, killed = threading.Event(), threading.Event()
    with serve(script) as endpoint:
        study = study_of(folder, endpoint)
        command = [Path(sys.executable).with_name("agentdebt"), "run", study, ATTEMPTS]
        with subprocess.Popen(command, cwd=folder) as running:
            wait_until(lambda: stalled.is_set() or running.poll() is not None)
            status = agentdebt(folder, "status", study)
            (job,) = jobs_of(folder, "chain")
            job.send_signal(signal.SIGKILL)
        killed.set()
        wait_until(lambda: not processes_in(folder / "scratch"))
        assert running.returncode == 1
        assert "m 4 4 0\nm (chained) 1 3 1\n" in status

        run(folder, study, ATTEMPTS, "--forcerun", "plan")
        once = {(task, at): 2 - (task == 1) for task in (1, 2, 3, 4) for at in (0, 1)}
        assert asked(endpoint) == once | {(3, 1): 3}
        first = read(folder, "releases")
        assert list(first["lines_left"]) == [0, 1, 3, 7, 15]

        assert "Nothing to be done" in run(folder, study, ATTEMPTS)
        shutil.rmtree(folder / "results")
        run(folder, study, ATTEMPTS, "--config", "alpha=0.01", "analyzers=[architecture]")
        assert asked(endpoint) == once | {(3, 1): 3}
    pd.testing.assert_frame_equal(read(folder, "releases"), first)


def test_a_chain_is_added_priced_stopped_by_its_budget_and_resumed(folder):
    write_project(folder)
    with serve(answer) as endpoint:
        run(folder, study_of(folder, endpoint, chain=False), "results/projects/p/patches/m.parquet")
        study = study_of(folder, endpoint, budget=10)
        assert "The chains are not shown" in agentdebt(folder, "status", study)
        assumed = "--input-tokens", "2000", "--output-tokens", "0", "--minutes", "60", "--jobs", "9"
        plan = agentdebt(folder, "plan", study, *assumed)
        assert "m (chained) 0 3 6,000 6.00 3.00 3.00\n(all) 4 3 6,000 6.00 3.00 3.00\n" in plan
        assert "That is 4.00 short of the estimate" in plan
        assert "warning" not in plan

        stopped = agentdebt(folder, "run", study, ATTEMPTS, status=1)
        assert "the budget (`cost`: 10.0) is spent" in stopped
        run(folder, study, ATTEMPTS, "--config", "pay=never")
        assert len(endpoint.requests) == 10
        assert list(read(folder, "tasks")["outcome"]) == ["placed"] * 2 + ["not_attempted"] * 2
        assert list(read(folder, "releases")["tree"].notna()) == [True] * 3 + [False] * 2
        assert list(read(folder, "patches")["parent"].notna()) == [True] * 3 + [False]

        run(folder, study_of(folder, endpoint, budget=20), ATTEMPTS)
    assert len(endpoint.requests) == 14
    rows = table(folder, "chained_attempts")
    assert (list(rows["issue"]), rows["cost"].sum()) == (["t-2", "t-3", "t-4"], 6)
    status = agentdebt(folder, "status", study)
    assert "m (chained) finished 3 6,300 6.00 0 0 0\n" in status
    assert "14 requests" in status


def test_a_change_that_alters_an_early_step_stops_before_anything_is_paid(folder):
    issues = write_project(folder, tasks=5)

    def refusal(tasks, **settings):
        write_lines(folder / "issues.jsonl", [issues[n - 1] for n in tasks])
        study = study_of(folder, endpoint, **settings)
        return agentdebt(folder, "run", study, ATTEMPTS, status=1).splitlines()[-1]

    with serve(answer) as endpoint:
        write_lines(folder / "issues.jsonl", [issues[0], *issues[2:4]])
        run(folder, study := study_of(folder, endpoint), ATTEMPTS)
        assert len(endpoint.requests) == 2 * (3 + 2)

        added = refusal([1, 2, 3, 4])
        assert added.startswith("error: m's chain in p would be altered from t-2 on")
        assert "up to 2 finished chained attempts would be paid for again" in added
        removed = refusal([3, 4])
        assert "from t-4 on (changed there: the tree that it starts from" in removed
        assert "up to 1 finished" in removed
        assert removed.removeprefix("error") in agentdebt(folder, "status", study)
        both = refusal([1, 3, 4], attempts={"sampling": {"temperature": 1}})
        assert both.startswith("error: 3 finished attempts, such as m's at p t-1")
        assert "Changed: `temperature` (from 0.0 to 1.0). m's chain" in both
        assert "up to 2 finished chained" in both
        assert len(endpoint.requests) == 10

        write_lines(folder / "issues.jsonl", [issues[0], *issues[2:]])  # A last step alters none.
        run(folder, study_of(folder, endpoint), ATTEMPTS)
        assert len(endpoint.requests) == 10 + 2 * (1 + 1)
        write_lines(folder / "issues.jsonl", issues[2:])
        run(folder, study, ATTEMPTS, "--config", "pay=again")
        assert len(endpoint.requests) == 14 + 2 * 2


@pytest.mark.tools
def test_a_served_models_chains_share_a_job_and_need_none_once_they_are_whole(folder, monkeypatch):
    monkeypatch.setenv("PATH", as_vllm(folder))
    for project in "pq":
        (folder / project).mkdir()
        issues = [own | {"body": project} for own in write_project(folder / project)]
        write_lines(folder / f"{project}.jsonl", issues[:3])
    projects = {p: {"repository": f"{p}/clone", "issues": {"file": f"{p}.jsonl"}} for p in "pq"}
    model = python_agent() | {"model": "scripted", "serve": {"at_once": 2}, "chain": True}
    # The server's script always writes the same file. This one differs from step to step.
    model["command"] += (
        f'\ncd {MAIN}; echo "class N$(cat *.java | cksum | tr -d " ") {{}}" > N.java'
    )
    settings = {"projects": projects, "models": {"m": model}, "verify": False}
    (folder / "study.yaml").write_text(yaml.safe_dump(settings))

    jobs = rules_run(run(folder, "study.yaml", ATTEMPTS))
    assert (jobs["attempt_served"], jobs["chain_served"], jobs["chain"]) == (1, 1, 2)
    assert len(events(folder, "start")) == len(events(folder, "end")) == 2
    assert len(table(folder, "chained_attempts")) == 4
    assert len(events(folder, "request")) == 2 * (6 + 4)

    run(folder, "study.yaml", ATTEMPTS, "--forcerun", "chain_served")
    assert len(events(folder, "start")) == 2, "the ledger has them all"
    shutil.rmtree(folder / "results")
    assert "chain_served" not in rules_run(run(folder, "study.yaml", ATTEMPTS))

    write_lines(folder / "q.jsonl", issues)
    run(folder, "study.yaml", ATTEMPTS)
    assert len(events(folder, "request")) == 2 * (7 + 5)


@pytest.mark.parametrize("key", ["evolution", "carry"])
def test_a_chain_needs_a_history(folder, key):
    write_project(folder, tasks=1)
    model = chained_model("http://localhost/v1", "apart")
    with pytest.raises(UserError, match=f"`m` has `chain: true`, .* `{key}: false` leaves out"):
        load_study(folder / write_study(folder, {"m": model}, **{key: False}))
