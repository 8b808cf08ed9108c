"""The judge's logic, on a workbench whose results are scripted."""

from itertools import cycle

import pytest

from agentdebt.code.builds.workbench import (
    CannotJudgeError,
    Compilation,
    Outcomes,
    Trees,
    group_of,
    groups_of,
)
from agentdebt.replay.verification.judge import TaskJudge

FIXED, ALSO, OTHER, FAR = "Cart#fixed", "Cart#also", "Cart#other", "Till#far"
TESTS = FIXED, ALSO, OTHER, FAR


class Scripted:
    """A test's results on a tree repeat: P passes, F fails, S is skipped and X ends the process."""

    unusable = None

    def __init__(self, base=None, human=None, **trees):
        scripts = {"base": {FIXED: "F"} if base is None else base, "human": human or {}, **trees}
        self.results = {
            tree: {test: cycle(own.get(test, "P")) for test in TESTS}
            for tree, own in scripts.items()
        }
        self.compilations, self.runs = {}, []

    def compile(self, tree):
        return self.compilations.get(tree, Compilation(True, True))

    def changes_the_build(self, tree):
        return False

    def production(self, tree):
        return tree.removesuffix(" with tests")

    def candidates(self):
        yield from ({"Cart"}, {"Till"})

    def groups(self):
        return groups_of(TESTS)

    def suite(self, tree):
        return self.groups()

    def run(self, tree, groups):
        for group in sorted(groups):
            self.runs.append((tree, group))
            outcomes = Outcomes({group})
            for test in (test for test in TESTS if group_of(test) == group):
                if (result := next(self.results[tree][test])) != "S":
                    outcomes.record(test, None if result == "P" else f"wrong on {tree}")
                if result == "X":
                    outcomes.cut_short = True
                    break
            yield outcomes


def judge(bench, depth="suite", listed=()):
    return TaskJudge(bench, Trees("base", "human"), depth, listed)


def found(row):
    return row["verdict"], row.get("failing"), row.get("regressions")


@pytest.mark.parametrize(
    ("base", "human", "deciding"),
    [
        ({FIXED: "F", ALSO: "F"}, {}, [ALSO, FIXED]),
        ({FIXED: "F", ALSO: "FFP"}, {}, [FIXED]),
        ({FIXED: "F", ALSO: "PF"}, {}, [FIXED]),
        ({FIXED: "F", ALSO: "F"}, {ALSO: "PPF"}, [FIXED]),
        ({FIXED: "F", ALSO: "F"}, {ALSO: "F"}, [FIXED]),
        ({FIXED: "F", ALSO: "F"}, {ALSO: "S"}, [FIXED]),
        ({FIXED: "F", ALSO: "S"}, {}, [FIXED]),
        ({FIXED: "X"}, {}, [FIXED]),
        ({FIXED: "F", FAR: "F"}, {}, [FIXED]),
        ({FAR: "F"}, {}, [FAR]),
        ({FIXED: "FP"}, {}, []),
    ],
)
def test_a_test_decides_if_it_always_fails_on_the_base_and_passes_on_the_fix(base, human, deciding):
    assert sorted(judge(Scripted(base, human)).deciding_tests) == deciding


@pytest.mark.parametrize(("base", "is_searched"), [({}, False), ({FIXED: "F"}, True)])
def test_a_search_that_found_no_deciding_test_is_not_repeated(base, is_searched):
    first, later = judge(Scripted(base, a={})), judge(bench := Scripted(base, a={}))
    later.recall(first.judge("human"))
    assert later.judge("a") == first.judge("a")
    assert (("base", "Cart") in bench.runs) == is_searched


@pytest.mark.parametrize(
    ("listed", "deciding"),
    [
        (["Cart::also"], [ALSO]),
        (["Till"], [FAR]),
        (["Cart::also", "Cart::other"], [ALSO]),
        (["Cart::other", "Gone"], [ALSO, FIXED]),
    ],
)
def test_a_benchmarks_list_counts_as_far_as_the_fix_turns_it(listed, deciding):
    bench = Scripted(dict.fromkeys([FIXED, ALSO, FAR], "F"))
    assert sorted(judge(bench, listed=listed).deciding_tests) == deciding


@pytest.mark.parametrize(
    ("patch", "human", "expected"),
    [
        ({}, {}, ("passes", None, 0)),
        ({FIXED: "F", FAR: "F"}, {}, ("fails", [FIXED], None)),
        ({FIXED: "S"}, {}, ("fails", [FIXED], None)),
        ({FIXED: "F", ALSO: "FP"}, {}, ("fails", [FIXED], None)),
        ({OTHER: "F", FAR: "F"}, {}, ("regresses", [OTHER, FAR], 2)),
        ({FAR: "X"}, {}, ("regresses", [FAR], 1)),
        ({FAR: "F"}, {FAR: "F"}, ("passes", None, 0)),
        ({FAR: "F"}, {FAR: "PPF"}, ("passes", None, 0)),
        ({FAR: "FFP"}, {}, ("passes", None, 0)),
        ({FIXED: "FP"}, {}, ("passes", None, 0)),
        ({FIXED: "FP", ALSO: "FP"}, {}, ("unknown", None, None)),
        ({FIXED: "PFFF", ALSO: "PFFF"}, {}, ("unknown", None, None)),
    ],
)
def test_only_a_steady_failure_of_a_test_that_the_fix_passes_counts(patch, human, expected):
    bench = Scripted({FIXED: "F", ALSO: "F"}, human, patch=patch)
    assert found(judge(bench).judge("patch")) == expected


