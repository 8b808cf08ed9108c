"""`agentdebt init` on a benchmark and predictions, and the run that follows it."""

import json
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from benchmark_rows import LEAK, POINTER, gitbug, multi_swe_bench, swe_bench, write_files
from repositories import Repository
from scripted_studies import MAIN, java
from studies import command, rules_run, run, table, write_lines
from typer.testing import CliRunner

from agentdebt.cli.main import app
from agentdebt.study.load import load_study

ONE = "acme__shop-1"
PREDICTION = json.dumps({"instance_id": ONE, "model_patch": None})
RESOLVED = json.dumps({"resolved": [ONE]})
VALID = json.dumps({"org": "acme", "repo": "shop", "number": 1, "valid": True})


@pytest.fixture
def init(tmp_path, monkeypatch):
    """The new study, or None, and what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "clones").mkdir()
    rows = [
        swe_bench("acme/shop", 1, "README.md", "docs/a.md", "shop/a.py"),
        swe_bench("acme/shop", 2, "shop/a.py"),
        swe_bench("acme/shop", 3, "shop/fast.c"),
        swe_bench("other/Shop", 1, "A.java", "B.java", "build.py"),
        swe_bench("acme/gate", 1, "a.go"),
        swe_bench("acme/gate", 2, "a.go"),
        swe_bench("acme/site", 1, "a.py") | {"language": "TypeScript"},
    ]
    write_lines(tmp_path / "all.jsonl", rows)

    def invoke(*arguments, files=None):
        write_files(tmp_path, files or {})
        done = CliRunner().invoke(app, ["init", *arguments], catch_exceptions=False)
        return None if done.exit_code else load_study(Path("study.yaml")), done.output

    return invoke


@pytest.fixture
def site(tmp_path):
    """The address of the folder `site`, and the paths that were asked for."""
    asked = []

    class Files(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path / "site")) as made:
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{made.server_port}", asked
        made.shutdown()


def test_every_repository_gets_its_language_or_is_named(init):
    study, printed = init("all.jsonl")
    assert {name: (own.repository, own.language) for name, own in study.projects.items()} == {
        "acme-shop": ("https://github.com/acme/shop", "python"),
        "other-Shop": ("https://github.com/other/Shop", "java"),
    }
    assert (study.cutoff, study.evolution) == (None, False)
    assert "analyzers" not in study.model_fields_set
    assert "go is not read (2): acme/gate (2)" in printed
    assert "typescript is not read (1): acme/site (1)" in printed
    assert "Took 4 of 7 instances, from 2 of 4 repositories" in printed


def test_a_project_is_picked_and_its_clone_is_found(init, tmp_path):
    Repository(tmp_path / "clones/Acme__shop")
    study, _ = init("all.jsonl", "--clones", "clones", "--project", "acme/*")
    assert [own.repository for own in study.projects.values()] == [
        str(tmp_path / "clones/Acme__shop")
    ]


FILES = {
    "p/a.jsonl": PREDICTION,
    "p/b.jsonl": PREDICTION,
    "r/a.json": RESOLVED,
    "r/b.json": RESOLVED,
}
BY_NAME = {"a": "r/a.json", "b": "r/b.json"}


@pytest.mark.parametrize(
    ("files", "arguments", "results"),
    [
        ({"results/b.json": RESOLVED}, "p/a.jsonl p/b.jsonl", {"a": None, "b": "results/b.json"}),
        ({}, "p --results r", BY_NAME),
        ({}, "p/a.jsonl --predictions=p/b.jsonl --results r/b.json r/a.json", BY_NAME),
        ({"x.json": RESOLVED}, "p --results x.json r/a.json", {"a": "x.json", "b": "r/a.json"}),
        (
            {"m/all_preds.jsonl": PREDICTION, "m/results/results.json": RESOLVED},
            "m/all_preds.jsonl",
            {"m": "m"},
        ),
        (
            {
                "m/all_preds.jsonl": POINTER,
                "m/logs/acme/shop/evals/pr-1/fix.patch": "",
                "m/logs/acme/shop/evals/pr-1/report.json": VALID,
                "m/results/results.json": RESOLVED,
            },
            "m/logs",
            {"m": "m"},
        ),
        # Such reports may be of any run.
        (
            {"m/preds.json": PREDICTION, f"m/logs/run_evaluation/r/n/{ONE}/report.json": RESOLVED},
            "m/preds.json",
            {"m": None},
        ),
        (
            {"human.json": PREDICTION, "q/A.json": PREDICTION},
            "human.json q p/a.jsonl",
            {"human-2": None, "A": None, "a-2": None},
        ),
        ({"results/a.json": '{"resolved": ["not__ours-1"]}'}, "p/a.jsonl", {"a": None}),
    ],
)
def test_models_are_named_and_get_their_results(init, tmp_path, files, arguments, results):
    study, _ = init("all.jsonl", "--predictions", *arguments.split(), files=FILES | files)
    expected = {name: own and str(tmp_path / own) for name, own in results.items()}
    assert {name: model.test_results for name, model in study.models.items()} == expected


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("all.jsonl --predictions pointer.jsonl", "is a Git LFS pointer"),
        ("SITE/pointer.jsonl", "/pointer.jsonl is a Git LFS pointer"),
        ("all.jsonl --predictions other.jsonl", "none of its ids, such as x-1"),
        ("all.jsonl --predictions absent", "absent does not exist"),
        ("all.jsonl --predictions p --results r/a.json", "2 models, and 1 values"),
        ("--predictions p all.jsonl", "before any --predictions"),
        ("p/a.jsonl --predictions p", "names no repository"),
        ("go.jsonl", "has no instance that can be studied"),
        ("https://github.com/acme/shop --predictions p", "holds no instances"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(init, site, arguments, problem):
    files = FILES | {"pointer.jsonl": POINTER, "site/pointer.jsonl": POINTER}
    files["other.jsonl"] = PREDICTION.replace(ONE, "x-1")
    files["go.jsonl"] = json.dumps(swe_bench("acme/gate", 1, "a.go"))
    study, printed = init(*arguments.replace("SITE", site[0]).split(), files=files)
    assert problem in printed
    assert not study
    assert not Path("study.yaml").exists()


def test_from_folders_and_addresses_to_a_report_that_stays_as_frozen(init, site, tmp_path):
    clone, file = Repository(tmp_path / "clones/shop"), f"{MAIN}/A.java"
    clone.commit({file: java("A", 0)})
    base = clone.git("rev-parse", "HEAD").strip()
    fix, other = (clone.git("diff", base, clone.variant({file: java("A", n)})) for n in (1, 2))
    clone.commit({file: java("A", 3)})
    head = clone.git("rev-parse", "HEAD").strip()
    bugs = [
        gitbug(commit, n, base=base) | {"repository": "acme/shop"}
        for commit, n in ((head, 5), ("f" * 40, -6))
    ]
    rows = [{"instance_id": own, "model_patch": fix} for own in (ONE, "not__ours-1", "not__ours-2")]
    files = {
        "bench/a.jsonl": json.dumps(multi_swe_bench(1, 7, base=base, patch=fix)),
        "bench/b.json": "\n".join(map(json.dumps, bugs)),
        f"near/logs/{ONE}/patch.diff": other,
        f"near/logs/{ONE}/report.json": json.dumps({ONE: {"resolved": False}}),
        "site/far/all_preds.jsonl": "\n".join(map(json.dumps, rows)),
        "site/far/results.json": json.dumps({"resolved": [ONE, "not__ours-1"]}),
    }
    address, asked = site
    models = "--predictions", "near", f"{address}/far/all_preds.jsonl"
    results = "--results", "near", f"{address}/far/results.json"
    init("bench", *models, *results, "--clones", "clones", files=files)
    with (tmp_path / "study.yaml").open("a") as study:
        study.write("verify: false\nanalyzers: [syntax]\n")
    assert command("agentdebt", tmp_path, "freeze", "study.yaml").returncode == 0
    printed = run(tmp_path, "study.yaml", "package")
    with zipfile.ZipFile(tmp_path / "results/replication.zip") as archive:
        assert not any(address.encode() in archive.read(name) for name in archive.namelist())
    assert (tmp_path / "results/report.html").exists()
    assert asked == ["/far/all_preds.jsonl", "/far/results.json"]
    assert "outside the study are not used (2): not/ours" in printed
    assert printed.count("not__ours") == 0
    assert not table(tmp_path, "protocol")["deviates"].any()
    project = tmp_path / "results/projects/shop"
    assert LEAK not in pd.read_parquet(project / "issues.parquet").to_csv()
    tasks = pd.read_parquet(project / "tasks.parquet").set_index("issue")["excluded"].fillna("")
    assert dict(tasks) == {
        ONE: "",
        f"acme-shop-{head[:12]}": "",
        f"acme-shop-{'f' * 12}": "no_issue",
    }
    for model, verdict in {"near": "fails", "far": "passes"}.items():
        verdicts = pd.read_parquet(project / f"verification/{model}.parquet").set_index("issue")
        assert verdicts.loc[ONE, "verdict"] == verdict

    targets = "results/tables/protocol.csv", "results/predictions/near.parquet"
    assert not rules_run(run(tmp_path, "study.yaml"))
    write_files(tmp_path, {f"near/logs/{ONE}/patch.diff": fix})
    assert rules_run(run(tmp_path, "study.yaml", *targets)) == {"predictions": 1, "protocol": 1}
    assert list(table(tmp_path, "protocol", deviates=True)["item"]) == ["models.near.predictions"]
