"""Live studies through the real commands and OpenCode: what they find, see, and pay for."""

import compileall
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import yaml
from attempting import KEY, in_turn, processes_in, python_agent
from probing import found_in, probe
from scripted_editor import GUARD, edit_a_class
from scripted_endpoint import call, say, serve, turn
from studies import command, copy_workflow, read_lines, run, table, wait_until

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.core.ledger.spending import Spending
from agentdebt.core.runtime.tools import install
from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

pytestmark = pytest.mark.tools

KITCHEN = next(domain for domain in DOMAINS if domain.name == "kitchen")
PROJECT = Path("results/projects/kitchen")
ATTEMPTS = f"{PROJECT}/patches/editor.parquet"  # a target that needs the attempts, and no more


def write_study(folder, endpoint, models=None, **settings):
    usual = {"agent": "opencode", "endpoint": endpoint.address, "api_key_env": "MODEL_KEY"}
    study = {
        "projects": {"kitchen": {"repository": "kitchen.git", "issues": {"file": "kitchen.jsonl"}}},
        "models": {
            name: usual | {"model": f"scripted-{name}"} | own
            for name, own in (models or {"editor": {}}).items()
        },
        "analyzers": ["architecture"],
        "verify": False,
        "sample": {"issues": 2},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study | settings))
    return "study.yaml"


def refused(folder, *arguments):
    done = command("agentdebt", folder, "run", "study.yaml", *arguments)
    assert done.returncode == 1, done.stdout
    return done.stdout


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder / "kitchen.git", *arguments], text=True)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live study")
    generate(folder, seed=3, domains=[KITCHEN], releases=3)
    with serve(edit_a_class) as endpoint, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MODEL_KEY", KEY)
        patch.setenv("no_proxy", "127.0.0.1")
        run(folder, write_study(folder, endpoint, analyzers=["syntax"]))
    return folder, endpoint.requests


@pytest.fixture
def paid(first_run, tmp_path):
    """The study in another place, with its ledger but without results/ and .snakemake/."""
    without = shutil.ignore_patterns("results", ".snakemake")
    return shutil.copytree(first_run[0], tmp_path / "moved", ignore=without)


@pytest.fixture
def unpaid(tmp_path):
    generate(tmp_path / "study", seed=3, domains=[KITCHEN], releases=3)
    return tmp_path / "study"


def test_tool_calls_become_patches_entities_metrics_and_a_report(first_run):
    folder, requests = first_run
    attempts = table(folder, "attempts")
    assert list(attempts[["status", "outcome", "sealed"]].value_counts().items()) == [
        (("applied", "finished", True), 2)
    ]
    assert attempts["requests"].sum() == len(requests) == 8
    assert list(attempts["cache_write_tokens"]) == [0, 0]
    issues = {row["instance_id"]: row for row in read_lines(folder / "kitchen.jsonl")}
    entities = pd.read_parquet(folder / PROJECT / "entities/editor.parquet")
    for issue in attempts["issue"]:
        named = issues[issue]["problem_statement"].split(".")[0]
        own = entities[(entities["issue"] == issue) & (entities["level"] == "class")]
        assert [name.split(".")[-1] for name in own["entity"]] == [named]
        assert GUARD in (folder / PROJECT / f"attempts/{issue}/editor/patch.diff").read_text()
        assert len(read_lines(folder / PROJECT / f"attempts/{issue}/editor/transcript.jsonl")) == 4
        snapshot = json.loads((folder / PROJECT / f"snapshots/{issue}.json").read_text())
        base = issues[issue]["base_commit"]
        assert snapshot["tree"] == git(folder, "rev-parse", f"{base}^{{tree}}").strip()
        assert issues[issue]["problem_statement"].replace("\n", "\n\n") in snapshot["prompt"]
    an_if_and_a_throw = table(folder, "debt", model="editor", scope="all", metric="cyclomatic")
    assert list(an_if_and_a_throw["mean"]) == [2]
    assert "editor" in (folder / "results/report.html").read_text()


def test_no_request_holds_text_from_the_humans_commit_and_no_file_the_key(first_run):
    folder, requests = first_run
    attempted = set(table(folder, "attempts")["issue"])
    for issue in (r for r in read_lines(folder / "kitchen.jsonl") if r["instance_id"] in attempted):
        base, fix = issue["base_commit"], issue["fix_commit"]
        text = issue["problem_statement"].split("\n")[0]
        own = [r for r in requests if text in r["messages"][1]["content"]]
        told = "\n".join(message["content"] for r in own for message in r["messages"])
        told = re.sub(r"^\d+: ", "", told, flags=re.MULTILINE)
        hunk = re.split(r"^@@.*\n", git(folder, "diff", base, fix, "--", "src/main"), flags=re.M)[1]
        before, after = ("".join(re.findall(f"^[ {side}](.*\n)", hunk, re.M)) for side in "-+")
        assert before in told, "it has read the very place"
        message = git(folder, "log", "-1", "--format=%s", fix).strip()
        for secret in [after, message, issue["instance_id"], base[:7], fix[:7]]:
            assert secret not in told
    files = (file for file in folder.rglob("*") if file.is_file())
    assert not [file for file in files if KEY.encode() in file.read_bytes()]


