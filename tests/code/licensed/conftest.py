import json

import pytest
from repositories import Repository
from studies import write_lines

MAIN, TEST = "src/main/java/p/Tool.java", "src/test/java/p/ToolTest.java"


def java(name, branches, remark=""):
    body = "        if (ready) work();\n" * branches
    return f"package p;\n\nclass {name} {{\n    void run() {{{remark}\n{body}    }}\n}}\n"


@pytest.fixture
def write_study(tmp_path):
    """One task, whose base has 1 + 2 branches. The human adds one, and `agent` three."""
    clone = Repository(tmp_path / "clone")
    base = clone.commit({MAIN: java("Tool", 1), TEST: java("ToolTest", 2)})
    clone.git("tag", "rel/1.9")
    attempts = {"agent": java("Tool", 4), "crasher": java("Tool", 2, " CRASH();")}
    for model, text in attempts.items():
        patch = clone.git("diff", base, clone.variant({MAIN: text}))
        write_lines(tmp_path / f"{model}.jsonl", [{"instance_id": "T-1", "model_patch": patch}])
    fix = clone.commit({MAIN: java("Tool", 2)})
    clone.git("tag", "1.10")
    issue = {"instance_id": "T-1", "title": "Once more", "body": "Work twice.", "repo": "acme/tool"}
    write_lines(tmp_path / "issues.jsonl", [issue | {"base_commit": base, "fix_commit": fix}])

    def write(**settings):
        issues = {"file": "issues.jsonl", "repo": "acme/tool"}
        models = {m: {"agent": "recorded", "predictions": f"{m}.jsonl"} for m in attempts}
        study = {"projects": {"tool": {"repository": "clone", "issues": issues}}, "models": models}
        study["verify"] = False
        (tmp_path / "study.yaml").write_text(json.dumps(study | settings, indent=1))
        return "study.yaml"

    return write
