"""The like-for-like difference between two groups whose units cluster."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from simulated_pulls import OUTCOMES, Design, answers, simulate
from statsmodels.formula.api import wls

from agentdebt.field.answers import answer_of


def answer(first, second, files=None):
    """Of two lists of values in one repository, all of one size."""
    values = [*first, *second]
    rows = {"value": values, "first": [1] * len(first) + [0] * len(second), "size": 10}
    rows |= {"repository": "r", "main_file": files or range(len(values))}
    return answer_of(pd.DataFrame(rows), 0.05, 0.2)


@pytest.mark.parametrize("outcome", ["count", "heavy"])
def test_the_difference_is_the_coefficient_of_a_fit_with_an_intercept_for_each_stratum(outcome):
    random = np.random.default_rng(1)
    rows = simulate(Design(3, outcome, confounded=True, effect=2), random)
    rows = rows.assign(added=random.random(len(rows)), logs=np.log2(1 + rows["size"]))
    rows["stratum"] = rows.groupby(["repository", rows["logs"] // 1]).ngroup()
    both = rows[rows.groupby("stratum")["first"].transform("nunique") == 2]
    fit = wls(
        "value ~ first + logs + added + C(stratum)", both, weights=both.get("weight", 1)
    ).fit()
    found = answer_of(rows, 0.05, 0.2)
    assert found["difference"] == pytest.approx(fit.params["first"])
    assert (found["n"], found["n"] + found["n_against"]) == (both["first"].sum(), len(both))


def test_independent_units_get_about_students_interval():
    first, second = np.random.default_rng(1).normal(5, [[2], [1]], (2, 200))
    expected, found = stats.ttest_ind(first, second, equal_var=False), answer(first, second)
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval(), abs=0.003)
    assert found["verdict"] == "same"


def test_one_revert_that_marks_a_whole_file_is_no_finding():
    first, second = [1] * 20 + [0] * 13, [0] * 60
    assert answer(first, second)["verdict"] == "more"
    assert answer(first, second, files=[0] * 20 + [*range(1, 74)])["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("first", "second", "verdict", "why"),
    [
        ([1] + [0] * 9, [0] * 400, "undecided", "too_wide"),
        ([0] * 20, [1] * 20 + [0] * 380, "undecided", "too_wide"),
        ([0] * 200, [1] * 20 + [0] * 180, "less", None),
        ([0] * 200, [0] * 200, "undecided", "all_equal"),
        ([9] * 5, [*range(200)], "undecided", "too_few"),
        ([1, 2, 3] * 9, [], "undecided", "too_few"),
    ],
)
def test_rare_events_and_few_units_decide_no_more_than_they_can(first, second, verdict, why):
    found = answer(first, second)
    assert (found["verdict"], found.get("undecided")) == (verdict, why)


def test_a_side_without_events_may_have_any_rate_that_it_could_have_missed():
    found = answer([0] * 8, [1] * 3 + [0] * 297)
    exact = stats.binomtest(0, 8).proportion_ci().high
    assert found["high"] == pytest.approx(exact - 0.01)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_an_interval_leaves_out_zero_just_if_p_is_small(outcome):
    found = answers(Design(1, outcome, effect=1.8), 40).dropna(subset="p")
    assert len(found) > 30
    assert list(found["p"] < 0.05) == list((found["low"] > 0) | (found["high"] < 0))
    assert (found["low"] < found["difference"]).all()
    assert (found["difference"] < found["high"]).all()


@pytest.mark.parametrize(
    ("design", "inference"),
    [
        (Design(6, "marked", confounded=True), "files"),
        (Design(6, "count", confounded=True), "files"),
        (Design(30, "share", confounded=True, varying=0.5), "repositories"),
    ],
)
def test_three_to_seven_percent_of_true_nulls_are_rejected(design, inference):
    found = answers(design, 600)
    assert found["inference"].mode()[0] == inference
    assert 0.03 <= found["verdict"].isin(["more", "less"]).mean() <= 0.07
