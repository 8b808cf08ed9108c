"""Benchmarks' instances, predictions and results, as they are published."""

import json
import os

import pandas as pd
import pytest
from benchmark_rows import LEAK, POINTER, diff, gitbug, multi_swe_bench, swe_bench, write_files
from studies import write_lines

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.issues.files.benchmarks import NO_ISSUE
from agentdebt.replay.issues.files.config import Columns, IssueFileKeys
from agentdebt.replay.patches.recorded import by_issue, read_predictions
from agentdebt.replay.patches.tested import read_test_results

ONE, TWO = "acme__shop-1", "acme__shop-2"
PULL = {"org": "acme", "repo": "shop", "number": 1}


def saved(folder, rows, suffix):
    file, frame = folder / f"rows.{suffix}", pd.DataFrame(rows)
    if suffix == "jsonl":
        return write_lines(file, rows)
    getattr(frame, f"to_{suffix}")(file, index=False)
    return file


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv"])
@pytest.mark.parametrize("repo", ["Acme/Shop", "shop"])
def test_multi_swe_bench_gives_the_issues_and_not_the_pull_request(tmp_path, suffix, repo):
    rows = [multi_swe_bench(9, 3), multi_swe_bench(10, 4, 5), multi_swe_bench(11, 11)]
    one, two, none = issues = list(read_issues(saved(tmp_path, rows, suffix), repo))
    assert LEAK not in str(issues)
    assert (one["issue"], one["title"], one["description"]) == ("acme__shop-9", "Title 3", "Body 3")
    assert (one["base_commit"], one["patch"]) == ("a" * 40, diff("A.java"))
    assert (one["fail_to_pass"], one["problem"]) == (["a.ATest"], None)
    assert two["description"] == "Body 4\n\nTitle 5\nBody 5"
    assert none["problem"] == NO_ISSUE


def test_neither_added_columns_nor_named_ones_bring_the_pull_request_back(tmp_path):
    row = multi_swe_bench(9) | {"base_commit": "b" * 40, "patch": "mine"}
    row["resolved_issues"] = {"number": [3], "title": ["Title 3"], "body": [None]}
    named = IssueFileKeys(columns=Columns(title="title", description="body"))
    (issue,) = read_issues(saved(tmp_path, [row], "jsonl"), None, named)
    found = [issue[name] for name in ("title", "description", "base_commit", "patch")]
    assert found == ["Title 3", None, "b" * 40, "mine"]


def test_a_row_without_its_issues_does_not_fall_back_on_the_pull_request(tmp_path):
    rows = [multi_swe_bench(9), multi_swe_bench(10) | {"problem_statement": "It fails\nAlways."}]
    del rows[0]["resolved_issues"]
    lacking, stated = issues = list(read_issues(saved(tmp_path, rows, "jsonl")))
    assert LEAK not in str(issues)
    assert lacking["problem"] == NO_ISSUE
    assert (stated["title"], stated["description"]) == ("It fails", "Always.")


def test_a_converted_rows_statement_goes_before_its_title_and_body(tmp_path):
    row = multi_swe_bench(9) | {"base_commit": "b" * 40, "problem_statement": "It fails\nAlways."}
    del row["resolved_issues"]
    (issue,) = read_issues(saved(tmp_path, [row], "jsonl"))
    assert (issue["title"], issue["description"]) == ("It fails", "Always.")


def test_gitbug_gives_only_true_issues(tmp_path):
    rows = [gitbug("1" * 40, -8, 7, 7), gitbug("2" * 40, -8), gitbug("3" * 40)]
    one, *others = issues = list(read_issues(saved(tmp_path, rows, "jsonl"), "acme/till"))
    assert LEAK not in str(issues)
    assert (one["issue"], one["description"]) == ("acme-till-111111111111", "Body 7")
    assert (one["base_commit"], one["fix_parent"], one["fix_commit"]) == (
        "a" * 40,
        "a" * 40,
        "1" * 40,
    )
    assert one["fail_to_pass"] == ["a.ATest#new"]
    assert [own["problem"] for own in others] == [NO_ISSUE] * 2


@pytest.mark.parametrize("below", ["", "data/"])
def test_a_folder_of_instances_is_read_whole(tmp_path, below):
    rows = {f"{below}{n}.json": json.dumps(swe_bench("acme/shop", n, "a.py")) for n in (1, 2)}
    others = {"README.md": "Text", ".cache/x.json": "{", "._1.json": "{"}
    others |= {} if below else {"predictions/m.jsonl": "{"}
    issues = list(read_issues(write_files(tmp_path, rows | others)))
    assert [issue["issue"] for issue in issues] == [ONE, TWO]
    assert LEAK not in str(issues)


@pytest.mark.parametrize(
    "row",
    [
        PULL | {"fix_patch": "p"},
        {"instance_id": "acme/shop:pr-1", "model_patch": "p"},
        {"instance_id": "acme__shop_1", "model_patch": {"instance_id": "x", "model_patch": "p"}},
        {"instance_id": ONE, "model_patch": {"git_patch": "p"}},
        {"instance_id": ONE, "test_result": {"git_patch": "p"}},
    ],
)
def test_each_shape_of_a_prediction(tmp_path, row):
    found = by_issue(read_predictions(saved(tmp_path, [row], "jsonl")), "shop")[ONE]
    assert (found["patch"], found["problem"]) == ("p", None)


def test_an_object_without_a_patch_is_no_empty_patch(tmp_path, warnings):
    rows = [{"instance_id": ONE, "model_patch": {"error": "x"}}]
    rows.append({"instance_id": TWO, "model_patch": {"model_patch": None}})
    lacking, null = read_predictions(saved(tmp_path, rows, "jsonl"))
    assert (null["patch"], null["problem"]) == ("", None)
    assert lacking["problem"] in warnings()[0]


