"""OpenCode, with a script in the model's place, on real issues of Apache Commons CLI."""

import json
import os
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml
from scripted_editor import edit_a_class
from scripted_endpoint import serve
from studies import run, table

CLONES, DATA = (os.environ.get(f"AGENTDEBT_{name}") for name in ("CLONES", "DATA"))
pytestmark = pytest.mark.skipif(
    not (CLONES and DATA), reason="set AGENTDEBT_CLONES and AGENTDEBT_DATA to check real data"
)


def test_edits_become_measured_patches_and_no_request_holds_its_fix(tmp_path):
    clone, issues = Path(CLONES, "commons-cli"), Path(DATA, "issues/commons-cli.jsonl")
    with serve(edit_a_class) as endpoint:
        model = {"agent": "opencode", "model": "scripted", "endpoint": endpoint.address}
        study = {
            "projects": {"cli": {"repository": str(clone), "issues": {"file": str(issues)}}},
            "models": {"scripted": model},
            "verify": False,
        }
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        run(tmp_path, "study.yaml")

    project = tmp_path / "results/projects/cli"
    tasks = pd.read_parquet(project / "tasks.parquet").query("excluded.isna()")
    attempts = table(tmp_path, "attempts", outcome="finished")
    assert len(attempts) == len(tasks) > 20
    applied = attempts[attempts["status"] == "applied"]
    edits = [
        r for r in endpoint.requests if r["messages"][-1]["content"].startswith("Edit applied")
    ]
    assert len(applied) == len(edits) > 0, "the script leaves a class without a `return` alone"
    debt = table(tmp_path, "debt", model="scripted", scope="all", metric="cyclomatic").iloc[0]
    assert (debt["n"], debt["mean"]) == (len(applied), 2), "an `if` and a `throw` each"
    assert table(tmp_path, "localization", model="scripted", level="class")["tp"].sum() > 0

    def git(*arguments):
        command = ["git", "-C", project / "store.git", *arguments]
        return subprocess.check_output(command, text=True, errors="replace")

    checked = 0
    for task in tasks.itertuples():
        prompt = json.loads((project / f"snapshots/{task.issue}.json").read_bytes())["prompt"]
        own = [r["messages"] for r in endpoint.requests if r["messages"][1]["content"] == prompt]
        told = "\n".join(message["content"] for message in own[-1])
        # What the base or the issue already holds is not the commit's.
        known = git("grep", "-h", "-I", "", task.base) + prompt
        added = re.findall(r"^\+\s+(.{15,})", git("diff", task.base, task.human_tree), re.M)
        messages = git("log", "--no-walk", "--format=%H%n%B", *task.commits).splitlines()
        texts = {text.strip() for text in (*added, *messages, task.base)}
        new = [text for text in texts if len(text) >= 15 and text not in known]
        assert not [text for text in new if text in told]
        checked += len(new)
    assert checked > 200
