"""Scores worked out on paper, for a base of two packages, three classes and five methods."""

import math
from functools import partial

import pytest

from agentdebt.agents.patches import Attempt, assess
from agentdebt.analyzers.facts import facts_of
from agentdebt.replay.localization import score_localization

A, B, T = "src/main/java/p/A.java", "src/main/java/q/B.java", "src/test/java/p/T.java"


def java(path, **methods):
    *_, package, name = path.removesuffix(".java").split("/")
    body = "".join(f"  int {method}() {{\n    return {v};\n  }}\n" for method, v in methods.items())
    return {path: f"package {package};\nclass {name} {{\n{body}}}\n"}


@pytest.fixture
def score(repository, tmp_path):
    base = repository.tree(java(A, f=0, g=0) | java(B, h=0, i=0) | java(T, t=0))
    task = {"issue": "1", "base_tree": base}

    def scores(human, agent, text="", of="agent"):
        attempts = {
            model: files if isinstance(files, Attempt) else Attempt(repository.variant(files))
            for model, files in (("human", human), ("agent", agent))
        }
        sources = repository.sources()
        assessments = {model: assess(sources, [(task, attempts[model])]) for model in attempts}
        facts = partial(facts_of, store=sources.store, cache=tmp_path)
        rows = score_localization(sources, facts, [task], {"1": text}, assessments)
        return {
            (row["variant"], row["scope"], row["level"]): row for row in rows if row["model"] == of
        }

    return scores


def counts(row):
    return row["tp"], row["fp"], row["fn"], row["tn"]


def test_scores_by_level_and_scope(score):
    human = java(A, f=1, g=0) | java(T, t=1)
    agent = java(A, f=2, g=0, created=0) | java(B, h=1, i=0) | {"R.java": "class R { R() {} }"}
    rows = score(human, agent)
    method = rows["registered", "all", "method"]
    assert counts(method) == (1, 2, 1, 2)
    found = [method[name] for name in ("accuracy", "precision", "recall", "f1", "mcc")]
    assert found == pytest.approx([3 / 6, 1 / 3, 1 / 2, 2 / 5, 0])
    assert counts(rows["registered", "all", "class"]) == (1, 1, 1, 0)
    assert counts(rows["registered", "all", "package"]) == (1, 1, 0, 0)
    assert counts(rows["registered", "with_scratch", "method"]) == (1, 3, 1, 2)
    assert counts(rows["registered", "production", "method"]) == (1, 2, 0, 2)
    assert rows["registered", "production", "method"]["mcc"] == pytest.approx(2 / math.sqrt(24))


@pytest.mark.parametrize("agent", [{}, Attempt(None, "unappliable")])
def test_no_change_is_a_miss_without_a_precision(score, agent):
    row = score(java(A, f=1, g=0), agent)["registered", "all", "method"]
    assert (row["recall"], row["f1"], row["precision"], row["mcc"]) == (0, 0, None, None)
    assert row["missing"] == "empty_prediction"


def test_a_missing_prediction_is_not_a_miss(score):
    assert score(java(A, f=1, g=0), Attempt(None, "missing")) == {}


def test_nothing_is_scored_against_an_empty_reference(score):
    row = score(java(T, t=1), java(A, f=1, g=0))["registered", "production", "method"]
    assert (row["f1"], row["accuracy"], row["missing"]) == (None, None, "empty_reference")


def test_a_broken_file_is_dropped_from_both_or_scored_by_its_lines(score):
    rows = score(java(A, f=1, g=0) | java(B, h=1, i=0), java(B, h="(", i=0))
    assert counts(rows["registered", "all", "method"]) == (0, 0, 1, 2)
    assert counts(rows["registered", "all", "package"]) == (0, 0, 1, 0)
    assert counts(rows["by_lines", "all", "method"]) == (1, 0, 1, 3)
    assert counts(rows["by_lines", "all", "package"]) == (1, 0, 1, 0)


def test_the_search_is_scored_like_a_model_in_each_scope_even_without_a_prediction(score):
    human, agent = java(A, f=1, g=0), Attempt(None, "missing")
    # Four methods match. T#t, with its class, has the term twice; B#i loses the tie by its name.
    rows = score(human, agent, "f, h, i and t fail", of="(bm25)")
    assert counts(rows["registered", "all", "method"]) == (1, 2, 0, 2)
    assert counts(rows["registered", "all", "class"]) == (1, 2, 0, 0)
    assert counts(rows["registered", "production", "method"]) == (1, 2, 0, 1)
    assert counts(rows["registered", "production", "class"]) == (1, 1, 0, 0)
    assert counts(rows["by_lines", "production", "package"]) == (1, 1, 0, 0)


def test_a_search_that_finds_nothing_is_a_miss(score):
    rows = score(java(A, f=1, g=0), {}, "nothing matches", of="(bm25)")
    row = rows["registered", "all", "method"]
    assert (row["f1"], row["precision"], row["missing"]) == (0, None, "empty_prediction")
