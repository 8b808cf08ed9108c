"""A Review study through the real commands and Snakemake, against a scripted endpoint."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from reports import Page
from reviewing import remark, score, shown
from scripted_endpoint import say, serve
from studies import command, rules_run, run, write_lines
from synthetic_reviews import review_comments


def answer(request):
    """The writer alone is good at documentation, and the coder needs an example."""
    text = shown(request)
    if request["model"] == "scripted-judge":
        return score(9 if "Good" in text.partition("The candidate")[2] else 3)
    is_documentation = "# Teh" in text.partition("The change to review")[2]
    if request["model"] == "scripted-writer":
        return remark("Good <script>" if is_documentation else "Poor", "documentation")
    is_good = "Past change 1" in text and not is_documentation
    return remark("Good" if is_good else "Poor", "functional", "tmp2")


@pytest.fixture(scope="module")
def endpoint():
    with serve(answer) as served:
        yield served


@pytest.fixture(scope="module")
def folder(tmp_path_factory, endpoint):
    folder, rows = tmp_path_factory.mktemp("review"), list(review_comments(100, seed=1))
    rows[:70:7] = [own | {"category": None, "subcategory": None} for own in rows[:70:7]]
    write_lines(folder / "comments.jsonl", rows)
    models = {
        n: {"model": f"scripted-{n}", "endpoint": endpoint.address}
        for n in ("coder", "writer", "judge")
    }
    review = {"corpus": {"file": "comments.jsonl"}, "judge": models.pop("judge"), "models": models}
    review |= {"routing": {"default": "coder", "documentation": "writer"}, "depths": 3}
    review["calibration"] = {"raters": ["a", "b"], "size": 24}
    (folder / "study.yaml").write_text(yaml.safe_dump({"review": review}))
    planned = command("agentdebt", folder, "plan", "study.yaml").stdout
    assert "review.judge: up to 120 requests" in planned
    assert not endpoint.requests
    run(folder, "study.yaml", "review")
    return folder


def table(folder, name, *index):
    return pd.read_csv(folder / f"results/review/{name}.csv", index_col=list(index) or None)


def test_the_planted_gains_are_found(folder, endpoint):
    cases = pd.read_parquet(folder / "results/review/cases.parquet")
    share = (cases["category"] == "documentation").mean()
    means = table(folder, "routing", "metric", "weighting", "policy").loc["judge", "mean"]
    policies = ["routed", "best_single", "random", "no_retrieval"]
    assert list(means["category"][policies]) == [9, 7.5, 6, 4.5]
    assert list(means["comment"][policies]) == pytest.approx([9, 9 - 6 * share, 6, 3 + 6 * share])
    whole = table(folder, "quality", "category", "model", "k").loc["(all)"]
    assert list(whole["severity_overestimation"]) == [1, 1, 0, 0]
    asked = [own for own in endpoint.requests if own["model"] != "scripted-judge"]
    assert (len(asked), {own["temperature"] for own in asked}) == (120, {0.1})
    assert not [own for own in endpoint.requests if "scripted" in str(own["messages"])]


def test_no_prompt_holds_anything_of_the_test_period_but_its_own_hunk(folder, endpoint):
    assert dict(table(folder, "split", "part")["comments"]) == {"indexed": 70, "tested": 30}
    leaks = table(folder, "leakage")
    assert (set(leaks["pairs"]), leaks.query("not allowed")["found"].sum()) == ({90}, 0)
    for request in (own for own in endpoint.requests if own["model"] != "scripted-judge"):
        *past, own = map(int, re.findall(r"@@ -(\d+)", shown(request)))  # pull requests
        assert max(past, default=0) <= 35 < own


def test_the_report_has_a_review_part(folder):
    page = Page(folder / "results")
    assert "Synthetic data" in page.text
    assert "No rater has checked the judge" in page.section("review")
    assert sum(int(row[2]) for row in page.rows("review-labels")) > 0  # model-labelled
    assert not re.search(r"\b(nan|None|inf)\b", page.text)
    classifiers = table(folder, "classifiers")
    assert {"method", "input", "accuracy", "macro_f1"} <= set(classifiers)
    assert set(classifiers.query("method == 'tuned_svc'")["n"]) == {90}


def test_a_rerun_pays_nothing_and_a_changed_prompt_asks_first(folder, endpoint):
    file, asked = "results/review/answers/coder/3.parquet", len(endpoint.requests)
    before, study = (
        (folder / file).read_bytes(),
        yaml.safe_load((folder / "study.yaml").read_text()),
    )
    study["review"]["models"]["coder"]["temperature"] = 0.5
    (folder / "warmer.yaml").write_text(yaml.safe_dump(study))
    refused = command("agentdebt", folder, "run", "warmer.yaml", file).stdout
    assert "this has changed since: temperature" in refused
    assert rules_run(run(folder, "study.yaml", file)) == {"review_generate": 1}
    assert ((folder / file).read_bytes(), len(endpoint.requests)) == (before, asked)


def test_raters_sheets_come_back_and_the_archive_replicates(folder, tmp_path):
    handout = (folder / "results/review/handouts/score/a.html").read_text()
    assert ("Poor" in handout, "coder" in handout) == (True, False)
    drawn = pd.read_parquet(folder / "results/review/ratings.parquet").drop_duplicates("case")
    drawn = drawn.merge(
        pd.read_parquet(folder / "results/review/scores.parquet"), on=["model", "k", "id"]
    )
    # Scripted raters. One of them copies the judge, and the other is a point stricter.
    for rater, less in (("a", 0), ("b", 1)):
        for question, answers in (
            ("score", drawn["judge"] - less),
            ("fabrication", ["Yes", "no"][less]),
        ):
            (sheets := folder / "review-labels" / question).mkdir(parents=True, exist_ok=True)
            drawn[["case"]].assign(answer=answers).to_csv(
                sheets / f"{rater}.csv", index=False, sep=";"
            )
    run(folder, "study.yaml", "package")
    agreement = table(folder, "agreement", "rater", "against").loc["judge"]
    assert list(agreement["pearson"]) == pytest.approx([1, 1, 1])
    assert agreement["quadratic_kappa"]["rater-2"] < agreement["quadratic_kappa"]["rater-1"] == 1
    assert set(table(folder, "rated")["hallucination_rate"]) == {0.5}
    assert "No rater has checked" not in Page(folder / "results").text
    done = command("agentdebt", tmp_path, "replicate", folder / "results/replication.zip")
    assert done.returncode == 0, done.stdout
    assert "matches  review/routing.csv" in done.stdout


@pytest.mark.usefixtures("brief")
def test_the_command_reviews_a_range_and_a_diff_alike(folder, endpoint, repository):
    code = "".join(f"    a{n} = load({n})\n" for n in range(9))
    repository.commit({"src/ferry.py": code})
    repository.commit(
        {"src/ferry.py": f"    tmp2 = ferry.berth\n{code}", "b.py": "# Teh ferry of a berth\n"}
    )
    asked, arguments = len(endpoint.requests), ["review", "--study", folder / "study.yaml"]
    text = command("agentdebt", repository.path, *arguments, "HEAD~..HEAD").stdout
    assert text.startswith("b.py:1: documentation (by scripted-writer)\n  Good <script>\n"), text
    assert "src/ferry.py:1: functional (by scripted-coder)\n  Good\n    synthetic/" in text
    diff = subprocess.check_output(["git", "diff", "HEAD~"], cwd=repository.path)
    program = Path(sys.executable).with_name("agentdebt")
    piped = subprocess.check_output(
        [program, *arguments, "--json"], input=diff, cwd=repository.path
    )
    found = [(own["path"], own["line"], len(own["past"])) for own in json.loads(piped)["comments"]]
    assert found == [("b.py", 1, 3), ("src/ferry.py", 1, 3)]
    assert len(endpoint.requests) == asked + 2
    assert not subprocess.check_output(["git", "status", "--short"], cwd=repository.path)


def test_the_doctor_asks_each_model(folder, endpoint):
    endpoint.script = lambda own: say("Fine.") if "writer" in own["model"] else answer(own)
    found = command("agentdebt", folder, "doctor", "study.yaml").stdout
    assert re.findall(r"(\w+) +review\.([\w.]+):", found) == [
        *[("ok", "models.coder"), ("FAILED", "models.writer"), ("ok", "judge")]
    ]


@pytest.mark.usefixtures("brief")
def test_without_a_model_the_past_reviews_stand_alone_and_no_old_table_stays(folder, repository):
    (folder / "plain.yaml").write_text("review: {corpus: {file: comments.jsonl}}")
    repository.commit({"a.py": "x\n"})
    repository.commit({"b.py": "# Teh ferry of a berth\n"})
    arguments = "review", "HEAD~..HEAD", "--study", "plain.yaml", "--repository", repository.path
    text = command("agentdebt", folder, *arguments).stdout
    assert text.startswith("b.py:1: documentation (a guess)\n    synthetic/"), text
    assert text.count("A typo in the") == 3
    assert (folder / "results/review/routing.csv").exists()
    run(folder, "plain.yaml")
    assert "no comment was generated" in Page(folder / "results").text
    assert not [
        *folder.glob("results/review/routing.csv"),
        *folder.glob("results/review/answers/*/*"),
    ]


def test_the_rest_works_without_the_extra(tmp_path, root, monkeypatch):
    extra = (
        "huggingface_hub onnxruntime qdrant_client rouge_score sacrebleu sklearn tokenizers unidiff"
    )
    blocker = f"import sys\nsys.modules.update(dict.fromkeys({extra.split()}))"
    (tmp_path / "sitecustomize.py").write_text(blocker)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    planned = run(tmp_path, root / "config/config.yaml", "--dry-run")
    assert ("report" in planned, "review_" in planned) == (True, False)
    (tmp_path / "study.yaml").write_text("review: {corpus: {github: acme/shop}}")
    for arguments in (["run", "study.yaml", "--dry-run"], ["review"], ["serve", "study.yaml"]):
        assert '".[review]"' in command("agentdebt", tmp_path, *arguments).stdout