PATCH = "-a\r\n+b\r\n"
ROW = json.dumps({"instance_id": ONE, "model_patch": PATCH})


@pytest.mark.parametrize(
    "files",
    [
        {f"logs/{ONE}/patch.diff": PATCH, f"logs/{ONE}/test.patch": "x"},
        {f"patches/{ONE}.patch": f"\ufeff{PATCH}"},
        {f"{ONE}.DIFF": PATCH},
        {f"{ONE}/{ONE}.pred": ROW, f"{ONE}/{ONE}.patch": "x"},
        {"all_preds.jsonl": ROW, f"logs/{ONE}/patch.diff": "x"},
        # The harness keeps the human's fix under the same name.
        {"acme/shop/evals/pr-1/fix.patch": PATCH, "acme/shop/images/pr-2/fix.patch": LEAK},
    ],
)
def test_each_layout_of_a_submission(tmp_path, files):
    rows = read_predictions(write_files(tmp_path, files))
    assert [(row["issue"], row["patch"], row["problem"]) for row in rows] == [(ONE, PATCH, None)]


@pytest.mark.parametrize(
    "files",
    [
        {f"logs/{own}/report.json": {own: {"resolved": own == ONE}} for own in (ONE, TWO)},
        {
            "results/results.json": {"resolved": [ONE]},
            f"l/{TWO}/report.json": {TWO: {"resolved": 0}},
        },
        {
            f"logs/{own}_result.json": {"instance_id": own, "resolved": own == ONE}
            for own in (ONE, TWO)
        }
        | {f"logs/{ONE}_metrics.json": {"instance_id": ONE}},
        # The leaderboard's reports may name their instance only by their folder.
        {
            f"logs/{own}/report.json": {"resolved": own == ONE, "tests_status": {}}
            for own in (ONE, TWO)
        },
        {
            "output/final_report.json": {"resolved_ids": ["acme/shop:pr-1"]},
            "acme/shop/evals/pr-2/report.json": PULL | {"number": 2, "valid": False},
            "acme/shop/instances/pr-1/report.json": PULL | {"valid": False},
        },
        # A valid patch may still lack one of the instance's tests.
        {
            f"logs/acme/shop/evals/pr-{n}/report.json": PULL | {"number": n, "valid": True}
            for n in (1, 2)
        }
        | {"results/results.json": {"resolved_ids": [ONE], "unresolved_ids": [TWO]}},
        {
            "final_report.json": {
                "resolved_ids": ["acme__shop_1", "not__ours-1"],
                "unresolved_ids": [TWO],
            }
        },
    ],
)
def test_each_layout_of_results(tmp_path, files, warnings):
    write_files(tmp_path / "m", {name: json.dumps(own, indent=1) for name, own in files.items()})
    rows = read_test_results(tmp_path / "m", {"shop": [ONE, TWO]})
    assert {row["issue"]: row["passed"] for row in rows} == {ONE: True, TWO: False}
    assert not warnings()


@pytest.mark.parametrize(
    ("files", "read", "problem"),
    [
        ({"a.parquet": POINTER}, lambda place: list(read_issues(place)), "a.parquet is a Git LFS"),
        ({"all_preds.jsonl": POINTER}, read_predictions, "Git LFS pointer.*git lfs pull"),
        ({f"{ONE}/patch.diff": POINTER}, read_predictions, "patch.diff is a Git LFS"),
        ({"results.json": POINTER}, lambda place: read_test_results(place, {}), "is a Git LFS"),
        ({"notes.txt": ""}, read_predictions, "holds no predictions"),
        ({"notes.txt": ""}, lambda place: read_test_results(place, {}), "folder has no results"),
        (
            {"acme/shop/evals/pr-1/report.json": json.dumps(PULL | {"valid": True})},
            lambda place: read_test_results(place, {"shop": [ONE]}),
            "`valid` does not say.*final_report.json",
        ),
    ],
)
def test_what_holds_no_data_is_named(tmp_path, files, read, problem):
    with pytest.raises(UserError, match=problem):
        read(write_files(tmp_path, files))


def test_numbers_that_pandas_wrote_as_floats_do_not_let_the_pull_request_in(tmp_path):
    (issue,) = read_issues(saved(tmp_path, [multi_swe_bench(11.0, 11)], "jsonl"))
    assert (issue["issue"], issue["problem"]) == ("acme__shop-11", NO_ISSUE)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"number": "#REF!"}, "`number` is `#REF!`, and no whole number"),
        ({"number": "1,300"}, "save the column as text"),
        ({"repo": None}, "give it `instance_id`, or `org`, `repo` and `number`"),
    ],
)
def test_a_prediction_that_names_no_pull_request_is_refused(tmp_path, change, problem):
    with pytest.raises(UserError, match=f"line 2: .*{problem}"):
        read_predictions(saved(tmp_path, [PULL | {"fix_patch": "diff"} | change], "csv"))


def test_a_closed_folder_does_not_pass_for_a_missing_prediction(tmp_path, monkeypatch):
    write_files(tmp_path, {f"{issue}/patch.diff": "diff" for issue in (ONE, TWO)})
    listing = os.scandir

    def closed(folder):  # Permissions would not stop root, who may run these tests.
        if os.fspath(folder).endswith(TWO):
            raise PermissionError(13, "Permission denied", folder)
        return listing(folder)

    with monkeypatch.context() as patched:
        patched.setattr(os, "scandir", closed)
        with pytest.raises(UserError, match=f"{TWO}: Permission denied; make it a readable folder"):
            read_predictions(tmp_path)
