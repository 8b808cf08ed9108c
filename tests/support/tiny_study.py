"""A synthetic study of two tasks with one of everything. Its names are placeholders."""

import json
import sys
from pathlib import Path

import pytest
import yaml
from repositories import Repository
from scripted_studies import MAIN, java, scripted_model
from studies import run, write_lines

ARCHIVE = "results/replication.zip"  # As a target, it spares the report that `package` makes.
KEY = "sk-scripted-0123456789"
IN_COMMAND = "token-in-a-command-0123456789"
PEOPLE = ("Placeholder Author", "placeholder@example.invalid", "Creator", "first-placeholder")
ORCID = "0000-0000-0000-0001"  # It has a right check digit, and lies outside the assigned ranges.
TOOL = Path(__file__).with_name("scripted_tool.py")
UNNEEDED = "A file that no patch touches, by Placeholder Author.\n"
A, B = f"{MAIN}/A.java", f"{MAIN}/B.java"


def write_project(folder):
    """A and B change together twice before the first base, once of them on a branch."""
    clone = Repository(folder / "clone")
    others = {"CREDITS": UNNEEDED, "notes.txt": "one\n", "build.txt": "one\n"}
    clone.commit(
        {A: java("A", 0), B: java("B", 0), "SYNTHETIC-PROJECT.txt": "Generated.", **others}
    )
    clone.git("tag", "1.0")
    clone.git("switch", "--create", "side")
    clone.commit({A: java("A", 1), B: java("B", 1)})
    clone.git("switch", "main")
    clone.git("merge", "--no-ff", "side", "--message", "Merge")
    issues, predictions = [], []
    for number in (1, 2):
        base = clone.git("rev-parse", "HEAD").strip()
        patch = clone.git("diff", base, clone.variant({B: java("B", 7), "notes.txt": "two\n"}))
        if number == 2:
            patch = "--- a/build.txt\n+++ b/build.txt\n@@ -1 +1 @@\n-other\n+two\n"
        clone.commit({A: java("A", number + 1)}, f"Fix\n\nSigned-off-by: {PEOPLE[0]} <{PEOPLE[1]}>")
        clone.git("commit", "--amend", "--no-edit", f"--author={PEOPLE[0]} <{PEOPLE[1]}>")
        clone.git("tag", f"1.{number}")
        fix = {"base_commit": base, "fix_commit": clone.git("rev-parse", "HEAD").strip()}
        issues.append({"instance_id": f"t-{number}", "title": "MEND f", "body": "Wrong."} | fix)
        predictions.append({"instance_id": f"t-{number}", "model_patch": patch})
    clone.commit({f"{MAIN}/Later.java": java("Later")})
    lost = issues[0] | {"instance_id": "lost", "fix_commit": "f" * 40, "body": f"Ask {PEOPLE[1]}"}
    write_lines(folder / "issues.jsonl", [*issues, lost])
    write_lines(folder / "earlier.jsonl", predictions)
    (folder / "tested.json").write_text(json.dumps({"resolved": ["t-1"]}))


def write_study(folder, endpoint):
    """The agent prints what an archive must not hold."""
    said = f"echo {IN_COMMAND} {KEY} {PEOPLE[1]} /home/someone/notes"
    live = scripted_model(endpoint, "scripted", {"MEND": f"{said}; sed -i s/1/5/ {B}"})
    study = {
        "title": "A <tiny> study",
        "projects": {
            "p": {"repository": str(folder / "clone"), "issues": {"file": "issues.jsonl"}}
        },
        "models": {
            "live": live | {"api_key_env": "MODEL_KEY"},
            "earlier": {"agent": "recorded", "predictions": "earlier.jsonl"}
            | {"test_results": "tested.json"},
        },
        "analyzers": ["architecture", "diff", "jasome"],
        "verify": False,
        "jasome": {"command": [sys.executable, str(TOOL), "jasome", "."]},
        "sample": {"issues": 2},
        "audit": {"raters": [PEOPLE[3], "another-placeholder"]},
        "archive": {
            "creators": [
                {"name": "One, Creator", "affiliation": "Placeholder Institute", "orcid": ORCID},
                {"name": "Creator Group"},
            ],
            "license": "cc-by-4.0",
            "date": "2020-02-03",
        },
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


def build(folder, target, **variables):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (variables | {"MODEL_KEY": KEY, "no_proxy": "127.0.0.1"}).items():
            patch.setenv(name, value)
        run(folder, "study.yaml", target, "--cores", "1")
