"""The tables of compounding, made by the workflow from a synthetic project."""

import json

import pandas as pd
import pytest
from repositories import Repository
from scripted_studies import MAIN
from studies import run, table, write_lines

STUDY = {
    "projects": {"p": {"repository": "clone", "issues": {"file": "issues.jsonl"}}},
    "models": {name: {"agent": "recorded", "predictions": "m.jsonl"} for name in ("m", "m~2")},
    "analyzers": ["syntax"],
    "verify": False,
}


def source(name, value, branches=0):
    checks = "".join(f"    if (x == {n}) return {n};\n" for n in range(branches))
    return {
        f"{MAIN}/{name}.java": f"class {name} {{\n int f(int x) {{\n{checks} return {value};\n}}}}"
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The model adds two branches to A, and then three to B. People then rewrite A."""
    folder = tmp_path_factory.mktemp("compounding")
    clone, issues, predictions = Repository(folder / "clone"), [], []
    clone.commit(source("A", 0) | source("B", 0) | {"SYNTHETIC-PROJECT.txt": "Generated."})
    clone.git("tag", "1.0")
    for number, name in enumerate("AB", 1):
        base = clone.git("rev-parse", "HEAD").strip()
        patch = clone.git("diff", base, clone.variant(source(name, 7, branches=number + 1)))
        clone.commit(source(name, 1))
        clone.git("tag", f"1.{number}")
        fix = {"base_commit": base, "fix_commit": clone.git("rev-parse", "HEAD").strip()}
        issues.append({"instance_id": f"t-{number}", "title": "Mend f", "body": "Wrong."} | fix)
        predictions.append({"instance_id": f"t-{number}", "model_patch": patch})
    clone.commit(source("A", 2))
    clone.git("tag", "1.3")
    write_lines(folder / "issues.jsonl", issues)
    write_lines(folder / "m.jsonl", predictions)
    (folder / "study.yaml").write_text(json.dumps(STUDY))
    targets = (
        f"results/tables/{name}.csv" for name in ("compounding_tests", "histories", "slopes")
    )
    run(folder, "study.yaml", *targets, "--cores", "1")
    return folder


@pytest.mark.parametrize("model", STUDY["models"])
def test_people_overwrite_what_adding_up_keeps(folder, model):
    rows = table(folder, "compounding", model=model, metric="cyclomatic")
    found = rows.groupby("trajectory")["difference"].agg(list).to_dict()
    assert found == {"added_up": [0, 2, 5, 5], "carried": [0, 2, 5, 3]}
    assert [*rows["release"]] == [1.0, 1.1, 1.2, 1.3] * 2
    last = table(folder, "histories", model=model, variant="file_wins", position=3).iloc[0]
    # Its own lines are the branches, and a `return` in each file.
    assert [*last[["placed", "coverage", "conflicts", "lines", "lines_left"]]] == [2, 1, 1, 7, 4]
    assert [*rows.iloc[-1][["conflicts", "survival"]]] == [1, pytest.approx(4 / 7)]
    assert {*table(folder, "history_tasks", model=model)["outcome"]} == {"placed"}


def test_added_up_is_the_registered_trajectory_minus_the_humans(folder):
    key = ["analyzer", "metric", "position"]
    own, human = (
        table(folder, "trajectories", model=name, scope="production").set_index(key)["value"]
        for name in ("m", "human")
    )
    found = table(folder, "compounding", model="m", trajectory="added_up").set_index(key)
    pd.testing.assert_series_equal(found["difference"], own - human, check_names=False)
    assert (found["difference"].isna() == found["missing"].notna()).all()


def test_one_project_has_summaries_and_no_verdict_and_a_repetition_no_test(folder):
    rows = table(folder, "compounding_tests", metric="cyclomatic", variant="file_wins")
    assert {*rows["model"]} == {"m"}
    found = rows.set_index(["contrast", "summary"])
    assert found.loc["carried - human", "difference"].to_dict() == pytest.approx(
        {"slope": 2.5, "peak": 5, "last": 3}
    )
    assert found.loc[("carried - added_up", "last"), "difference"] == -2
    assert found.loc[("carried - human", "slope"), "undecided"] == "too_few"
    assert rows["not_testable"].str.startswith("too few projects: 1,").all()


def test_without_carrying_there_is_still_the_sum(folder):
    before = table(folder, "compounding", trajectory="added_up")
    (folder / "study.yaml").write_text(json.dumps(STUDY | {"carry": False}))
    run(folder, "study.yaml", "results/tables/compounding.csv", "--cores", "1")
    pd.testing.assert_frame_equal(table(folder, "compounding"), before.reset_index(drop=True))
