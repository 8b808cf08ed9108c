"""Small studies of a user's own, through the real commands."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml
from reports import Page
from studies import command, read_lines, run, table, write_lines

from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

KITCHEN = next(domain for domain in DOMAINS if domain.name == "kitchen")
ANALYZERS = ["syntax", "architecture", "pmd"]
PROJECT = {"repository": "kitchen.git", "issues": {"file": "kitchen.jsonl"}}


def write_study(folder, models=(), **settings):
    recorded = {name: {"agent": "recorded", "predictions": f"{name}.jsonl"} for name in models}
    study = {"projects": {"kitchen": PROJECT}, "models": recorded, "analyzers": ["architecture"]}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"verify": False} | settings))
    return "study.yaml"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def humans_patches(folder):
    git = ["git", "-C", folder / "kitchen.git", "diff"]
    return [
        {
            "instance_id": issue["instance_id"],
            "model_patch": subprocess.check_output(
                [*git, issue["base_commit"], issue["fix_commit"]], text=True
            ),
        }
        for issue in read_lines(folder / "kitchen.jsonl")
    ]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The human's own patches as the model `copy`, beside a model and an issue that are bad."""
    folder = tmp_path_factory.mktemp("own study")
    generate(folder, seed=3, domains=[KITCHEN], releases=4)
    issues = read_lines(folder / "kitchen.jsonl")
    copies = humans_patches(folder)
    write_lines(folder / "copy.jsonl", copies)
    bad = [copies[0] | {"model_patch": "Sorry."}, copies[1], copies[2] | {"instance_id": "=1+1"}]
    write_lines(folder / "bad.jsonl", bad)
    lost = issues[0] | {"instance_id": "lost", "fix_commit": "f" * 40}
    write_lines(folder / "kitchen.jsonl", [*issues, lost])
    clone = contents(folder / "kitchen.git")
    analyzers = [*ANALYZERS, "diff"]
    write_study(folder, ["copy", "bad"], title="<script>x</script>", analyzers=analyzers)
    (folder / "output").write_text(run(folder, "study.yaml"))
    assert contents(folder / "kitchen.git") == clone, "a user's clone is never written to"
    return folder


def test_the_humans_patch_as_a_model_scores_1_and_differs_in_nothing(study):
    scores = table(study, "localization", model="copy")
    assert len(scores) == 12 * 3 * 3 * 2
    assert (scores[["accuracy", "precision", "recall", "f1"]] == 1).all(axis=None)
    for name in ("patches", "entities", "metrics/syntax", "metrics/pmd"):
        human, copy = (
            pd.read_parquet(study / f"results/projects/kitchen/{name}/{model}.parquet")
            for model in ("human", "copy")
        )
        assert len(human)
        if name == "patches":
            assert human.pop("similarity").isna().all()
            assert (copy.pop("similarity") == 1).all()
        pd.testing.assert_frame_equal(human, copy)
    tests = table(study, "tests", model="copy")
    tests = tests[(tests["contrast"] != "omnibus") & (tests["n"] > 0)]
    assert set(tests["hypothesis"]) == {"H01", "H02b", "H03"}
    assert (tests["tied"] == tests["n"]).all()


def test_bad_rows_are_recorded_and_stop_nothing_else(study):
    counts = table(study, "attrition", model="bad").set_index("reason")["count"]
    assert dict(counts) == {"applied": 1, "unappliable": 1, "missing": 10, "missing_commit": 1}
    assert list(table(study, "dropped", reason="unknown_issue")["issue"]) == ["'=1+1"]
    output = (study / "output").read_text()
    assert output.count("warning: kitchen.jsonl, line 13: commit ffff") == 1
    assert output.count("warning: bad.jsonl, line 3: no project has an issue") == 1


def test_the_report_keeps_text_as_text_and_says_what_cannot_be_tested(study):
    page = Page(study / "results")
    assert "<script>" not in page.html
    assert "<script>x</script>" in page.text
    assert "Synthetic data" in page.text, "the label follows the data, not the study file"
    assert "Registered Not testable: too few projects: 1" in page.verdict("H03")
    assert "Calibrated Not testable: too few projects: 1" in page.verdict("H02a")
    assert page.strays == []


