"""Results of tests that were run elsewhere."""

import json

import pytest

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.patches.tested import read_test_results
from agentdebt.study.load import load_study

ISSUES = {"shop": ["Acme__shop-1", "Acme__shop-2", "Acme__shop-3", "7"], "till": ["7"]}
ONE, TWO, THREE = "acme__shop-1", "acme__shop-2", "acme__shop-3"


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "results"
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=4))
        rows = read_test_results(file, ISSUES)
        return {(row["project"], row["issue"]) for row in rows if row["passed"]}

    return read


@pytest.mark.parametrize(
    "content",
    [
        {
            "resolved_instances": 1,
            "submitted_ids": [ONE, TWO, THREE],
            "resolved_ids": [ONE],
            "unresolved_ids": [TWO],
            "error_ids": [THREE],
            "schema_version": 2,
        },
        {"resolved_ids": ["acme/shop:pr-1"], "unresolved_ids": ["acme/shop:pr-2"]},
        {"no_generation": [TWO], "no_logs": [], "resolved": [ONE]},
        {ONE: {"patch_exists": True, "resolved": True}, TWO: {"resolved": False}},
        "".join(json.dumps({i: {"resolved": i == ONE}}, indent=4) for i in (ONE, TWO, ONE)),
        [{"instance_id": ONE, "resolved": 1}, {"instance_id": TWO, "resolved": 0}],
        f"Run 3\n\nInstance ID;Resolved\n{ONE.upper()};TRUE\n{TWO};no\n{THREE};\n",
    ],
)
def test_every_shape_gives_the_same_passing_issues(read, warnings, content):
    assert read(content) == {("shop", "Acme__shop-1")}
    assert warnings() == []


def test_a_project_tells_namesakes_apart(read):
    assert read("instance_id,project,resolved\n7,shop,false\n#7,Till,true\n") == {("till", "7")}


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ({"resolved_ids": [ONE], "unresolved_ids": [ONE.upper()]}, "both resolved and unresolved"),
        (f"instance_id,project,resolved\n{ONE},,1\n{ONE},shop,0\n", "line 3: .* and at line 2"),
        ({"resolved": ["7"]}, "shop and till each have an issue 7"),
        ({"resolved": ["other-1"]}, "none of its ids, such as other-1"),
        ({"instance_id": ONE, "model_patch": ""}, "there is no `resolved`"),
        ({"acme/shop": {"resolved": 1, "total": 3}}, "none of its ids"),
        ({"resolved": [{"id": ONE}]}, "other than ids"),
        (f"instance_id,resolved\n{ONE},partly\n", "line 2: `resolved` is `partly`"),
        ("instance_id,resolved\n", "has no results"),
        ({}, "has no results"),
    ],
)
def test_a_doubtful_file_is_refused(read, content, problem):
    with pytest.raises(UserError, match=problem):
        read(content)


def test_unknown_ids_and_no_passing_patch_are_told(read, warnings):
    assert read({"resolved_ids": ["other-1"], "unresolved_ids": [ONE]}) == set()
    none, unknown = warnings()
    assert "no patch of the study passes" in none
    assert "not used: 1, such as other-1" in unknown


def test_naming_the_results_leaves_the_attempts_settings_alone(tmp_path):
    file = tmp_path / "study.yaml"

    def study(more):
        file.write_text(
            "projects: {p: {repository: ., issues: {github: a/b}}}\nrepetitions: 2\n"
            f"models: {{m: {{agent: opencode, model: m, endpoint: 'http://localhost'{more}}}}}"
        )
        return load_study(file)

    with pytest.raises(UserError, match=r"models\.m\.test_results.*does not exist"):
        study(", test_results: m.json")
    (tmp_path / "m.json").touch()
    before, after = study(""), study(", test_results: m.json")
    assert (before.tested, after.tested) == ([], ["m"])
    assert Setup.of(before).model_dump_json() == Setup.of(after).model_dump_json()
