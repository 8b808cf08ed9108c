"""Opt-in: five real histories, and AIDev's release of July 2025."""

import os
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from studies import run

CLONES, DATA = os.environ.get("AGENTDEBT_CLONES"), os.environ.get("AGENTDEBT_DATA")
pytestmark = pytest.mark.skipif(
    not (CLONES and DATA), reason="needs AGENTDEBT_CLONES and AGENTDEBT_DATA"
)


def run_field(folder, **field):
    (folder / "study.yaml").write_text(yaml.safe_dump({"field": field}))
    run(folder, "study.yaml", "field")
    return pd.read_parquet(folder / "results/field/pull_requests.parquet")


def test_provenance_agrees_with_the_recorded_histories(tmp_path):
    known = pd.read_csv(Path(DATA, "aidev/git_history/mainline_commits.csv"))
    names = [name.partition("/")[2] for name in known["repo"].unique()]
    pulls = run_field(tmp_path, repositories={n: str(Path(CLONES, n).resolve()) for n in names})
    known = known.dropna(subset="pr_number")
    both = known.merge(pulls, left_on="sha", right_on="commit", suffixes=("_known", ""))
    assert len(both) == len(known) == 2294
    assert (both["number"] == both["pr_number"]).all()
    assert (both["landing"] == both["landing_known"]).all()
    for ours, theirs in zip(both["signals"], both["git_signals"].fillna(""), strict=True):
        # We know more of the agents' addresses, and read the commits that were squashed.
        assert {s.partition(":")[0] for s in set(ours) - set(re.findall("[^;]+", theirs))} <= {
            "Claude_Code",
            "Copilot",
            "Devin",
        }
        assert set(ours) >= set(re.findall("[^;]+", theirs))
    labelled = both.dropna(subset="aidev_agent")
    missed = labelled[labelled["cohort"] != labelled["aidev_agent"]]
    assert missed.groupby(["aidev_agent", "landing", "cohort"]).size().to_dict() == {
        ("OpenAI_Codex", "squash", "unlabelled"): 27
    }
    assert "human" not in set(pulls["cohort"])


def test_the_review_measures_equal_a_direct_computation(tmp_path):
    folder = Path(DATA, "aidev/all_no_text").resolve()
    pulls = run_field(tmp_path, aidev=str(folder))
    listed = pd.read_csv(folder / "pull_request.csv", parse_dates=["created_at"])
    assert len(pulls) == len(listed) == 7122
    reviews = pd.read_csv(folder / "pr_reviews.csv", parse_dates=["submitted_at"]).dropna()
    reviews = reviews[~reviews["user"].str.contains(r"\[bot\]|^Copilot$")]
    each = reviews.merge(listed, left_on="pr_id", right_on="id").groupby(["agent", "pr_id"])
    waited = each["submitted_at"].min() - each["created_at"].min()
    expected = {
        "reviews": each.size(),
        "change_requests": each["state_x"].agg(lambda own: own.eq("CHANGES_REQUESTED").sum()),
        "hours_to_review": waited / pd.Timedelta(hours=1),
    }
    summary = pd.read_csv(tmp_path / "results/field/summary.csv", index_col=["measure", "cohort"])
    for measure, values in expected.items():
        for agent, own in values.groupby("agent"):
            found = summary.loc[(measure, agent), ["n", "mean", "median"]]
            assert list(found) == pytest.approx([len(own), own.mean(), own.median()])
