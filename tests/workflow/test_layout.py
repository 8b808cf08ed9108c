"""The studies stand apart, so that an edit in one reruns no rule of another."""

import os
import re
from pathlib import Path

import pytest
from changing import Changing
from studies import command, copy_workflow, loaded_late, write_lines
from synthetic_reviews import review_comments

import agentdebt
from agentdebt.core.runtime.code_digest import used_by

STUDIES = "replay", "field", "review"
# The protocol records a hash of all code, and these put it and every study's section on a page.
JOINT = {"protocol", "comparison", "report", "page", "all"}


@pytest.mark.parametrize("study", STUDIES)
def test_no_recipe_holds_another_studys_code(root, study):
    package = Path(agentdebt.__file__).parent
    scripts = list(root.glob(f"scripts/{study}/*.py"))
    assert scripts
    scripts += loaded_late() if study == "replay" else []  # Only its rules use the registries.
    for script in scripts:
        ours = (file for file in used_by(script) if package in file.parents)
        tops = {file.relative_to(package).parts[0] for file in ours}
        assert tops & {*STUDIES} <= {study}, script.name


def test_an_edit_in_one_study_reruns_no_rule_of_another(root, tmp_path, monkeypatch):
    clone = copy_workflow(root, tmp_path / "clone")
    monkeypatch.setenv("PYTHONPATH", str(clone / "src"), prepend=os.pathsep)
    study = Changing(tmp_path / "study")
    write_lines(study.folder / "comments.jsonl", review_comments(30, seed=1))
    study.settings["field"] = {"repositories": {"kitchen": "kitchen.git"}}
    study.settings["review"] = {"corpus": {"file": "comments.jsonl"}}

    def rules(*arguments):
        done = study.call("run", "--quiet", "rules", *arguments)
        assert done.returncode == 0, done.stdout
        return set(re.findall(r"(?m)^(?!total)(\w+) +\d+$", done.stdout))

    ran = rules() - JOINT
    own = {
        "field": {rule for rule in ran if rule.startswith(("field_", "pairs_"))},
        "review": {rule for rule in ran if rule.startswith("review_")},
    }
    own["replay"] = ran - own["field"] - own["review"] - {"store"}  # It runs only shared code.
    assert not rules("--dry-run")
    for name in STUDIES:
        modules = {file: file.read_bytes() for file in clone.glob(f"src/agentdebt/{name}/**/*.py")}
        for file, content in modules.items():
            file.write_bytes(content + b"# An edit.\n")
        assert rules("--dry-run") - JOINT == own[name] != set()
        for file, content in modules.items():
            file.write_bytes(content)


def test_only_the_configured_studies_have_rules(tmp_path):
    (tmp_path / "study.yaml").write_text("field: {repositories: {one: https://a.invalid/one}}")
    rules = command("agentdebt", tmp_path, "run", "study.yaml", "--list-rules").stdout.split()
    assert "field_measure" in rules
    assert not {"tasks", "review_corpus"} & {*rules}
    refused = command("agentdebt", tmp_path, "run", "study.yaml", "reviewer")
    assert refused.stdout.endswith("has no section `review`; add one\n")
