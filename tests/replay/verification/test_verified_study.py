"""A synthetic Maven project's verdicts, from `doctor` and `plan` to a replicated archive."""

import json
import re

import pandas as pd
import pytest
from archives import holders, members_of
from repositories import Repository
from scripted_studies import MAIN, agentdebt, write_study
from studies import table, write_lines

pytestmark = pytest.mark.tools

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>org.example</groupId><artifactId>cart</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
</dependency></dependencies></project>"""


def cart(total=1, size=5):
    methods = f"static int total() {{ return {total}; }}\nstatic int size() {{ return {size}; }}"
    return {f"{MAIN}/Cart.java": f"class Cart {{\n{methods}\n}}\n"}


def checking(method, value):
    name, body = (
        f"{method.title()}Test",
        f"org.junit.Assert.assertEquals({value}, Cart.{method}());",
    )
    source = f"public class {name} {{ @org.junit.Test public void holds() {{ {body} }} }}\n"
    return {f"src/test/java/{name}.java": source}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The fix of t-1 comes with a test, and that of t-2 with none."""
    folder = tmp_path_factory.mktemp("verified")
    clone = Repository(folder / "clone")
    base = clone.commit(
        {"pom.xml": POM, "SYNTHETIC-PROJECT.txt": "x"} | cart() | checking("size", 5)
    )
    fixes = {"t-1": clone.variant(cart(2) | checking("total", 2)), "t-2": clone.variant(cart(3))}
    patches = {
        "good": {"t-1": cart("1 + 1"), "t-2": cart("1 + 2")},
        "careless": {"t-1": cart(2, size=6), "t-2": cart(4)},
        "wrong": {"t-1": cart("nowhere")},
    }
    models = {}
    for model, own in patches.items():
        diffs = {issue: clone.git("diff", base, clone.variant(own[issue])) for issue in own}
        rows = [{"instance_id": issue, "model_patch": diffs[issue]} for issue in diffs]
        models[model] = {"agent": "recorded", "predictions": f"{model}.jsonl"}
        write_lines(folder / f"{model}.jsonl", rows)
    rows = [
        {"instance_id": issue, "title": "Wrong total", "base_commit": base}
        | {"patch": clone.git("diff", base, fix)}
        for issue, fix in fixes.items()
    ]
    write_lines(folder / "issues.jsonl", [rows[0] | {"FAIL_TO_PASS": '["TotalTest"]'}, rows[1]])
    results = {"resolved_ids": ["t-1"], "unresolved_ids": ["t-2"]}
    (folder / "results.json").write_text(json.dumps(results))
    models["careless"]["test_results"] = "results.json"
    batches = {"verification_jobs": 1}
    write_study(folder, models, verify=True, analyzers=["diff"], cutoff=None, batches=batches)
    return folder


@pytest.fixture(scope="module")
def finished(folder):
    agentdebt(folder, "run", "study.yaml", "package", "--cores", "1")
    return folder


def test_doctor_tests_a_fix_and_finds_limits_that_no_test_could_keep(folder):
    said = agentdebt(folder, "doctor", "study.yaml")
    assert "ok verify: Maven resolved a build, a fix was compiled, and its test ran in" in said
    limits = "test_limits={seconds: 0.000001}"
    said = agentdebt(folder, "doctor", "study.yaml", "--config", limits, status=1)
    assert "FAILED verify: a fix that works got the verdict" in said


def test_plan_counts_the_tasks_with_a_deciding_test(folder):
    assert "deciding" not in agentdebt(folder, "plan", "study.yaml", "--config", "verify=compile")
    said = agentdebt(folder, "plan", "study.yaml")
    assert re.search(r"with a deciding test without not judged\n(\W*\n)?p 2 1 1 0\n", said), said
    assert "\np 2 2 2 1\n" in said
    assert "1 task can enter an answer. If 50% of a model's patches pass" in said


def test_the_verdicts_reach_the_tables_and_the_pages(finished):
    def verdicts(author):
        rows = pd.read_parquet(finished / f"results/projects/p/verification/{author}.parquet")
        return list(rows["verdict"] + " " + rows["source"])

    assert verdicts("human") == ["passes run", "passes imported"]
    assert verdicts("good") == ["passes run", "compiles run"]
    assert verdicts("careless") == ["regresses run", "fails imported"]
    assert verdicts("wrong") == ["does_not_compile run", "unknown run"]
    assert table(finished, "disagreements").to_numpy().tolist() == [
        ["p", "t-1", "careless", "regresses", True, "regresses"]
    ]
    rates = table(finished, "verification", source="run").set_index("model").drop("human")
    counts = [
        f"{name}{of}" for name in ("compiling", "passing", "regressing") for of in ("", "_of")
    ]
    assert rates[counts].T.to_dict("list") == {
        "good": [2, 2, 1, 1, 0, 1],
        "careless": [2, 2, 0, 1, 1, 1],
        "wrong": [0, 1, 0, 1, 0, 0],
    }
    tests = table(finished, "tests", hypothesis="H01", scope="production", metric="f1")
    sizes = tests[tests["contrast"] == "omnibus"].pivot(
        index="variant", columns="model", values="n"
    )
    assert sizes.loc["registered"].to_dict() == {"good": 2, "careless": 2, "wrong": 1}
    assert sizes.loc["compiling"].to_dict() == {"good": 2, "careless": 2, "wrong": 0}
    assert sizes.loc["passing"].to_dict() == {"good": 1, "careless": 0, "wrong": 0}
    pages = finished / "results/cases/pages/p/t-1"
    assert "cannot find symbol" in (pages / "wrong.html").read_text()
    assert "SizeTest#holds" in (pages / "careless.html").read_text()
    assert "from failing to passing: 1 of 2." in (finished / "results/report.html").read_text()


def test_the_archive_has_the_verdicts_and_replicates_without_a_tool(
    finished, tmp_path, monkeypatch
):
    archive = finished / "results/replication.zip"
    members = {n: own for n, own in members_of(archive).items() if not n.startswith("workflow/")}
    assert not holders(members, tmp_path / "scratch", "cannot find symbol", str(finished))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    said = agentdebt(tmp_path, "replicate", archive, "--cores", "1")
    assert "given projects/{project}/verified.parquet" in said
    for name in ("tables/verification.csv", "tables/disagreements.csv", "projects/{project}/verif"):
        assert f"matches {name}" in said
    assert not (tmp_path / "cache/agentdebt/tools").exists()