@pytest.mark.usefixtures("cold_attempts")
@pytest.mark.parametrize("sealed", [True, False])
def test_an_agent_that_looks_around_finds_nothing_unless_it_is_unsealed(unpaid, sealed):
    (unpaid / "kitchen.jsonl").write_text((unpaid / "kitchen.jsonl").read_text().split("\n")[0])
    (issue,) = read_lines(unpaid / "kitchen.jsonl")
    with serve(None) as second, serve(None) as endpoint:
        text = probe(unpaid, issue, second, sealed)
        write = call("write", filePath="look.sh", content=text)
        endpoint.script = in_turn(write, call("bash", command=". ./look.sh"), say("Done."))
        rules = {"tools": ["edit", "bash"], "sealed": sealed}
        run(unpaid, write_study(unpaid, endpoint, attempts=rules))
    found = found_in(endpoint.requests[2]["messages"][-1]["content"])
    everything = {"git", "clone", "results", "fix", "key", "server", "jars"}
    assert found == {"nothing-else"} | (set() if sealed else everything)
    assert list(table(unpaid, "attempts")["sealed"]) == [sealed]
    assert ("outside the sandbox" in (unpaid / "results/report.html").read_text()) != sealed


def test_where_no_sandbox_can_be_made_the_run_stops_and_says_why(unpaid, root):
    bwrap = [install(root / "envs/sandbox.yaml") / "bin/bwrap", "--dev-bind", "/", "/"]
    with serve(edit_a_class) as endpoint:
        agentdebt = [Path(sys.executable).with_name("agentdebt"), "run"]
        study = write_study(unpaid, endpoint)
        run(unpaid, study, PROJECT / "snapshots/issues.txt")
        done = subprocess.run(
            [*bwrap, "--unshare-user", "--disable-userns", *agentdebt, study, ATTEMPTS],
            cwd=unpaid,
            env=os.environ | {"WARM_PYTHONS": ""},  # They are outside.
            capture_output=True,
            text=True,
        )
    assert (done.returncode, endpoint.requests) == (1, [])
    assert done.stderr.count("error: the sandbox cannot be set up (user namespaces are") == 1
    assert "`attempts: {sealed: false}`" in done.stderr


def test_nothing_is_paid_for_twice(first_run, paid, root, tmp_path, monkeypatch):
    with serve(edit_a_class) as endpoint:  # at another address
        monkeypatch.delenv("MODEL_KEY")
        names = "attempts", "localization", "tests"
        study = write_study(paid, endpoint, analyzers=["syntax"])
        run(paid, study, *(f"results/tables/{name}.csv" for name in names))
        for name in names:
            pd.testing.assert_frame_equal(table(paid, name), table(first_run[0], name))

        priced = {"editor": {"prices": {"input": 1, "output": 1}}}
        settings = {"alpha": 0.01, "analyzers": ["diff"], "budget": 0}
        output = run(paid, write_study(paid, endpoint, priced, **settings))
        assert "measuring the added lines" in output
        assert "editor attempts" not in output

        edited = copy_workflow(root, tmp_path / "edited")
        for file in [*edited.rglob("*.py"), *edited.rglob("*.smk")]:
            file.write_text(file.read_text() + "\n# Edited.\n")
        compileall.compile_dir(edited / "src", quiet=1)
        monkeypatch.setenv("PYTHONPATH", str(edited / "src"), prepend=os.pathsep)
        assert run(paid, "study.yaml", ATTEMPTS).count("editor attempts") == 2
        assert run(paid, "study.yaml", ATTEMPTS, "--forceall").count("editor attempts") == 2
    assert endpoint.requests == []


def test_a_new_model_a_repetition_and_a_larger_sample_run_only_the_new_attempts(first_run, paid):
    def script(request):
        return edit_a_class(request) if request["model"] == "scripted-editor" else say("done")

    with serve(script) as endpoint:
        run(paid, write_study(paid, endpoint), "results/plan.json")  # Its server has moved.
        models = {
            "renamed": {"model": "scripted-editor"},
            "new": python_agent() | {"repetitions": 2},
        }
        run(paid, write_study(paid, endpoint, models, sample={"issues": 3}))
    asked = pd.Series([request["model"] for request in endpoint.requests]).value_counts()
    assert dict(asked) == {"scripted-editor": 4, "scripted-new": 6}
    attempts = table(paid, "attempts")
    assert dict(attempts["model"].value_counts()) == {"renamed": 3, "new": 3, "new~2": 3}
    assert set(table(first_run[0], "attempts")["key"]) < set(attempts["key"])
    assert "new~2" not in (paid / "results/tables/tests.csv").read_text()


