"""Opt-in checks on harnesses' real output. docs/how-to/develop.md names the clones."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.patches.recorded import predictions_in
from agentdebt.replay.patches.tested import all_verdicts


@pytest.fixture
def checkout(tmp_path):
    """Write the files of a clone's tree that have one of these endings."""

    def write(name, tree, *endings):
        clone = Path(os.environ.get("AGENTDEBT_CLONES", ""), name)
        if not clone.is_dir():
            pytest.skip(f"needs AGENTDEBT_CLONES with {name}")
        git = "git", "-C", clone
        listed = subprocess.check_output([*git, "ls-tree", "-r", "--name-only", tree], text=True)
        for path in (own for own in listed.splitlines() if own.endswith(endings)):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(subprocess.check_output([*git, "show", f"{tree}/{path}"]))
        return tmp_path

    return write


def patches_in(place):
    return {row["issue"]: row["patch"] for row in predictions_in(place)}


def test_a_submission_to_swe_bench_with_a_patch_and_a_report_for_each_instance(checkout):
    tree = "d0876eab:existing_prompt_results/20250522_tools_claude-4-opus"
    folder = checkout("swe-bench-test-analysis", tree, "patch.diff", ".json")
    patches = {own.parent.name: own.read_bytes().decode() for own in folder.glob("logs/*/*.diff")}
    resolved = json.loads((folder / "results/results.json").read_text())["resolved"]
    assert (len(patches), len(resolved)) == (500, 366)
    assert patches_in(folder) == patches
    expected = sorted((issue, issue in resolved) for issue in patches)
    assert all_verdicts(folder) == all_verdicts(folder / "logs") == expected


def test_runs_of_multi_swe_bench(checkout):
    folder = checkout("OmniCode", "2ab7b989b4:multiswebench_runs", ".patch", ".json", ".jsonl")
    run, issue = folder / "TestGeneration/MSWE_TestGen/gold/bad_patch_0", "alibaba__fastjson2-2775"
    file = run / "patches/MSWE_TestGen_patches.jsonl"
    assert patches_in(run) == patches_in(file) == {issue: json.loads(file.read_text())["fix_patch"]}
    assert all_verdicts(run) == [(issue, False)]
    summary = folder / "BugFixing/output/run_mswe_java_stylereview/final_report.json"
    assert all_verdicts(summary) == [("mockito__mockito-3424", True)]
    with pytest.raises(UserError, match="`valid` does not say"):
        all_verdicts(folder / "BugFixing/workdir/run_mswe_java_stylereview")
