"""Scores worked out on paper, for a base of two packages, three classes and five methods."""

import math
from functools import partial

import pytest
from shops import nested

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.replay.analysis.localization import score_localization
from agentdebt.replay.patches.patches import Attempt, assess

A, B, T = "src/main/java/p/A.java", "src/main/java/q/B.java", "src/test/java/p/T.java"


def java(path, **methods):
    *_, package, name = path.removesuffix(".java").split("/")
    body = "".join(f"  int {method}() {{\n    return {v};\n  }}\n" for method, v in methods.items())
    return {path: f"package {package};\nclass {name} {{\n{body}}}\n"}


@pytest.fixture
def base_files():
    return java(A, f=0, g=0) | java(B, h=0, i=0) | java(T, t=0)


@pytest.fixture
def score(repository, tmp_path, base_files):
    base = repository.tree(base_files)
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


def f1(rows, variant, scope="all"):
    return [rows[variant, scope, level]["f1"] for level in ("package", "class", "method")]


def test_a_file_that_we_cannot_read_leaves_no_score_in_its_scopes(score):
    fix = java(A, f=1, g=0)
    deep = {"src/test/java/p/Deep.java": nested(5000)}
    for rows in (score(fix, fix | deep), score(fix | deep, fix)):
        for variant in ("registered", "by_lines"):
            assert f1(rows, variant, "production") == [1, 1, 1]
            row = rows[variant, "all", "method"]
            assert (row.get("f1"), row.get("tp"), row["missing"]) == (None, None, "file_not_read")


def test_only_the_protocol_excludes_a_new_file_that_is_not_java(score):
    fix = java(A, f=1, g=0)
    rows = score(fix, fix | java("src/main/java/p/New.java", f="("))
    assert f1(rows, "registered") == [1, 1, 1]
    assert rows["by_lines", "all", "method"]["missing"] == "file_not_read"


ONE, TWO, THREE = (f"{module}/{A}" for module in ("one", "two", "three"))
RENAMED, NEW = "three/src/main/java/p/Other.java", "%s/src/main/java/p/New.java"
MANY = dict.fromkeys("ghijklm", 0)  # enough for git to see that a file has moved


@pytest.mark.parametrize(
    "base_files", [java(ONE, f=0, **MANY) | java(TWO, f=0, **MANY) | java(f"one/{T}", t=0)]
)
class TestTwoModulesThatDeclareOneClass:
    @pytest.mark.parametrize("value", [1, "("], ids=["applied", "broken"])
    def test_a_fix_in_the_wrong_one_is_a_miss_at_every_level(self, score, value):
        rows = score(java(ONE, f=1, **MANY), java(TWO, f=value, **MANY))
        assert counts(rows["by_lines", "all", "package"]) == (0, 1, 1, 0)
        assert counts(rows["by_lines", "all", "class"]) == (0, 1, 1, 1)
        assert counts(rows["by_lines", "all", "method"]) == (0, 1, 1, 15)
        assert f1(rows, "registered") == [value == 1] * 3

    def test_so_is_a_new_class_or_a_copy_there(self, score):
        assert f1(score(java(NEW % "one", f=1), java(NEW % "two", f=1)), "by_lines") == [0] * 3
        assert f1(score(java(ONE, f=1, **MANY), java(THREE, f=1)), "by_lines") == [0] * 3

    def test_a_modules_tests_share_its_packages(self, score):
        fix = java(ONE, f=1, **MANY)
        rows = score(fix | java(f"one/{T}", t=1), fix)
        assert counts(rows["by_lines", "all", "package"]) == (1, 0, 0, 1)

    @pytest.mark.parametrize("comment", ["", "// words\n" * 200], ids=["similar", "rewritten"])
    def test_a_fix_that_also_moves_the_file_is_right(self, score, comment):
        in_place = java(ONE, f=1, **MANY) | java(NEW % "one", n=1)
        moved = {ONE: None, THREE: comment + in_place[ONE]} | java(NEW % "three", n=1)
        assert f1(score(in_place, moved), "by_lines") == [1] * 3
        assert f1(score(moved, in_place), "by_lines") == [1] * 3
        assert f1(score(java(TWO, f=1, **MANY), moved), "by_lines") == [0] * 3

    def test_renaming_the_class_costs_what_it_does_by_name(self, score):
        rows = score(java(ONE, f=1, **MANY), {ONE: None} | java(RENAMED, f=1, **MANY))
        assert f1(rows, "by_lines") == f1(rows, "registered") == pytest.approx([1, 2 / 3, 2 / 17])


def test_tasks_in_a_row_score_as_each_does_alone(repository, tmp_path, base_files):
    twin = {f"other/{A}": java(A, f=0, only_here=0)[A]}
    history = [
        base_files,
        java(A, f=0, g=1),  # the same names
        java(A, f=0, renamed=0) | twin,
        {B: None, T: "class {"},
        {f"other/{A}": None} | java(T, t=0, u=0),
    ]
    tasks, attempts = [], {"human": [], "agent": []}
    for number, files in enumerate(history):
        tasks.append({"issue": str(number), "base_tree": repository.tree(files)})
        for model, patch in (("human", java(A, f=7)), ("agent", {A: "class {"} | java(B, j=0))):
            attempts[model].append((tasks[-1], Attempt(repository.variant(patch))))
    sources = repository.sources()
    assessments = {model: assess(sources, own) for model, own in attempts.items()}
    facts = partial(facts_of, store=sources.store, cache=tmp_path)
    texts = {task["issue"]: "renamed only here" for task in tasks}

    def scored(own):
        return list(score_localization(sources, facts, own, texts, assessments))

    for order in (tasks, tasks[::-1]):
        assert scored(order) == [row for task in order for row in scored([task])]
    kind = {"model": "agent", "scope": "all", "variant": "by_lines", "level": "class"}
    assert [row["tn"] for row in scored(tasks) if kind.items() <= row.items()] == [1, 1, 2, 1, 1]
