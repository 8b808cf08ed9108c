"""Chains through the real workflow and sandbox, with scripts whose debt is known beforehand."""

import json
import re
from types import SimpleNamespace

import pandas as pd
import pytest
from chaining import SCRIPTS, answer, chained_model, task_of, write_project
from scripted_endpoint import serve, turn
from scripted_studies import write_study
from studies import run, table

P = "results/projects/p"
METRICS = f"{P}/history_metrics/syntax.parquet"
FINDINGS = [f"results/tables/{name}.csv" for name in ("compounding_tests", "chained_pairs")]
STEP = f"{P}/chained/growing/attempts/t-3"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chained")
    write_project(folder)
    with serve(answer) as endpoint:
        models = {name: chained_model(endpoint.address, name) for name in SCRIPTS}
        write_study(folder, models, batches={"above": 0})
        run(folder, "study.yaml", METRICS, *FINDINGS, f"{STEP}/patch.diff", "--cores", "2")
    return SimpleNamespace(folder=folder, requests=endpoint.requests)


def debt(study, model, trajectory):
    """The TODOs that each release from 1.1 on has more than the human's."""
    rows = pd.read_parquet(study.folder / METRICS).query(
        "model == @model and trajectory == @trajectory and variant == 'file_wins'"
        " and metric == 'admitted_debt'"
    )
    assert list(rows["position"]) == [1, 2, 3, 4]
    return list(rows["after"] - rows["before"])


def chained(study, model, table):
    return pd.read_parquet(study.folder / f"{P}/chained/{model}/{table}.parquet")


@pytest.mark.parametrize("model", ["apart", "same-place"])
def test_constant_debt_does_not_compound(study, model):
    assert debt(study, model, "chained") == debt(study, model, "carried") == [1, 2, 3, 4]


def test_debt_that_grows_beside_its_own_code_compounds(study):
    assert debt(study, "growing", "carried") == [1, 2, 3, 4]
    assert debt(study, "growing", "chained") == [1, 3, 7, 15]


def test_a_step_that_starts_from_the_base_reuses_the_independent_attempt(study):
    steps = chained(study, "apart", "patches")
    alone = pd.read_parquet(study.folder / f"{P}/patches/apart.parquet")
    bases = pd.read_parquet(study.folder / f"{P}/tasks.parquet")["base_tree"]
    assert list(steps["key"] == alone["key"]) == [True, False, False, False]
    assert list(steps["parent"] == bases) == [True, False, False, False]
    assert len(study.requests) == len(SCRIPTS) * (4 + 3) * 2


def test_the_tables_account_for_each_step(study):
    assert list(chained(study, "apart", "patches")["meets_own_code"]) == [False] * 4
    assert list(chained(study, "growing", "patches")["meets_own_code"]) == [False, *[True] * 3]
    assert list(chained(study, "growing", "patches")["added_lines"]) == [1, 2, 4, 8]
    assert set(chained(study, "growing", "tasks")["outcome"]) == {"placed"}
    last = chained(study, "growing", "releases").iloc[-1]
    assert (last["trajectory"], last["merges"], last["collisions"]) == ("chained", 3, 0)


def test_the_agent_sees_its_own_code_and_nothing_after_its_base(study):
    seen = [(task_of(r), r["messages"][-1]["content"]) for r in study.requests if turn(r)]
    for task, text in seen:
        assert re.findall(r"people_(\d)", text) == [str(task)]
        assert all(int(fix) < task for fix in re.findall(r"fix_(\d)", text))
        assert ".git" not in text.replace(
            "not a git repository (or any of the parent directories): .git", ""
        )
    own = [text for _, text in seen if "own_" in text]
    assert len(own) == len(SCRIPTS) * 3
    # Its patches stand in place of the human's earlier fixes, whose other files are there.
    assert all("return fix_" not in text and "fix_" in text for text in own)


def test_a_steps_files_are_made_on_request(study):
    assert (study.folder / STEP / "patch.diff").read_text().count("+void own_3") == 4
    summary = json.loads((study.folder / STEP / "attempt.json").read_text())
    tasks = pd.read_parquet(study.folder / f"{P}/tasks.parquet").set_index("issue")
    assert summary["chained_from"] == tasks["base_tree"]["t-3"] != summary["terms"]["base_tree"]


@pytest.mark.parametrize(
    ("model", "slope", "last"), [("apart", 0, 0), ("same-place", 0, 0), ("growing", 2.6, 11)]
)
def test_the_tables_find_compounding_only_where_debt_grows(study, model, slope, last):
    """`growing` leaves 0, 1, 3, 7 and 15 TODOs when chained, and 0 to 4 when carried."""
    own = {"model": model, "metric": "admitted_debt"}
    rows = table(study.folder, "compounding_tests", contrast="chained - carried", **own)
    for variant in ("file_wins", "paired"):
        found = rows[rows["variant"] == variant].set_index("summary")["difference"].to_dict()
        assert found == pytest.approx({"slope": slope, "peak": last, "last": last})
    pairs = table(study.folder, "chained_pairs", model=model, measure="requests")
    meeting = 0 if model == "apart" else 3
    assert pairs[["steps", "reused", "n"]].values.tolist() == [[4, 1, 3], [4, 1, meeting]]
    own |= {"contrast": "chained - carried", "variant": "file_wins"}
    about = table(study.folder, "compounding_slopes", **own)[["meets_own_code", "collided"]]
    assert about.values.tolist() == [[meeting, model != "apart"]]