def test_snakemakes_own_report_has_the_page_and_every_figure_and_table(study, tmp_path):
    run(study, "study.yaml", "--report", tmp_path / "report.zip")
    packed = {Path(name).name for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    written = [*study.glob("results/figures/[!.]*"), *study.glob("results/paper/[!.]*")]
    assert {"debt.pdf", "h02b.csv", "main.tex"} <= {file.name for file in written} <= packed


def test_files_on_request(study):
    issue, project = "example__kitchen-1", "results/projects/kitchen"
    diff, ast = f"{project}/attempts/{issue}/copy/patch.diff", f"{project}/asts/{issue}/copy.json"
    added = f"{project}/sat/diff/{issue}/copy.json"
    run(study, "study.yaml", diff, ast, added)
    assert (study / diff).read_text() == read_lines(study / "copy.jsonl")[0]["model_patch"]
    assert json.loads((study / diff).with_name("attempt.json").read_text())["status"] == "applied"
    name, method = read_lines(study / "kitchen.jsonl")[0]["problem_statement"].split()[0].split(".")
    declared = json.loads((study / ast).read_text())[0]["after"]["declared"]
    assert any(row["entity"].endswith(f".{name}#{method}") for row in declared)
    said = pd.DataFrame(json.loads((study / added).read_text())["metrics"])
    rows = pd.read_parquet(study / project / "metrics/diff/copy.parquet").merge(said[["issue"]][:1])
    after = [own.set_index(["scope", "metric"])["after"].sort_index() for own in (said, rows)]
    pd.testing.assert_series_equal(*after)


def test_added_lines_are_compared_by_patch_and_never_over_releases(study):
    project = study / "results/projects/kitchen"
    lines = pd.read_parquet(project / "metrics/diff/human.parquet").query(
        "scope == 'with_scratch' and metric == 'added_source_lines'"
    )
    patches = pd.read_parquet(project / "patches/human.parquet")
    assert list(lines["after"]) == list(patches["added_lines"])
    assert set(table(study, "debt", analyzer="diff", model="copy", scope="all")["n"]) == {12}
    reason = "it measures the lines that a patch adds, so a release has no value"
    assert set(table(study, "tests", analyzer="diff", hypothesis="H03")["not_testable"]) == {reason}
    assert set(table(study, "slopes", analyzer="diff")["missing"]) == {reason}
    assert "diff" not in set(table(study, "trajectories")["analyzer"])
    assert "release_not_measured" not in set(table(study, "dropped")["reason"])
    assert "14 metrics untested and without any slope" in Page(study / "results").section("rq3")


def test_a_setting_reruns_only_what_depends_on_it(study):
    planned = run(study, "study.yaml", "--dry-run", "--config", "alpha=0.01")
    jobs = planned.split("Job stats:")[1].split("total")[0].split()[4::2]
    tests = ["compounding_tests", "hypotheses"]
    assert sorted(jobs) == ["all", "answers", "cases", *tests, "protocol", "report"]


def test_deleted_results_come_back_byte_for_byte_from_the_cache(study):
    def published():
        results = study / "results"
        folders = [contents(results / name) for name in ("tables", "figures", "paper")]
        return folders, Page(results).html

    before, cache = published(), contents(study / "resources/cache/facts")
    shutil.rmtree(study / "results")
    run(study, "study.yaml")
    assert published() == before
    assert contents(study / "resources/cache/facts") == cache


@pytest.fixture
def folder(tmp_path):
    generate(tmp_path, seed=3, domains=[KITCHEN], releases=3)
    return tmp_path


def test_plain_snakemake_runs_a_study_without_models_from_an_address(folder, root):
    project = PROJECT | {"repository": (folder / "kitchen.git").as_uri()}
    study = write_study(folder, projects={"mine": project}, analyzers=["syntax"])
    done = command(
        "snakemake", folder, "-s", root / "Snakefile", "--configfile", study, "--cores", "2"
    )
    assert done.returncode == 0, done.stdout
    assert set(table(folder, "attrition")["project"]) == {"mine"}, "the demo is not merged in"
    assert table(folder, "slopes", model="human", metric="code_lines")["slope"].min() > 0
    assert set(table(folder, "localization")["model"]) == {"(bm25)"}
    page = Page(folder / "results")
    assert "names no model" in page.text
    assert page.strays == []

    shutil.rmtree(folder / "resources/cache")
    releases = folder / "results/projects/mine/releases/syntax.parquet"
    measured = releases.read_bytes()
    run(folder, study, "--force", str(releases.relative_to(folder)))
    assert releases.read_bytes() == measured, "the cache is disposable"


def test_a_prediction_for_a_renamed_project_is_told_apart_from_an_unknown_issue(folder):
    study = write_study(folder, ["synthetic-peer"], projects={"renamed": PROJECT})
    output = run(folder, study, "results/tables/dropped.csv")
    assert "line 1: no project named kitchen has an issue example__kitchen-1" in output
    assert "check `project`" in output


def test_a_study_without_tasks_or_releases_still_reports(folder):
    shutil.copy(folder / "synthetic-peer.jsonl", folder / "synthetic-peer~2.jsonl")
    run(folder, write_study(folder, ["synthetic-peer", "synthetic-peer~2"], cutoff="2001-01-01"))
    assert table(folder, "stability", n=0)["mean"].isna().all()
    assert set(table(folder, "attrition")["reason"]) == {"after_cutoff"}
    assert table(folder, "tests")["not_testable"].notna().all()
    page = Page(folder / "results")
    assert "No patch could be scored" in page.text
    assert page.strays == []


def test_one_project_one_model_two_releases_and_no_difference_say_what_is_not_testable(tmp_path):
    generate(tmp_path, seed=3, domains=[KITCHEN], releases=3)
    write_lines(tmp_path / "copy.jsonl", humans_patches(tmp_path))
    tags = subprocess.check_output(["git", "-C", tmp_path / "kitchen.git", "tag"], text=True)
    project = PROJECT | {"releases": {"tags": tags.split()[-2:]}}
    run(tmp_path, write_study(tmp_path, ["copy"], projects={"kitchen": project}))
    assert table(tmp_path, "projects")["releases"].item() == 2
    page = Page(tmp_path / "results")
    for hypothesis in ("H01", "H02b"):
        assert "Without variation, that is not testable." in page.verdict(hypothesis)
    assert "Registered Not testable: fewer than two arms" in page.verdict("H02a")
    assert "Registered Not testable: too few projects: 0" in page.verdict("H03")
    assert "A slope needs three releases" in page.section("rq3")
    assert page.strays == []


def test_a_run_that_failed_on_a_setting_fails_again_and_leaves_no_obsolete_table(folder):
    run(folder, write_study(folder, sample={"issues": 2}), "results/tables/sample.csv")
    assert (folder / "results/tables/sample.csv").exists()
    run(folder, write_study(folder))
    assert not (folder / "results/tables/sample.csv").exists()
    study = write_study(folder, projects={"kitchen": PROJECT | {"releases": {"tags": ["none"]}}})
    for _ in range(2):
        assert command("agentdebt", folder, "run", study).returncode == 1


def test_a_file_replaced_by_an_older_one_is_read_again(folder):
    older = write_lines(folder / "older.jsonl", [{"instance_id": "only", "model_patch": None}])
    os.utime(older, (0, 0))
    study, target = (
        write_study(folder, ["synthetic-peer"]),
        "results/predictions/synthetic-peer.parquet",
    )
    run(folder, study, target)
    older.rename(folder / "synthetic-peer.jsonl")
    run(folder, study, target)
    assert list(pd.read_parquet(folder / target)["issue"]) == ["only"]


def test_a_malformed_line_gets_one_message_however_many_jobs_meet_it(folder):
    with (folder / "kitchen.jsonl").open("a") as file:
        file.write('{"instance_id": ')
    study = write_study(folder, projects={"one": PROJECT, "two": PROJECT})
    targets = [f"results/projects/{name}/issues.parquet" for name in ("one", "two")]
    done = command("agentdebt", folder, "run", study, *targets, "--keep-going")
    assert done.returncode == 1
    assert done.stdout.count("kitchen.jsonl, line 9, column 17: this is not valid JSON") == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"analysers": []}, "line 1 (analysers): unknown key; did you mean `analyzers`?"),
        ({"projects": {"p": PROJECT | {"repository": "gone"}}}, "gone does not exist; clone the"),
    ],
)
def test_a_bad_study_file_gets_one_message_from_either_command(folder, root, settings, message):
    study = write_study(folder, **settings)
    for done in (
        command("agentdebt", folder, "run", study),
        command("snakemake", folder, "-s", root / "Snakefile", "--configfile", study, "-n"),
    ):
        assert done.returncode == 1
        assert done.stdout.count(message) == 1


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_an_analyzers_report_on_request_agrees_with_the_tables(study, analyzer):
    project = study / "results/projects/kitchen"
    issue = read_lines(study / "kitchen.jsonl")[0]["instance_id"]
    own, failed = (f"sat/{analyzer}/{issue}/{model}.json" for model in ("human", "bad"))
    run(study, "study.yaml", *(f"results/projects/kitchen/{file}" for file in (own, failed)))
    report = json.loads((project / own).read_text())
    for name, folder in (("metrics", "metrics"), ("entities", "entity_metrics")):
        rows = pd.read_parquet(project / f"{folder}/{analyzer}/human.parquet")
        rows = rows[rows["issue"] == issue].drop(columns="missing", errors="ignore")
        said = pd.DataFrame(report[name])[rows.columns].sort_values(list(rows.columns))
        assert len(rows)
        assert said.to_csv(index=False) == rows.to_csv(index=False)
    total = {"syntax": "design_smells", "pmd": "violations"}.get(analyzer)
    counted = [r["after"] for r in report["metrics"] if (r["scope"], r["metric"]) == ("all", total)]
    assert sum(rule["count"] for rule in report["after"]["rules"]) == sum(counted)
    assert json.loads((project / failed).read_text())["after"] is None


def test_the_default_cutoff_drops_no_listed_instance_unasked(folder):
    first, *others = humans_patches(folder)
    issues = read_lines(folder / "kitchen.jsonl")
    late = {"patch": first["model_patch"], "fix_commit": None, "created": "2023-05-01T00:00:00Z"}
    write_lines(folder / "kitchen.jsonl", [issues[0] | late, *issues[1:]])
    target = "results/projects/kitchen/tasks.parquet"
    refused = command("agentdebt", folder, "run", write_study(folder), target)
    assert refused.returncode == 1
    assert f"leave out 1 of the {len(issues)} instances listed for kitchen" in refused.stdout
    for cutoff, tasks in ((None, len(issues)), ("2021-01-01", len(others))):
        run(folder, write_study(folder, cutoff=cutoff), target)
        assert pd.read_parquet(folder / target)["excluded"].isna().sum() == tasks
