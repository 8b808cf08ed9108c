"""Studies with a sample, through the real command."""

import pandas as pd
import pytest
import yaml
from reports import Page
from studies import run, table

from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

NAMES = [domain.name for domain in DOMAINS[:2]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sampled")
    generate(folder, seed=3, domains=DOMAINS[:2], releases=4)
    return folder


def run_with(folder, **sample):
    study = {
        "projects": {
            n: {"repository": f"{n}.git", "issues": {"file": f"{n}.jsonl"}} for n in NAMES
        },
        "models": {"peer": {"agent": "recorded", "predictions": "synthetic-peer.jsonl"}},
        "analyzers": ["architecture"],
        "verify": False,
        "sample": sample,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    run(folder, "study.yaml")
    return table(folder, "weights"), Page(folder / "results").text


def test_a_sample_of_issues_then_a_larger_one_beside_whole_repositories(folder):
    weights, report = run_with(folder, issues=6, seed=5)
    first = set(weights.dropna(subset="weight")["issue"])
    assert set(weights["weight"].dropna()) == {len(weights) / 6}
    assert set(table(folder, "localization")["issue"]) == first
    outcomes = table(folder, "attrition", model="peer").groupby("reason")["count"].sum()
    assert (outcomes["applied"], outcomes["not_sampled"]) == (6, len(weights) - 6)
    assert outcomes.sum() == table(folder, "projects")["issues"].sum()
    totals = table(folder, "sample").groupby("dimension")[["sample", "population"]].sum()
    assert totals.to_numpy().tolist() == [[6, len(weights)]] * 4
    assert table(folder, "slopes", model="peer")["coverage"].max() < 0.5
    assert "Only a sample of each project" in report
    assert f"Sampled by issues: 6 of {len(weights)} tasks" in report

    weights, report = run_with(folder, issues=8, repositories=1, seed=5)
    second = set(weights.dropna(subset="weight")["issue"])
    (whole,) = set(weights.dropna(subset="project_weight")["project"])
    assert first < second
    assert set(table(folder, "localization")["issue"]) == second
    assert set(table(folder, "debt", scope="all", metric="propagation_cost")["n"]) == {8}
    attempted = pd.read_parquet(folder / f"results/projects/{whole}/patches/peer.parquet")
    assert set(attempted["issue"]) == set(weights.query("project == @whole")["issue"])
    slopes = table(folder, "slopes", model="peer", metric="propagation_cost", variant="registered")
    assert set(slopes.query("project == @whole")["coverage"]) == {1}
    assert set(slopes.query("project != @whole")["missing"]) == {
        "the repository is not in the sample"
    }
    assert "Only a sample of each project" not in report
    assert "Sampled by repositories" in report
