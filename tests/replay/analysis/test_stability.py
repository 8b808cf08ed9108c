"""Agreement and spread among three repetitions of four tasks, worked out on paper."""

import pandas as pd
import pytest
from analysing import patch_matrix

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.scores import SCORES, LocalizationScores
from agentdebt.replay.analysis.stability import stability

NAMES = ["m", "m~2", "m~3", "other"]
ONE_SCORE = {"scope": "all", "variant": "registered", "level": "method"}
ONE_METRIC = {"scope": "all", "analyzer": "syntax", "metric": "cognitive"}


def long(column, by_issue, **constant):
    """A row for each task and each author who has a value."""
    return pd.DataFrame(
        {"project": "p", "issue": issue, "model": name, column: value} | constant
        for issue, values in by_issue.items()
        for name, value in zip(NAMES, values, strict=True)
        if value is not None
    )


@pytest.fixture
def changed():
    """What a test does to the patches and the entities."""
    return lambda patches, entities: None


@pytest.fixture
def row(root, changed):
    statuses = {
        "1": ["applied", "applied", "applied", "missing"],
        "2": ["empty", "empty", "broken", "applied"],
        "3": ["applied", "applied", "missing", "applied"],
        "4": ["unappliable", "unappliable", "unappliable", "applied"],
    }
    trees = {
        "1": ["x", "x", "y", None],
        "2": ["base", "base", "z", "z"],
        "3": ["x", "x", None, "x"],
    }
    methods = {
        "1": ["fg", "fg", "gh", None],
        "2": [None, None, "f", "f"],
        "3": ["f", "f", None, "f"],
    }
    entities = long("entity", methods, level="method", root="src", path="src/A.java")
    entities = entities.assign(entity=entities["entity"].map(list)).explode("entity")
    entities["role"] = entities["entity"].map({"h": "test"}).fillna("production")
    scores = {"1": [1, 0.5, 0, None], "2": [0, 0, 0, 1], "3": [1, 1, None, 1]}
    patches = long("status", statuses).merge(long("tree", trees), how="left").assign(unread=None)
    changed(patches, entities)
    authors = patch_matrix([{"issue": issue} for issue in statuses], patches, NAMES)
    metrics = read_catalogue(root / "resources/metrics.csv", ["syntax"])
    added = {"1": [2, 2, 8, None], "3": [50, 50, None, 1]}
    others = {name: 0 for name in SCORES if name != "f1"}
    rows = list(
        stability(
            {"m~2": "m", "m~3": "m"},
            [(patches[patches["issue"].isin(own)], entities) for own in (["1"], [*"234"], [])],
            LocalizationScores(authors, [long("f1", scores, **ONE_SCORE, **others)]),
            Changes(authors, metrics, [long("after", added, before=0, **ONE_METRIC)]),
            metrics,
        )
    )
    assert {(row["model"], row["repetitions"]) for row in rows} == {("m", 3)}

    def only(measure, **key):
        (found,) = (row for row in rows if (key | {"measure": measure}).items() <= row.items())
        return [found.get(name) for name in ("n", "mean", "sd", "lowest", "highest")]

    return only


def test_agreement_is_by_pairs_on_the_tasks_that_all_have(row):
    assert row("same_status")[:2] == pytest.approx([3, (1 + 1 / 3 + 1) / 3])
    assert row("same_tree")[:2] == pytest.approx([2, 1 / 3]), "task 4 has no tree to compare"


def test_two_patches_that_touch_nothing_have_no_overlap_to_count(row):
    for scope, first_task in {"all": (1 + 2 / 3) / 3, "production": (1 + 2 / 2) / 3}.items():
        found = row("jaccard", scope=scope, level="method")
        assert found[:2] == pytest.approx([2, (first_task + 0) / 2])


def in_another_module(_, entities):
    entities["root"] = entities["root"].mask(entities["model"] == "m~2", "other/src")


def with_an_unread_test(patches, _):
    file = {"path": "T.java", "role": "test", "cause": "too_deep"}
    patches["unread"] = [[file] if model == "m~3" else None for model in patches["model"]]


@pytest.mark.parametrize(
    ("changed", "expected"),
    [(in_another_module, [2, (1 / 3 / 3 + 0) / 2]), (with_an_unread_test, [1, 1])],
)
def test_overlap_tells_modules_apart_and_is_unknown_with_an_unread_file(row, expected):
    assert row("jaccard", scope="all", level="method")[:2] == pytest.approx(expected)


def test_the_spread_is_of_the_repetitions_means_on_the_same_tasks(row):
    assert row("f1", **ONE_SCORE) == pytest.approx([2, 0.25, 0.25, 0, 0.5])
    assert row("change", **ONE_METRIC) == pytest.approx([1, 4, 12**0.5, 2, 8])


def test_without_a_task_a_measure_is_missing_not_zero(row):
    for n, *values in (
        row("jaccard", scope="all", level="class"),
        row("f1", **ONE_SCORE | {"level": "class"}),
        row("change", **ONE_METRIC | {"metric": "nesting"}),
    ):
        assert n == 0
        assert pd.isna(values).all()
