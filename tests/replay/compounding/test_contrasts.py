"""From a project's trajectories to their summaries, and from all projects' to the answers."""

from itertools import chain
from math import nan

import numpy as np
import pandas as pd
import pytest
from analysing import THRESHOLDS
from compounding_tables import history, traced
from numpy.testing import assert_allclose
from scipy import stats
from simulation import Chains, rejection_rates

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.replay.compounding.contrasts import contrast_rows, summarise
from agentdebt.replay.compounding.inference import compounding_tests
from agentdebt.replay.squad.releases import NO_SCOPES
from agentdebt.replay.tables.compounding import COMPOUNDING_SLOPES

SUMMARIES = ["slope", "peak", "last"]
RISING = np.array([1.0, 2, 3, 4, 5, 6, 7, 9])
SUM = {"contrast": "added_up - human"}


@pytest.mark.parametrize(
    ("difference", "expected"),
    [
        ([0, 0, 0, 2, 4, 6, 0, 0], (2, 6, 0)),  # A slope of all releases would be 0.33.
        ([0, 0, 0, nan, -4, -6, 1, nan], (-2, -6, nan)),
        ([0, 0, 0, 1e-9, 1e-9, 1e-9, 0, 0], (0, 0, 0)),
        ([0, 0, 0.1, 0.1, 0.1, 0.1, -0.1, 0], (0, 0, 0)),
        ([0, 0, 0, nan, nan, nan, nan, nan], (nan, 0, nan)),
    ],
)
def test_a_slope_is_of_the_releases_around_the_tasks(difference, expected):
    found = summarise(np.array([difference], float), np.full((1, 8), 1e-6), range(2, 6))
    assert_allclose(np.ravel(found), expected)


def test_overwriting_and_compounding_are_differences_of_trajectories(root, tmp_path):
    histories = (
        history([None, None, 4, 4, 5, 1]),
        history([None, None, 4, 4, 5, 5], variant="hunk_wins"),
        history([None, None, 4, 4, 1, 1], variant="fix_wins"),
        history([None, None, 4, 7, 14, 3], trajectory="chained"),
    )
    rows = contrast_rows(*traced(root, tmp_path, *histories))
    found = rows[rows["metric"] == "cyclomatic"].set_index(["contrast", "variant"])
    # Added up, the differences are 0, 0, 4, 6, 7, 7; and those of the placed 0, 0, 4, 4, 5, 5.
    expected = {
        ("added_up - human", "file_wins"): [0, 4, 6, 7, 7],
        ("added_up - human", "placed"): [0, 4, 4, 5, 5],
        ("carried - human", "file_wins"): [0, 4, 4, 5, 1],
        ("carried - human", "hunk_wins"): [0, 4, 4, 5, 5],
        ("carried - human", "fix_wins"): [0, 4, 4, 1, 1],
        ("carried - added_up", "fix_wins"): [0, 0, -2, -6, -6],
        ("chained - carried", "paired"): [0, 0, 0, 0, 0],
        ("chained - human", "file_wins"): [0, 4, 7, 14, 3],
        ("carried - added_up", "file_wins"): [0, 0, -2, -2, -6],
        ("carried - added_up", "hunk_wins"): [0, 0, -2, -2, -2],
        ("carried - added_up", "placed"): [0, 0, 0, 0, -4],
        ("chained - carried", "file_wins"): [0, 0, 3, 9, 2],
    }
    assert sorted(found.index) == sorted(expected)
    for key, own in expected.items():
        slope = stats.linregress(range(4), own[:4]).slope
        assert [*found.loc[key, SUMMARIES]] == pytest.approx([slope, max(own, key=abs), own[-1]])
    assert (rows[SUMMARIES].isna().any(axis=1) == rows["missing"].notna()).all()


