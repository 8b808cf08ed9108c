"""Counterfactual trajectories worked out on paper."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from analysing import in_every_scope, patch_matrix

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.trajectories import trace, why_not_injectable

OBSERVED = {"cyclomatic": [10, 20, 30, 40, 50], "methods": [5] * 5, "max_nesting": [1, 1, 2, 2, 3]}
RELEASE_OF = {"a": "v3", "b": "v4", "c": "v4", "d": "v4", "unreleased": None}
# Issue, author, added complexity, added methods.
CHANGES = [
    *[(issue, "human", 1, 0) for issue in RELEASE_OF],
    *[("a", "m", 11, 5), ("b", "m", 6, 0), ("unreleased", "m", 1000, 0)],
    ("a", "cleaner", -99, 0),
]
MODELS = ["m", "cleaner", "idle"]


@pytest.fixture(scope="module")
def metrics(root):
    return read_catalogue(root / "resources/metrics.csv", ["syntax"])


def traced(metrics, count=5, changes=CHANGES, weights=None, **observed):
    observed = OBSERVED | {"mean_cyclomatic": [2, 4, 6, 8, 10]} | observed
    releases = in_every_scope(
        {"metric": metric, "position": at, "release": f"v{at}", "value": value, "source": None}
        for metric, values in observed.items()
        for at, value in enumerate(values[-count:], 5 - count)
    )
    tasks = [
        {"issue": issue, "release": tag, "weight": (weights or {}).get(issue, 1)}
        for issue, tag in RELEASE_OF.items()
    ]
    values = in_every_scope(
        {"issue": issue, "model": model, "metric": metric, "before": 0, "after": change}
        for issue, model, *added in changes
        for metric, change in zip(("cyclomatic", "methods"), added, strict=True)
    )
    chosen = [metric for metric in metrics if metric.name in observed]
    made = Changes(patch_matrix(tasks, values[["issue", "model"]], MODELS), chosen, [values])
    points, slopes = trace(releases, made, Design(MODELS, chosen, weighted=bool(weights)))
    return points[points["scope"] == "all"], slopes[slopes["scope"] == "all"]


def test_differences_accumulate_from_their_release_on(metrics):
    points, _ = traced(metrics)
    values = points.groupby(["model", "metric"])["value"].agg(list)
    assert values["m", "cyclomatic"] == [10, 20, 30, 50, 65]
    assert values["cleaner", "cyclomatic"] == [10, 20, 30, -60, -50]
    assert values["(all)", "cyclomatic"] == [10, 20, 30, -5, 7.5]
    assert values["m", "mean_cyclomatic"] == [2, 4, 6, 50 / 10, 65 / 10]
    assert (points["impossible"] == (points["value"] < 0)).all()


def test_slopes_and_their_coverage(metrics):
    slopes = traced(metrics)[1].set_index(["variant", "model", "metric"])
    columns = ["slope", "releases", "coverage"]
    assert slopes.loc[("registered", "human", "cyclomatic"), "slope"] == 10
    assert list(slopes.loc[("registered", "m", "cyclomatic"), columns]) == [14, 5, 0.5]
    assert list(slopes.loc[("task_window", "m", "cyclomatic"), columns]) == [17.5, 3, 0.5]
    for key, reason in (
        (("idle", "cyclomatic"), "usable patch"),
        (("m", "max_nesting"), "maximum"),
    ):
        assert pd.isna(slopes.loc[("registered", *key), "slope"])
        assert reason in slopes.loc[("registered", *key), "missing"]


def test_two_releases_give_no_slope(metrics):
    slopes = traced(metrics, count=2)[1]
    own = slopes[(slopes["model"] == "m") & (slopes["metric"] == "cyclomatic")]
    assert own["slope"].isna().all()
    assert set(own["missing"]) == {"fewer than 3 releases"}


def test_patches_in_the_first_release_alone_give_no_slope(metrics, monkeypatch):
    monkeypatch.setitem(RELEASE_OF, "a", "v0")
    slopes = traced(metrics)[1].set_index(["variant", "model", "metric"])
    assert "first release" in slopes.loc[("registered", "cleaner", "cyclomatic"), "missing"]


def registered(slopes, model, metric):
    return slopes.set_index(["variant", "model", "metric"]).loc["registered", model, metric]


def test_a_release_without_a_value_is_skipped_and_its_patches_still_count(metrics):
    points, slopes = traced(metrics, cyclomatic=[10, 20, 30, None, 50])
    own = points.query("model == 'm' and metric == 'cyclomatic'")["value"]
    assert list(own) == pytest.approx([10, 20, 30, np.nan, 65], nan_ok=True)
    expected = np.polyfit([0, 1, 2, 4], [10, 20, 30, 65], 1)[0]
    assert list(registered(slopes, "m", "cyclomatic")[["slope", "releases"]]) == [
        pytest.approx(expected),
        4,
    ]
    assert registered(slopes, "human", "cyclomatic")["slope"] == pytest.approx(10)


def test_patches_after_the_last_release_with_a_value_give_no_slope(metrics):
    row = registered(traced(metrics, cyclomatic=[10, 20, 30, None, None])[1], "m", "cyclomatic")
    assert pd.isna(row["slope"]), "it would be the human's, as if the model made no difference"
    assert row["missing"] == "no patch lies between releases that have a value"


def test_a_release_that_only_the_human_has_makes_no_difference(metrics):
    same = [("a", "human", 1, 0), ("a", "m", 1, 0)]
    gaps = {"methods": [5, 5, 5, 5, None], "mean_cyclomatic": [2, 4, 6, 8, 100]}
    slopes = traced(metrics, changes=same, **gaps)[1]
    human, model = (registered(slopes, name, "mean_cyclomatic") for name in ("human", "m"))
    assert (model["slope"], model["releases"]) == (human["slope"], 4)


def test_a_task_with_only_one_term_of_a_ratio_adds_neither(metrics):
    points, _ = traced(metrics, changes=[*CHANGES, ("c", "m", 500, None)])
    own = points.query("model == 'm' and metric == 'mean_cyclomatic'")["value"]
    assert list(own) == [2, 4, 6, 50 / 10, 65 / 10]


def test_three_models_that_equal_the_human_have_a_mean_that_does(metrics):
    large = [100_000_000.1 + 0.7 * at for at in range(5)]
    assert list(np.mean([large] * 3, axis=0)) != large, "the trap"
    same = [("a", author, 0.1, 0) for author in ("human", *MODELS)]
    points, _ = traced(metrics, changes=same, cyclomatic=large)
    assert list(points.query("model == '(all)' and metric == 'cyclomatic'")["value"]) == large


def test_a_value_that_was_negative_anyway_is_not_impossible(metrics):
    points, _ = traced(metrics, cyclomatic=[-5] * 5)
    assert not points.query("metric == 'cyclomatic'")["impossible"].any()


@pytest.mark.parametrize(("aggregation", "word"), [("min", "minimum"), ("rating", "rating")])
def test_what_cannot_be_injected_is_called_by_its_name(metrics, aggregation, word):
    assert word in why_not_injectable(replace(metrics[0], aggregation=aggregation))


def test_theil_sens_slope_is_the_median_between_releases(metrics):
    slopes = traced(metrics)[1].set_index(["variant", "model", "metric"])["slope"]
    # Between 10, 20, 30, 50 and 65: 10, 10, 10, 13.3, 13.75, 15, 15, 15, 17.5 and 20.
    assert slopes["theil_sen", "m", "cyclomatic"] == (13.75 + 15) / 2


def test_a_sampled_task_stands_for_as_many_as_its_weight(metrics):
    slopes = traced(metrics, weights={"a": 2, "b": 4})[1].set_index(["variant", "model", "metric"])
    expected = np.polyfit(range(5), [10, 20, 30, 40 + 2 * 10, 50 + 2 * 10 + 4 * 5], 1)[0]
    assert slopes.loc[("weighted", "m", "cyclomatic"), "slope"] == pytest.approx(expected)
    assert slopes.loc[("registered", "m", "cyclomatic"), "slope"] == 14