def test_paying_again_takes_a_flag_and_keeps_the_earlier_attempts(paid, root):
    prompt = (root / "resources/prompt.yaml").read_text().replace("Resolve the", "Mend the")
    (paid / "prompt.yaml").write_text(prompt)
    rules = {"prompt": "prompt.yaml", "limits": {"requests": 1}}
    with serve(edit_a_class) as endpoint:
        run(paid, write_study(paid, endpoint), ATTEMPTS)
        write_study(paid, endpoint, attempts={"sampling": {"temperature": 1}})
        for _ in range(2):  # The second must not take the earlier patches for current.
            assert "Changed: `temperature` (from 0.0 to 1.0)." in refused(paid, ATTEMPTS)
        write_study(paid, endpoint, attempts=rules)
        output = refused(paid)
        assert "2 finished attempts, such as editor's at kitchen" in output
        assert "Changed: `prompt`, `limits.requests` (from 100 to 1)." in output
        assert endpoint.requests == []
        run(paid, "study.yaml", ATTEMPTS, "--config", "pay=again")
        assert set(pd.read_parquet(paid / ATTEMPTS)["outcome"]) == {"out_of_requests"}
        run(paid, write_study(paid, endpoint), ATTEMPTS)
        assert set(pd.read_parquet(paid / ATTEMPTS)["outcome"]) == {"finished"}
    assert len(endpoint.requests) == 2


def test_asking_for_one_snapshot_gives_the_present_one_and_takes_no_task_away(unpaid):
    snapshot = PROJECT / "snapshots/example__kitchen-1.json"
    with serve(None) as endpoint:
        study = write_study(unpaid, endpoint, sample=None)
        run(unpaid, study, snapshot)
        run(unpaid, study, PROJECT / "keys.json")
        assert len(json.loads((unpaid / PROJECT / "keys.json").read_text())["editor"]) == 8
        write_study(unpaid, endpoint, sample=None, attempts={"withhold": ["*.txt"]})
        run(unpaid, study, snapshot)
    assert json.loads((unpaid / snapshot).read_text())["withheld"] == ["SYNTHETIC-PROJECT.txt"]


def test_a_killed_run_loses_only_the_request_in_flight(unpaid, tmp_path, monkeypatch):
    def script(request):
        if len(endpoint.requests) == 7:  # the second attempt's third
            os.killpg(running.pid, signal.SIGKILL)
            wait_until(lambda: not processes_in(tmp_path / "scratch"), seconds=30)
        return edit_a_class(request)

    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    with serve(script) as endpoint:
        agentdebt = [Path(sys.executable).with_name("agentdebt"), "run"]
        arguments = [write_study(unpaid, endpoint), ATTEMPTS, "--resources", "attempts=1"]
        running = subprocess.Popen([*agentdebt, *arguments], cwd=unpaid, start_new_session=True)
        assert running.wait() == -signal.SIGKILL
        assert any(time.sleep(0.1) or not processes_in(tmp_path / "scratch") for _ in range(100))
        assert len(list(AttemptLedger(unpaid / "resources/ledger"))) == 1
        run(unpaid, "study.yaml", ATTEMPTS)
    assert [turn(request) for request in endpoint.requests] == [0, 1, 2, 3, 0, 1, 2, 2, 3]
    assert list(pd.read_parquet(unpaid / ATTEMPTS)["status"]) == ["applied", "applied"]


def test_the_budget_holds_across_parallel_jobs_and_a_report_can_be_made_of_the_rest(unpaid):
    def script(request):
        time.sleep(0.2)
        return say("true" if turn(request) < 2 else "done")

    # 1,050 tokens a request make it cost 1.05. Eight tasks would take 24.
    model = python_agent() | {"prices": {"input": 1000, "output": 1000}}
    with serve(script) as endpoint:
        write_study(unpaid, endpoint, {"editor": model}, sample=None, budget=15)
        assert refused(unpaid, "--cores", "4").count("the budget (`cost`: 15.0) is spent") == 1
        requests = len(endpoint.requests)
        assert requests * 1.05 < 15 + 4 * 1.05
        assert Spending(unpaid / "resources/ledger").total().cost == pytest.approx(requests * 1.05)

        run(unpaid, "study.yaml", "--config", "pay=never")
        finished = len(list(AttemptLedger(unpaid / "resources/ledger")))
        counts = table(unpaid, "attrition", model="editor").set_index("reason")["count"]
        assert dict(counts) == {"empty": finished, "missing": 8 - finished}
        assert len(endpoint.requests) == requests

        run(unpaid, "study.yaml", ATTEMPTS, "--config", "budget=100")
    assert len(endpoint.requests) == 24
    assert list(pd.read_parquet(unpaid / ATTEMPTS)["requests"]) == [3] * 8
