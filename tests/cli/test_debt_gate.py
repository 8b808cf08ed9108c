"""Failing a change with `debt --fail-on`, also as the manual's hook and workflow do."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from debt_command import (
    CARELESS,
    CART,
    FUNCTION,
    MODULE,
    PLAIN,
    TANGLED,
    call,
    refusal,
    write,
)

pytestmark = pytest.mark.usefixtures("debt_cache")


@pytest.mark.parametrize(
    ("condition", "failure"),
    [
        ("findings", "it introduces 1 finding"),
        ("findings=1", None),
        ("duplicated_lines", None),
        ("Design-Smells", "design_smells changes by +1"),
        ("cognitive=3", None),
        ("cognitive > 2", "cognitive changes by +3, and the limit is 2"),
        ("cbo=5, cyclomatic=1.5", "cyclomatic changes by +2, and the limit is 1.5"),
        ("maintainability_index", "maintainability_index changes by -"),
    ],
)
def test_a_condition_sets_the_exit_status(clone, condition, failure):
    write(clone, {CART: TANGLED})
    done = call(clone, "--fail-on", condition)
    assert done.exit_code == bool(failure)
    assert (f"Failed: {failure or ''}" in done.stdout) == bool(failure)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("cognitiv", "do you mean `cognitive`?"),
        ("cognitive=lots", "is no condition"),
        ("", "is empty"),
        ("violations", "needs --pmd"),
    ],
)
def test_a_condition_that_could_never_fail_is_refused(clone, condition, words):
    write(clone, {CART: TANGLED})
    assert words in refusal(clone, "--fail-on", condition)


def blocks_of_the_manual(root, kind):
    return re.findall(
        rf"(?ms)^```{kind}\n(.*?)^```", (root / "docs/how-to/one-change.md").read_text()
    )


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def test_the_manuals_hook_stops_a_commit(clone, root, installed):
    (hook := clone.path / ".git/hooks/pre-commit").write_text(
        next(own for own in blocks_of_the_manual(root, "sh") if own.startswith("#!"))
    )
    hook.chmod(0o755)
    write(clone, {CART: TANGLED})
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        clone.git("commit", "--all", "--message", "Tangle")  # It stages in an index of its own.
    assert b"empty_catches" in stopped.value.stderr
    clone.commit({CART: PLAIN.replace("sum += price", "sum += 2 * price")})


def test_the_manuals_workflow_fails_a_pull_request(clone, root, installed, tmp_path):
    clone.git("switch", "--create", "topic")
    clone.commit({CART: TANGLED})
    clone.git("switch", "--detach", "main")
    clone.git("merge", "--no-ff", "topic")
    steps = yaml.safe_load(blocks_of_the_manual(root, "yaml")[-1])["jobs"]["debt"]["steps"]
    ours = [step["run"] for step in steps if step.get("run", "").startswith("agentdebt")]
    given = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    statuses = [
        subprocess.call(c, shell=True, cwd=clone.path, env=os.environ | given) for c in ours
    ]
    assert statuses == [0, 1]
    results = json.loads((tmp_path / "debt.sarif").read_text())["runs"][0]["results"]
    assert [(own["ruleId"], own["level"]) for own in results] == [
        ("empty_catches", "warning"),
        ("more_complex_method", "note"),
    ]
    assert "| Cognitive complexity | 1 | 4 | +3 |" in (tmp_path / "summary").read_text()


def test_a_new_package_does_not_pass_the_gate_as_scratch(repository):
    repository.commit({"shop/__init__.py": "", MODULE: FUNCTION})
    repository.commit({"billing/__init__.py": "", "billing/tax.py": CARELESS})
    gate = "HEAD^..HEAD", "--fail-on", "findings"
    done = call(repository, *gate)
    assert done.exit_code == 1
    assert done.stdout.startswith("The change cannot be measured in full, because it adds 2 .py")
    assert "--production 'billing/*'" in done.stdout
    assert "it introduces 1 finding" in call(repository, *gate, "--production", "billing/*").stdout
    assert call(repository, *gate, "--scratch", "billing/*").exit_code == 0


def test_renaming_a_smelly_function_or_its_file_passes_the_gate(repository):
    wide = "def total(a, b, c, d, e, f):\n    return a\n"
    repository.commit({"shop/__init__.py": "", MODULE: wide})
    gate = "HEAD^..HEAD", "--fail-on", "findings"
    repository.commit({MODULE: wide.replace("total", "amount")})
    assert call(repository, *gate).exit_code == 0
    repository.git("mv", MODULE, "shop/basket.py")
    repository.commit({})
    assert call(repository, *gate).exit_code == 0
    repository.commit({"shop/basket.py": wide + wide.replace("total", "other")})
    assert call(repository, *gate).exit_code == 1