def test_a_history_without_a_patch_is_not_as_clean_as_the_humans(root, tmp_path):
    rows = contrast_rows(*traced(root, tmp_path, history([None] * 6, placed=[""] * 6)))
    own = rows[rows["contrast"] == "carried - human"]
    assert own[SUMMARIES].isna().all(axis=None)
    assert {*own["missing"]} == {"no patch stands in place of a fix"}


def test_a_slope_keeps_its_sign_with_squads_releases(root, tmp_path):
    made, squad = history([None, None, 9, 8, 7, 7]), {"cyclomatic": [nan] * 6, "why": NO_SCOPES}
    rows = contrast_rows(*traced(root, tmp_path, made, **squad)).set_index(["metric", "contrast"])
    assert rows["slope"].to_dict()["cyclomatic", "carried - human"] == pytest.approx(2)


@pytest.fixture
def answered(root, tmp_path):
    """The answers on compounding, of eight projects with the same histories."""

    def of(carried, chained, collisions=0, **more):
        histories = history(carried, collisions=collisions), history(chained, trajectory="chained")
        differences, courses = traced(root, tmp_path, *histories, **more)
        rows, projects = contrast_rows(differences, courses), [*"abcdefgh"]
        file = tmp_path / "slopes.csv"
        COMPOUNDING_SLOPES.write(pd.concat(rows.assign(project=own) for own in projects), file)
        tests = compounding_tests(file, projects, ["m"], differences.metrics, THRESHOLDS)
        own = pd.DataFrame(tests).query("metric == 'cyclomatic' and verdict.notna()")
        return (
            own.set_index("contrast")[["verdict", "undecided", "p"]]
            .astype(object)
            .fillna("")
            .T.to_dict("list")
        )

    return of


STEADY, FLAT = [None, None, 4, 6, 7, 7], [None, None, 4, 4, 4, 4]


def test_what_colliding_patches_lose_is_no_compounding(answered):
    found = answered(FLAT, STEADY, collisions=2, meeting="24")
    assert found["chained - carried"] == ["undecided", "may_be_merging", 2 / 256]
    growing = [("1", "m", 5, 0), ("2", "m", 5, 1), ("4", "m", 3, 0)]
    found = answered(FLAT, STEADY, collisions=2, meeting="24", steps=growing)
    assert found["chained - carried"] == ["more", "", 2 / 256]


def test_a_model_that_never_met_its_own_code_is_not_found_free_of_compounding(answered):
    assert answered(STEADY, STEADY)["chained - carried"][:2] == ["undecided", "own_code_not_met"]
    assert answered(STEADY, STEADY, meeting="2")["chained - carried"][0] == "same"


def test_an_unfinished_chain_has_no_slope_and_no_answer(answered):
    found = answered(STEADY, [None, None, 4, 9, *["not this far"] * 2])
    assert found["chained - carried"] == found["chained - human"] == ["undecided", "unfinished", ""]
    assert found["carried - human"][0] == "more"


def slopes(values, peaks=None, **about):
    about = {"model": "m", "contrast": "carried - human", "variant": "file_wins"} | about
    return [
        {"project": f"p{at}", "analyzer": "syntax", "metric": "cognitive"}
        | {"slope": slope, "peak": peak, "last": 0}
        | about
        for at, (slope, peak) in enumerate(zip(values, values if peaks is None else peaks))  # noqa: B905
    ]


@pytest.fixture
def tested(root, tmp_path):
    def of(*parts):
        COMPOUNDING_SLOPES.write(chain(*parts), file := tmp_path / "s")
        metrics = read_catalogue(root / "resources/metrics.csv", ["syntax"])
        kept = [own for own in metrics if own.name in {row["metric"] for row in chain(*parts)}]
        projects = [f"p{at}" for at in range(8)]
        rows = pd.DataFrame(compounding_tests(file, projects, ["m"], kept, THRESHOLDS))
        return rows.query("summary == 'slope' and variant == 'file_wins'").set_index("metric")

    return of


