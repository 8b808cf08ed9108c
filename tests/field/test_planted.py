"""The demo's generated histories, against what the generator planted."""

from collections import defaultdict

import pandas as pd
import pytest
import yaml
from forge import measure, pick, ruled

from agentdebt.demo.domains import BULKY, CAREFUL, HASTY, LANDINGS
from agentdebt.demo.pull_requests import generate_pull_requests
from agentdebt.field.cohorts import draw_baseline, match
from agentdebt.field.comparisons import compare_cohorts
from agentdebt.field.tables import MEASURED_PART


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("planted")


@pytest.fixture(scope="module")
def planted(folder):
    return {(own.repository, own.number): own for own in generate_pull_requests(folder, seed=1)}


@pytest.fixture(scope="module")
def settings(root, folder, planted):
    settings = yaml.safe_load((root / "config/config.yaml").read_text())["field"]
    return settings | {"repositories": {n: str(folder / f"{n}.git") for n in LANDINGS}}


@pytest.fixture(scope="module")
def rows(settings):
    return measure(**settings)


@pytest.fixture(scope="module")
def tests(rows, folder):
    MEASURED_PART.write(rows.pull_requests, folder / "part.parquet")
    pulls = MEASURED_PART.frame(folder / "part.parquet")
    pulls["baseline"] = draw_baseline(pulls, "unlabelled", 40, seed=1)
    pulls["match_id"] = match(pulls, "unlabelled")
    found = pd.DataFrame(compare_cohorts(pulls, "unlabelled", 0.05, seed=1))
    return found.set_index(["cohort", "measure", "variant"]).sort_index()


def test_every_pull_request_has_its_planted_cohort_churn_and_reverts(rows, planted):
    assert len(rows.pull_requests) == len(planted) == 720
    later = "churn", "revert_word", "revert_marked", "revert_named"
    for row in rows.pull_requests:
        own = planted[pick(row, "repository", "number")]
        expected = own.cohort, LANDINGS[own.repository], own.path, own.lines + bool(own.test)
        assert pick(row, "cohort", "landing", "main_file", "additions") == expected
        if own.censored:
            assert pick(row, "merge_status", *later) == ("censored", None, None, None, None)
        else:
            assert pick(row, *later) == pick(vars(own), *later)
            assert row["surviving_lines"] == row["additions"] - own.lost_lines
    kinds = {(own.censored, *pick(vars(own), *later[1:])) for own in planted.values()}
    assert len(kinds) > 4  # Each kind of revert is planted, and so is censoring.


def test_every_planted_smell_is_found_on_its_line_and_no_other(rows, planted):
    found = defaultdict(list)
    for row in rows.smells:
        found[pick(row, "repository", "number")].append(pick(row, "line", "kind"))
    expected = {key: own.smells for key, own in planted.items() if own.smells}
    assert {key: sorted(own) for key, own in found.items()} == expected
    assert len({row["kind"] for row in rows.smells}) == 8


def test_adjusting_for_size_removes_the_confounded_effect(tests):
    smells = tests.loc[BULKY, "any_smell"]
    assert (smells.loc[["published", "within_repository"], "effect_low"] > 2).all()
    for variant in ("size_adjusted", "repository_and_size"):
        assert smells.loc[variant, "effect_low"] < 1 < smells.loc[variant, "effect_high"] < 2.5


@pytest.mark.parametrize("name", ["any_smell", "revert_named", "churn", "survival"])
def test_a_real_effect_stays_in_every_variant_and_none_is_found_without_one(tests, name):
    assert list(tests.loc[HASTY, name]["p_bh"] < 0.05) == [True] * 6
    assert list(tests.loc[CAREFUL, name]["p_bh"] > 0.05) == [True] * 6


def test_every_test_has_a_p_value_or_a_reason(tests):
    assert (tests["p"].isna() == tests["not_testable"].notna()).all()


def test_every_planted_test_and_link_is_found(settings, planted):
    rows = ruled(**settings | {"repositories": dict(list(settings["repositories"].items())[::2])})
    assert len(rows) == 4 * 360
    for row in rows:
        own = planted[pick(row, "repository", "number")]
        assert pick(row, "linked_issue", "ships_test") == (own.links_issue, bool(own.test))
        if row["pair"] == "module":
            assert row["state"] == ("matched" if own.test else "build_only")
