"""A synthetic study with `attempts.toolchain`, from its price to its replicated archive.

One served model works under two agents, of which one is chained. The base of t-2 does not compile.
"""

import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from archives import holders, members_of
from attempting import python_agent
from maven_projects import JUNIT_4, java, junit, pom
from reports import Page
from repositories import Repository
from scripted_server import as_vllm, events
from scripted_studies import agentdebt, write_study
from studies import run, table, write_lines

from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.languages.choice import record
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.outfitting import offer_in
from agentdebt.study.load import load_study

pytestmark = pytest.mark.tools

P, MAIN = "results/projects/p", "src/main/java/shop"
TOOLS = {"attempts": {"toolchain": True}}
# It leaves a class only if the suite passes, and names it after what it was given.
WORKS = f"""
run-tests || exit 9
n=$(cat {MAIN}/*.java | cksum | cut -d' ' -f1)
echo "package shop; class N$n {{ void f(boolean b) {{ $BODY }} }}" > {MAIN}/N$n.java
"""


def write_project(folder):
    clone, rows = Repository(folder / "clone"), []
    holds = junit("class ShopTest { @Test public void holds() { new F1(); } }")
    clone.commit({"pom.xml": pom(JUNIT_4), "SYNTHETIC-PROJECT.txt": "x"} | holds)
    clone.git("tag", "1.0")
    for n, field in enumerate(["int a;", "Nowhere a;", "int a;"], 1):
        base = clone.commit(java(f"class F{n} {{ {field} }}"))
        commits = {
            "base_commit": base,
            "fix_commit": clone.commit(java(f"class F{n} {{ int b; }}")),
        }
        rows.append({"instance_id": f"t-{n}", "title": f"Task {n}", "body": "Wrong."} | commits)
        clone.git("tag", f"1.{n}")
    write_lines(folder / "issues.jsonl", rows)


def test_a_study_is_priced_run_repeated_and_replicated(tmp_path, monkeypatch):
    (folder := tmp_path / "study").mkdir()
    write_project(folder)
    monkeypatch.setenv("PATH", as_vllm(folder))
    served = {"model": "scripted", "serve": {"at_once": 2, "gpus": 0}}
    models = {
        "tidy": python_agent(before=WORKS) | served | {"chain": True},
        "hasty": python_agent(before=f"BODY='if (b) return;'{WORKS}") | served,
    }
    write_study(folder, models, **TOOLS)
    assert re.search(r"\nhasty (0 )?3 ", agentdebt(folder, "plan", "study.yaml"))
    assert not (folder / "resources/cache/builds").exists()

    said = run(folder, "study.yaml", "package", "--cores", "2")
    assert "1 of 3 tasks have no toolchain" in said
    patches = pd.read_parquet(folder / f"{P}/patches/hasty.parquet")
    assert list(patches["status"]) == ["applied", "missing", "applied"]
    assert patches["detail"][1] == "not attempted, since the task has no toolchain"
    steps = pd.read_parquet(folder / f"{P}/chained/tidy/tasks.parquet")
    assert list(steps["outcome"]) == ["placed", "missing", "placed"]
    assert list(table(folder, "chained_attempts")["issue"]) == ["t-3"]
    assert len(events(folder, "request")) == 2 * (4 + 1)
    assert "\nhasty 2 2 0\n" in agentdebt(folder, "status", "study.yaml")
    debt = table(folder, "frameworks", metric="cognitive").iloc[0]
    assert (debt["first"], debt["first_mean"], debt["second_mean"], debt["n"]) == ("hasty", 1, 0, 2)
    assert "scripted: first hasty, second tidy" in Page(folder / "results").section("agents")

    archive = shutil.copy(folder / "results/replication.zip", tmp_path)
    members = {n: own for n, own in members_of(archive).items() if not n.startswith("workflow/")}
    assert not holders(members, tmp_path / "scratch", "cannot find symbol", "/tools/toolchain-")
    said = agentdebt(tmp_path, "replicate", archive, "--cores", "2")
    for name in ("tables/frameworks.csv", "projects/{project}/chained/{model}/tasks.parquet"):
        assert f"matches {name}" in said

    keys = json.loads((folder / f"{P}/keys.json").read_bytes())
    shutil.rmtree(folder / "results")
    shutil.rmtree(folder / "resources/cache")
    run(folder, "study.yaml", "results/tables/chained_attempts.csv", "--cores", "2")
    assert json.loads((folder / f"{P}/keys.json").read_bytes()) == keys
    assert len(events(folder, "request")) == 2 * (4 + 1)


@pytest.mark.parametrize(
    ("rules", "project", "message"),
    [
        ({"sealed": False}, {}, "this needs the sandbox"),
        ({}, {"build": {"command": "gradle test"}}, "`p` has a `build.command`"),
    ],
)
def test_a_study_that_could_not_have_the_tools_is_refused(tmp_path, rules, project, message):
    models = {"m": {"agent": "opencode", "model": "scripted", "endpoint": "http://127.0.0.1:9/v1"}}
    file = tmp_path / write_study(tmp_path, models, attempts={"toolchain": True} | rules)
    study = yaml.safe_load(file.read_text())
    study["projects"]["p"] |= project
    file.write_text(yaml.safe_dump(study))
    with pytest.raises(UserError, match=message):
        load_study(file)


def test_a_language_without_a_toolchain_stops_the_snapshots(repository):
    repository.commit({"shop.py": "TOTAL = 1\n"})
    record(store := repository.store(), None)
    with pytest.raises(UserError, match="is in Python, for which"):
        offer_in(store, BuildKeys())
