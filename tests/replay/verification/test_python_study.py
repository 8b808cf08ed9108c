"""A synthetic Python project's verdicts and violations, from `doctor` and `plan` to the tables."""

import json
import re

import pandas as pd
import pytest
from repositories import Repository
from scripted_studies import agentdebt
from studies import table, write_lines

CART = "def total(price, count):\n    return {}\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    repository = Repository(folder / "clone")
    base = repository.commit({"shop/__init__.py": "", "shop/cart.py": CART.format("price")})

    def patch(total):
        return repository.git(
            "diff", base, repository.variant({"shop/cart.py": CART.format(total)})
        )

    issue = {"instance_id": "t-1", "base_commit": base, "problem_statement": "Totals are wrong"}
    write_lines(folder / "issues.jsonl", [issue | {"patch": patch("price * count") + "\n"}])
    models = {"good": "count * price", "careless": "count * price if count else nothing"}
    for model, total in models.items():
        row = {"instance_id": "t-1", "model_patch": patch(total) + "\n"}
        write_lines(folder / f"{model}.jsonl", [row])
        (folder / f"{model}.json").write_text(json.dumps({"resolved": ["t-1"]}))
    study = {
        "projects": {"p": {"repository": "clone", "issues": {"file": "issues.jsonl"}}},
        "models": {
            m: {"agent": "recorded", "predictions": f"{m}.jsonl", "test_results": f"{m}.json"}
            for m in models
        },
        "analyzers": ["ruff"],
        "cutoff": None,
    }
    (folder / "study.yaml").write_text(json.dumps(study))
    return folder


def test_doctor_finds_the_language_and_tries_no_build(folder):
    said = agentdebt(folder, "doctor", "study.yaml")
    assert "ok verify, Python: ruff checked a fix's syntax and names; no test is run" in said
    assert "Maven" not in said


def test_doctor_does_not_guess_the_language_of_what_is_not_cloned(folder, tmp_path):
    project = {"repository": f"file://{folder}/clone", "issues": {"file": f"{folder}/issues.jsonl"}}
    model = {"agent": "recorded", "predictions": f"{folder}/good.jsonl"}
    study = {"projects": {"p": project}, "models": {"m": model}, "analyzers": ["ruff"]}
    (tmp_path / "study.yaml").write_text(json.dumps(study | {"cutoff": None}))
    said = agentdebt(tmp_path, "doctor", "study.yaml")
    assert "skipped verify: the language of p is not known yet" in said
    assert "ok verify" not in said
    agentdebt(tmp_path, "plan", "study.yaml")
    assert "ok verify, Python" in agentdebt(tmp_path, "doctor", "study.yaml")


def test_plan_counts_on_the_imported_results(folder):
    said = agentdebt(folder, "plan", "study.yaml")
    assert "\np 1 0 1 0\n" in said
    assert "with a deciding test, or by imported results." in said
    assert "1 task can enter an answer. If 50% of a model's patches pass" in said


def test_the_protocol_has_no_tool_of_java(folder):
    agentdebt(folder, "run", "study.yaml", "results/tables/protocol.csv", "--cores", "1")
    tools = set(table(folder, "protocol", part="tools")["item"])
    assert {"ruff", "tree-sitter-python"} <= tools
    assert [name for name in tools if re.search("java|maven|jdk", name)] == []


def test_an_undefined_name_reaches_the_tables(folder):
    findings = "results/projects/p/findings/ruff/careless.parquet"
    verdicts = "results/projects/p/verification/{}.parquet"
    targets = findings, verdicts.format("good"), "results/tables/disagreements.csv"
    agentdebt(folder, "run", "study.yaml", *targets, "--cores", "1")
    assert {
        author: pd.read_parquet(folder / verdicts.format(author))["verdict"].item()
        for author in ("human", "good", "careless")
    } == {"human": "passes", "good": "passes", "careless": "does_not_compile"}
    assert table(folder, "disagreements")[["model", "cause"]].to_numpy().tolist() == [
        ["careless", "undefined_name"]
    ]
    assert pd.read_parquet(folder / findings)[["rule", "entity"]].to_numpy().tolist() == [
        ["undefined-name", "shop.cart#total"]
    ]
