"""The three trajectories of a project whose tables are made by hand."""

from math import nan

import pytest
from compounding_tables import CHANGES, OBSERVED, history, traced
from numpy.testing import assert_allclose, assert_array_equal

from agentdebt.replay.compounding.differences import Name
from agentdebt.replay.squad.releases import NO_SCOPES

CARRIED = history([None, None, 4, 4, 5, None])
SQUAD = {"why": NO_SCOPES} | dict.fromkeys(OBSERVED, (nan,) * 6)


@pytest.fixture
def rows(root, tmp_path):
    def of(name, *histories, **more):
        differences, courses = traced(root, tmp_path, *histories, **more)
        return differences.rows(Name(*name), courses[Name(*name)]).set_index("metric")

    return of


def test_added_up_is_the_running_sum_of_the_differences_and_needs_no_history(rows):
    found = rows(("m", "added_up"))
    assert_array_equal(found.loc["cyclomatic", "difference"], [0, 0, 4, 6, 7, 7])
    assert_allclose(found.loc["cyclomatic", "coverage"], [nan, nan, 1, 2 / 3, 3 / 4, 3 / 4])
    means = [0, 0, 34 / 5 - 6, 46 / 6 - 8, 57 / 11 - 5, 67 / 11 - 6]
    assert_allclose(found.loc["mean_cyclomatic", "difference"], means)
    assert found.loc["cyclomatic", "missing"].isna().all()
    assert found.loc["max_nesting", "difference"].isna().all()
    assert {*found.loc["max_nesting", "missing"]} == {"a maximum cannot be injected"}


def test_a_carried_release_differs_as_measured_and_the_humans_own_tree_by_nothing(rows):
    found = rows(("m", "carried"), CARRIED)
    own = found.loc["cyclomatic"]
    assert_array_equal(own["difference"], [0, 0, 4, 4, 5, 0])
    assert_allclose(own["coverage"], [nan, nan, 1, 1 / 3, 1 / 2, 1 / 2])
    assert_array_equal(own["conflicts"], [0, 0, 0, 0, 0, 1])
    assert_array_equal(own["survival"], [nan, nan, 1 / 4, 1 / 4, 2 / 8, 2 / 8])
    assert_array_equal(found.loc["max_nesting", "difference"], [0, 0, 1, 1, 1, 0])
    assert [*found.loc["methods", "missing"].fillna("")] == ["", "", *["unparsable"] * 3, ""]
    assert (found["difference"].isna() == found["missing"].notna()).all()


def test_what_was_not_measured_is_never_zero(rows):
    scanned = rows(("m", "carried"), CARRIED, per_file=[])
    assert scanned["difference"].isna().all()
    assert scanned["missing"].str.contains("one file at a time").all()
    lacking = rows(("m", "carried"), CARRIED, cyclomatic=[nan, 20, 30, 40, 50, 60])
    assert lacking.loc["cyclomatic", "missing"].iloc[0] == "the human's release has no value"
    unfinished = history([None, None, 4, *["not this far"] * 3], trajectory="chained")
    chained = rows(("m", "chained"), unfinished).loc["cyclomatic"]
    assert_array_equal(chained["difference"], [0, 0, 4, nan, nan, nan])
    assert {*chained["missing"].dropna()} == {"not this far"}


def with_rows(made, positions, **values):
    """A history with further metrics, each given as its values before and after."""
    releases, measured = made
    kept = [row for row in measured if row["metric"] not in values]
    return releases, kept + [
        releases[at] | {"metric": metric, "before": before, "after": after}
        for at in positions
        for metric, (before, after) in values.items()
    ]


@pytest.mark.parametrize("releases", [{}, SQUAD])
def test_equal_trees_differ_by_nothing_unless_the_metric_is_undefined(rows, releases):
    made = with_rows(history([None, None, 9, 8, 7, None]), [2, 3, 4], max_nesting=(nan, nan))
    found = rows(("m", "carried"), made, **releases | {"max_nesting": [nan] * 6})
    assert_array_equal(found.loc["cyclomatic", "difference"], [0, 0, 9, 8, 7, 0])
    assert {*found.loc["max_nesting", "missing"]} == {"the human's release has no value"}