@pytest.mark.parametrize(
    ("depth", "patch", "groups"),
    [
        ("compile", {}, set()),
        ("tests", {}, {"Cart"}),
        ("suite", {FIXED: "F"}, {"Cart"}),
        ("suite", {}, {"Cart", "Till"}),
    ],
)
def test_the_suite_runs_only_for_a_patch_that_passes(depth, patch, groups):
    judge(bench := Scripted(patch=patch), depth).judge("patch")
    assert {group for _, group in bench.runs} == groups


@pytest.mark.parametrize(
    ("listed", "expected"), [([], ("fails", [FAR], None)), (["Cart"], ("passes", None, 0))]
)
def test_a_test_that_the_base_fails_too_is_no_regression(listed, expected):
    bench = Scripted({FIXED: "F", FAR: "F"}, patch={FAR: "F"})
    assert found(judge(bench, listed=listed).judge("patch")) == expected


class TearingDown(Scripted):
    """On these trees, `Till` fails as a whole after its test has run."""

    def __init__(self, leaking, base=None):
        super().__init__(base, patch={})
        self.leaking = leaking

    def run(self, tree, groups):
        for outcomes in super().run(tree, groups):
            if tree in self.leaking and "Till" in outcomes.groups:
                outcomes.record("Till#", "it leaks")
            yield outcomes


@pytest.mark.parametrize(
    ("leaking", "base", "expected"),
    [
        ({"patch"}, None, ("regresses", ["Till#"], 1)),
        ({"patch", "human"}, None, ("passes", None, 0)),
        ({"base"}, {}, ("passes", None, 0)),
        ({"base", "patch"}, {}, ("fails", ["Till#"], None)),
    ],
)
def test_a_teardown_that_fails_counts_as_a_test(leaking, base, expected):
    assert found(judge(TearingDown(leaking, base)).judge("patch")) == expected


@pytest.mark.parametrize("listed", [(), [FIXED]])
@pytest.mark.parametrize("depth", ["tests", "suite"])
def test_a_teardown_fails_a_patch_in_a_class_that_only_the_fix_makes_run(depth, listed):
    class NewClass(Scripted):
        def run(self, tree, groups):
            for run in super().run(tree, groups):
                if "Cart" in run.groups and tree != "human":
                    run.passed -= run.passed if tree == "base" else set()
                    run.record("Cart#", "it does not compile" if tree == "base" else "it leaks")
                yield run

    row = judge(NewClass({}, patch={}), depth, listed).judge("patch")
    assert found(row) == ("fails", ["Cart#"], None)


def test_a_namesake_in_another_module_makes_no_test_flaky():
    class Twins(Scripted):
        def run(self, tree, groups):
            yield from super().run(tree, groups)
            yield from (Outcomes({group}, {f"{group}#own"}) for group in groups)

    assert found(judge(Twins(patch={})).judge("patch")) == ("passes", None, 0)


def test_the_same_production_code_is_tested_once():
    (own := judge(bench := Scripted(patch={}))).judge("patch")
    bench.runs.clear()
    found = [own.judge(f"{tree} with tests")["verdict"] for tree in ("patch", "human", "base")]
    assert (found, bench.runs) == (["passes", "passes", "fails"], [])


def test_without_a_deciding_test_a_patch_only_compiles():
    row = judge(Scripted({}, patch={FAR: "F"})).judge("patch")
    assert (found(row), row.get("fix_tests_pass")) == (("compiles", None, None), None)


def test_a_fix_that_does_not_compile_leaves_no_deciding_test():
    bench = Scripted(patch={})
    bench.compilations["human"] = Compilation(False, error="no")
    found = [judge(bench).judge(tree)["verdict"] for tree in ("human", "patch")]
    assert (found, bench.runs) == (["does_not_compile", "compiles"], [])


def test_a_test_that_is_never_reached_is_named_with_the_one_that_ended_the_run():
    row = judge(Scripted({ALSO: "F"}, patch={FIXED: "X"})).judge("patch")
    assert found(row) == ("fails", [ALSO], None)
    assert (
        row["detail"] == f"{ALSO}: it was not run, since the run ended in {FIXED}: wrong on patch"
    )


def test_what_stops_the_search_for_deciding_tests_is_met_once():
    def run(tree, groups):
        bench.runs.append(tree)
        raise CannotJudgeError("no JVM")

    bench = Scripted()
    bench.run, own = run, judge(bench)
    rows = [own.judge(tree) for tree in ("human", "patch")]
    unknown = {"verdict": "unknown", "detail": "no JVM", "compiles": True}
    assert (rows, bench.runs) == ([unknown | {"own_tests_compile": True}] * 2, ["base"])
