"""Opt-in checks on real agents' patches. docs/how-to/develop.md says what they need."""

import os
from pathlib import Path

import pandas as pd
import pytest
import yaml
from studies import read_lines, run

from agentdebt.core.git.apply import apply_patch
from agentdebt.core.git.store import Store
from agentdebt.replay.tables.stages import PATCHES

CLONES, DATA = os.environ.get("AGENTDEBT_CLONES"), os.environ.get("AGENTDEBT_DATA")
pytestmark = pytest.mark.skipif(
    not (CLONES and DATA), reason="needs AGENTDEBT_CLONES and AGENTDEBT_DATA"
)

# The grammar alone accepts these patches; javac's parser rejects each of them.
REJECTED_BY_JAVAC = {
    ("core-174", "doubao-pro-128k"),
    ("core-183", "gpt-4o-2024-05-13"),
    ("core-973", "deepseek-chat-v2"),
    ("core-1133", "gpt-4o-mini-2024-07-18"),
    ("databind-3625", "gpt-4o-mini-2024-07-18"),
    ("databind-3626", "doubao-pro-128k"),
    ("databind-4159", "gpt-4o-2024-05-13"),
    ("databind-4304", "deepseek-chat-v2"),
    ("databind-4311", "gpt-4o-mini-2024-07-18"),
    ("databind-4325", "deepseek-coder-v2"),
    ("databind-4325", "gpt-4o-mini-2024-07-18"),
    ("databind-4360", "gpt-4o-mini-2024-07-18"),
}


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    study = yaml.safe_load((root / "config/swe-bench-java.yaml").read_text())
    for name, project in study["projects"].items():
        project["repository"] = str(Path(CLONES, name).resolve())
    for model in study["models"].values():
        del model["test_results"]
    (folder / "swe-bench-java").symlink_to(Path(DATA, "swe-bench-java").resolve())
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    run(folder, "study.yaml", "--until", "patches")
    return folder


def test_statuses_agree_with_git_and_the_grammar(folder):
    patches = PATCHES.gather(folder.glob("results/projects/*/patches/*"))
    assert (patches["model"] == "human").sum() >= 80
    checks = pd.read_csv(folder / "swe-bench-java/patch_checks.csv", keep_default_na=False)
    checks = checks.set_index(["instance_id", "model"])
    for patch in patches[patches["model"] != "human"].itertuples():
        if (patch.issue, patch.model) not in checks.index:
            assert patch.status == "missing"
            continue
        check = checks.loc[patch.issue, patch.model]
        errors = set(check["java_parse_errors_after"].split(";"))
        short = patch.issue.removeprefix("fasterxml__jackson-"), patch.model
        if errors - {"", *check["new_files"].split(";")} or short in REJECTED_BY_JAVAC:
            assert patch.status == "broken", patch
        else:
            assert patch.status in (["empty"] if check["state"] == "null" else ["applied", "empty"])


def test_every_patch_applies_even_where_there_is_no_task(folder):
    instances = {
        row["instance_id"]: row for row in read_lines(folder / "swe-bench-java/instances.jsonl")
    }
    applied = 0
    for file in folder.glob("swe-bench-java/predictions/*.jsonl"):
        for row in read_lines(file):
            if row["model_patch"]:
                instance = instances[row["instance_id"]]
                store = Store(
                    folder / f"results/projects/{instance['repo'].split('/')[1]}/store.git"
                )
                base = store.commit(instance["base_commit"]).tree
                applied += apply_patch(store, base, row["model_patch"].encode()).tree != base
    assert applied == 360