def test_slopes_are_tested_across_projects_and_adjusted_across_primary_metrics(tested):
    mixed = RISING * [1, -1, 1, -1, 1, 1, -1, 1]
    found = tested(
        slopes(RISING),
        slopes(mixed, metric="cyclomatic"),
        slopes(RISING, metric="code_lines"),
        slopes(-RISING, model="m~2"),
    )
    assert {*found["model"]} == {"m"}
    own, interval = found.loc["cognitive"], stats.ttest_1samp(RISING, 0).confidence_interval()
    assert [*own[["difference", "low", "high"]]] == pytest.approx([RISING.mean(), *interval])
    assert [*own[["p", "q", "test_verdict", "verdict"]]] == [2 / 256, 4 / 256, "higher", "more"]
    assert found.loc["code_lines", "q"] == 2 / 256
    assert found.loc["cyclomatic", "p"] == pytest.approx(stats.wilcoxon(mixed).pvalue)
    assert [*found.loc["cyclomatic", ["higher", "lower", "undecided"]]] == [5, 3, "inconclusive"]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([slopes(-RISING)], "may_do_less"),
        ([slopes(-RISING), slopes(RISING - 4.5, variant="passing")], "may_do_less"),
        ([slopes(-RISING), slopes(-RISING, variant="compiling")], "may_do_less"),
        ([slopes(-RISING, variant=own) for own in ("file_wins", "passing", "fix_wins")], "less"),
        ([slopes(-RISING, variant=own) for own in ("file_wins", "passing")], "may_be_merging"),
        ([slopes(-RISING, variant=own) for own in ("file_wins", "fix_wins")], "may_do_less"),
        ([slopes(-RISING, variant=own, **SUM) for own in ("file_wins", "passing")], "less"),
        ([slopes(-RISING, RISING), slopes(-RISING, variant="passing")], "reverses"),
        ([slopes(RISING, -RISING)], "reverses"),
        ([slopes(0 * RISING)], "same"),
        ([slopes(0 * RISING, RISING)], "inconclusive"),
        ([slopes([*RISING[:5], nan])], "too_few"),
    ],
)
def test_only_passing_patches_that_stay_below_the_human_are_less_debt(tested, parts, expected):
    own = tested(*parts).loc["cognitive"]
    assert own["undecided" if own["verdict"] == "undecided" else "verdict"] == expected
    if expected == "too_few":
        assert own["not_testable"].startswith("too few projects: 5")
        assert pd.isna(own["low"])


def compounding(values, last=None, **about):
    """The rows of compounding. `last` says how the last project's differs."""
    *others, own = slopes(values, contrast="chained - carried", **about)
    return [*others, own | (last or {})]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([compounding(RISING), compounding(RISING, variant="paired")], "more"),
        ([compounding(RISING), compounding(RISING - 2.5, variant="paired")], "may_be_merging"),
        ([compounding(RISING), compounding(-RISING, variant="paired")], "may_be_merging"),
        ([compounding(RISING, metric="max_nesting", collided=False)], "more"),
        ([compounding(RISING, {"collided": True}, metric="max_nesting")], "may_be_merging"),
        ([compounding([0] * 6, meets_own_code=1)], "same"),
        ([compounding([0] * 6, {"meets_own_code": 0}, meets_own_code=9)], "own_code_not_met"),
        ([compounding(RISING, {"unfinished": True}, metric="max_nesting")], "unfinished"),
    ],
)
def test_compounding_needs_finished_chains_and_a_measure_without_merging(tested, parts, expected):
    own = tested(*parts).iloc[0]
    assert own["undecided" if own["verdict"] == "undecided" else "verdict"] == expected


def test_the_test_of_compounding_keeps_its_level_and_finds_an_effect():
    assert 0.02 <= rejection_rates(Chains(12), studies=400, seed=0)["slope"] <= 0.08
    assert rejection_rates(Chains(12, effect=1.5), studies=40, seed=0)["slope"] > 0.7