def test_a_means_rounding_is_that_of_its_count_with_squads_releases_too(root, tmp_path):
    values = {"erosion": (0.5, 0.500001), "erosion_count": (1000, 1000)}
    made = with_rows(CARRIED, [2, 3, 4], **values)
    measured = {name: [before] * 6 for name, (before, _) in values.items()}
    found = [
        traced(root, tmp_path, made, erosion_sum=[500] * 6, **releases)
        for releases in (measured, SQUAD | dict.fromkeys(values, (nan,) * 6))
    ]
    for differences, courses in found:
        own = differences.rows(Name("m", "carried"), courses[Name("m", "carried")])
        assert_allclose(own.query("metric == 'erosion'")["difference"], [0, 0, *[1e-6] * 3, 0])
    with_rows_of_their_own = [own.name != "mean_cyclomatic" for own in found[0][0].metrics]
    assert_array_equal(*(differences.noise[with_rows_of_their_own] for differences, _ in found))


# Task 3 has no independent patch, and the chained one of task 4 has no value.
STEPS = [("1", "m", 5, 0), ("2", "m", 9, 2), ("3", "m", 50, 0), ("4", "m", nan, 0)]
CHAINED = history([None, None, 4, 4, 5, 5], trajectory="chained")


def test_paired_adds_up_the_chained_changes_minus_the_independent_ones(rows):
    made = with_rows(CHAINED, [], methods=None)
    found = rows(("m", "chained", "paired"), made, steps=STEPS)
    assert_array_equal(found.loc["cyclomatic", "difference"], [0, 0, 0, 6, 6, 6])
    assert_allclose(found.loc["cyclomatic", "coverage"], [nan, nan, 1, 2 / 3, 1 / 2, 1 / 2])
    means = [0, 0, 0, 46 / 6 - 8, 56 / 11 - 5, 66 / 11 - 6]
    assert_allclose(found.loc["mean_cyclomatic", "difference"], means)
    assert {*found.loc["max_nesting", "missing"]} == {"a maximum cannot be injected"}
    assert (found["difference"].isna() == found["missing"].notna()).all()


def test_paired_needs_no_table_of_releases_but_needs_a_pair(rows):
    made = with_rows(CHAINED, [2, 3, 4, 5], methods=(5, 5), mean_cyclomatic=(1, 1))
    found = rows(("m", "chained", "paired"), made, steps=STEPS, **SQUAD)
    assert_array_equal(found.loc["cyclomatic", "difference"], [0, 0, 0, 6, 6, 6])
    means = [0, 0, 0, 46 / 6 - 8, 56 / 6 - 10, 66 / 6 - 12]
    assert_allclose(found.loc["mean_cyclomatic", "difference"], means)
    alone = rows(("m", "chained", "paired"), CHAINED, steps=STEPS[2:]).loc["cyclomatic"]
    assert {*alone["missing"]} == {"no released task has two usable patches"}


def test_rounding_noise_is_no_difference(rows):
    found = rows(("m", "carried"), history([None, None, 1e-6, 1e-3, None, None]))
    assert_allclose(found.loc["cyclomatic", "difference"], [0, 0, 0, 1e-3, 0, 0])


def test_the_variants_add_up_only_the_placed_or_the_passing_patches(rows):
    placed = rows(("m", "added_up", "placed"), CARRIED)
    assert_array_equal(placed.loc["cyclomatic", "difference"], [0, 0, 4, 4, 5, 5])
    assert_allclose(placed.loc["mean_cyclomatic", "difference"], [0, 0, 0.8, 0.8, 0.5, 0.5])
    passing = rows(("m", "added_up", "passing"), passing="23")
    assert_array_equal(passing.loc["cyclomatic", "difference"], [0, 0, 0, 2, 2, 2])


def test_a_placed_patch_without_a_value_leaves_its_releases_without_one(rows):
    changes = [*CHANGES[:-1], ("4", "m", nan, 0)]
    found = rows(("m", "added_up", "placed"), CARRIED, changes=changes).loc["cyclomatic"]
    assert_array_equal(found["difference"], [0, 0, 4, 4, nan, nan])
    assert "placed patch" in found["missing"].iloc[-1]
