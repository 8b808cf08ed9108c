"""The answers' rules, on tables made by hand. All data is synthetic."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest
from analysing import THRESHOLDS, frame, in_every_scope, patch_matrix
from pydantic import ValidationError
from scipy import stats

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.scores import LocalizationScores
from agentdebt.replay.answers.basis import Comparable, Verdicts
from agentdebt.replay.answers.debt import contrasts
from agentdebt.replay.answers.overview import Overview
from agentdebt.replay.answers.rules import compare_rules, introducing
from agentdebt.replay.answers.splits import Splits, days_of_fixes
from agentdebt.replay.attempts.config import AnyModel
from agentdebt.replay.tables.stages import COMMITS, ISSUES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PASSES = {"verdict": "passes", "compiles": True, "source": "run"}
FAILS = {"verdict": "fails", "compiles": True, "source": "run"}
COMPILES = {"verdict": "compiles", "compiles": True, "source": "run"}
BROKEN = {"verdict": "does_not_compile", "compiles": False, "source": "run"}
UNKNOWN = {"verdict": "unknown", "source": "run"}
RESOLVED = PASSES | {"source": "imported"}


def study(*pairs, f1=()):
    """Each pair has what is known of the human's patch for a task, and of the model's."""
    tasks = [{"issue": str(at)} for at in range(len(pairs))]
    patches = [
        task | {"model": author} | own
        for task, pair in zip(tasks, pairs, strict=True)
        for author, own in zip(("human", "m"), pair, strict=True)
    ]
    matrix = patch_matrix(tasks, patches, ["m"])
    scored = {"model": "m", "level": "method", "variant": "by_lines"}
    others = dict.fromkeys(("accuracy", "precision", "recall", "mcc"), 0.0)
    rows = [scored | others | {"issue": str(at), "f1": own} for at, own in enumerate(f1)]
    scores = LocalizationScores(matrix, [in_every_scope(rows)] if rows else [])
    imported = any(own.get("source") == "imported" for _, own in pairs)
    return scores, Verdicts(matrix, ["m"] * imported)


def comparable(*pairs):
    return Comparable(*study(*pairs), "m")


@pytest.mark.parametrize(
    ("pairs", "basis", "reasons"),
    [
        ([(PASSES, PASSES), (COMPILES, COMPILES)], "passing", [None, "not_passing"]),
        ([(PASSES, BROKEN), (COMPILES, COMPILES)], "passing", ["not_passing"] * 2),
        ([(RESOLVED, RESOLVED), ({}, {})], "passing", [None, "not_passing"]),
        ([(RESOLVED, COMPILES), (RESOLVED, BROKEN)], "compiling", [None, "not_compiling"]),
        ([(COMPILES, BROKEN), (UNKNOWN, UNKNOWN)], "compiling", ["not_compiling"] * 2),
        ([(UNKNOWN, UNKNOWN), (RESOLVED, {})], "applied", [None, None]),
        ([({"changes_production": False}, {})], "applied", ["no_production"]),
        ([({}, {"changes_production": False})], "applied", ["no_production"]),
    ],
)
def test_the_basis_is_the_strongest_that_could_be_checked(pairs, basis, reasons):
    tasks = comparable(*pairs)
    assert (tasks.basis, list(tasks.reasons)) == (basis, reasons)


@pytest.fixture
def answer(root):
    def of(tasks, human, model, analyzer="syntax", name="cognitive"):
        metrics = read_catalogue(root / "resources/metrics.csv", [analyzer])
        metrics = [metric for metric in metrics if metric.name.startswith(name)]
        values = [
            {"issue": str(at), "model": author, "before": 5.0, "after": 5.0 + change}
            for author, changes in {"human": human, "m": model}.items()
            for at, change in enumerate(changes)
        ]
        rows = in_every_scope(values, metric=name).assign(analyzer=analyzer)
        (found,) = contrasts([tasks], Changes(tasks.matrix, metrics, [rows]), metrics, THRESHOLDS)
        return found.answer()

    return of


def test_less_code_health_is_more_debt(answer):
    found = answer(
        comparable(*[(PASSES, PASSES)] * 10), [0] * 10, [-1] * 10, "codescene", "code_health"
    )
    assert (found["verdict"], found["difference"]) == ("more", -1)


def test_a_patch_without_a_value_is_counted_apart_and_never_as_zero(answer):
    found = answer(comparable(*[(PASSES, PASSES)] * 10), [1] * 10, [3] * 8 + [float("nan")] * 2)
    assert (found["n"], found["not_measured"], found["difference"]) == (8, 2, 2)


@pytest.mark.parametrize(("similarity", "ties"), [(1.0, 6), (0.5, 36)])
def test_ties_are_the_same_only_if_they_are_many_or_copies(answer, similarity, ties):
    """If one fix in ten differs, 36 are the first to be all tied in under 2.5% of studies."""
    pair = PASSES, PASSES | {"similarity": similarity}
    assert answer(comparable(*[pair] * ties), [1] * ties, [1] * ties)["verdict"] == "same"
    found = answer(comparable(*[pair] * (ties - 1)), [1] * (ties - 1), [1] * (ties - 1))
    assert (found["verdict"], found["undecided"], found["more_issues"]) == (
        "undecided",
        "too_few",
        1,
    )


def test_more_issues_allow_for_the_patches_that_will_not_pass(answer):
    tasks = comparable(*[(PASSES, PASSES)] * 2, *[(PASSES, FAILS)] * 18)
    # The sign test takes six, and one patch in ten passes.
    assert answer(tasks, [1] * 20, [2] * 20)["more_issues"] == 40


def test_too_few_tasks_that_disagree_need_far_more_than_a_first_interval(answer):
    found = answer(comparable(*[(PASSES, PASSES)] * 5), [1] * 5, [2, 8, -1, 1, -1])
    # Their spread is 4.6 times their mean, for which a t-test needs about 170.
    assert 100 < found["more_issues"] < 250


def test_a_rule_is_compared_on_the_same_tasks_by_mcnemars_test():
    tasks = comparable(*[(PASSES, PASSES)] * 14, (PASSES, FAILS))
    found = {"m": [*range(12), 0, 14], "human": [0, 1, 13]}
    rows = [{"model": author, "issue": str(at)} for author in found for at in found[author]]
    rows += [{"model": "human", "issue": "5", "role": "test"}]
    rows += [{"model": "human", "issue": "6", "change": "removed"}]
    usual = {"project": "p", "analyzer": "pmd", "rule": "R", "role": "production"}
    introduced = introducing([frame(rows, change="introduced", **usual)], tasks.matrix)
    (row,) = compare_rules(introduced, tasks, {("production", "pmd"): tasks.matrix.applied}, 0.05)
    counts = [row[name] for name in ("n", "patches", "human_patches", "only_model", "only_human")]
    assert (counts, row["verdict"]) == ([14, 12, 3, 10, 1], "more")
    assert row["p"] == pytest.approx(stats.binomtest(1, 11).pvalue)


def overview(made):
    scores, known = made
    matrix = scores.matrix
    splits = Splits(matrix.tasks, {"p": "java"}, pd.Series([None] * len(matrix.tasks)), {})
    found = Overview(scores, known).rows(splits, 0.05)
    return {row["measure"]: row for row in found if (row["model"], row["split"]) == ("m", "all")}


def test_a_file_of_resolved_patches_alone_gives_a_lower_bound_and_not_a_full_score():
    rows = overview(
        study(
            (RESOLVED, RESOLVED), ({}, {}), ({}, {"status": "empty"}), ({}, {"status": "missing"})
        )
    )
    assert [rows["passes"][name] for name in ("n", "mean", "unlisted")] == [
        3,
        pytest.approx(1 / 3),
        1,
    ]


def test_unknown_is_no_failure_and_an_empty_patch_is_no_success():
    empty = {"status": "empty", "changes_production": False}
    pairs = (PASSES, PASSES), (PASSES, UNKNOWN), (PASSES, FAILS | empty), (COMPILES, COMPILES)
    rows = overview(study(*pairs))
    assert (rows["passes"]["n"], rows["passes"]["mean"]) == (2, 0.5)
    assert (rows["compiles"]["n"], rows["compiles"]["mean"]) == (3, pytest.approx(2 / 3))


def test_a_test_that_does_not_parse_or_compile_is_not_shipped():
    ships = {"test_updated": True}
    patches = ships, ships | {"own_tests_compile": False}, ships | {"status": "broken"}, {}
    found = overview(study(*(({}, own) for own in patches)))["ships_test"]
    assert (found["n"], found["mean"]) == (3, pytest.approx(1 / 3))


def test_a_file_that_lists_no_resolved_patch_is_no_missing_file():
    scores, _ = study(({}, {}), ({}, {}))
    known = Verdicts(scores.matrix, ["m"])
    tasks = Comparable(scores, known, "m")
    assert (tasks.basis, tasks.counted.any()) == ("passing", False)
    assert [overview((scores, known))["passes"][name] for name in ("mean", "unlisted")] == [0, 2]


def test_a_patch_with_an_imported_pass_counts_among_those_that_compile():
    found = overview(study((RESOLVED, RESOLVED), (COMPILES, COMPILES), (COMPILES, BROKEN)))
    assert (found["compiles"]["n"], found["compiles"]["mean"]) == (3, pytest.approx(2 / 3))
    assert "compiles" not in overview(study((RESOLVED, RESOLVED), ({}, {})))


def test_the_humans_lines_in_another_method_are_no_copy():
    rows = overview(study(*[({}, {"similarity": 1.0})] * 2, f1=[1.0, 0.0]))
    assert rows["copies_fix"]["mean"] == 0.5


def test_a_fix_is_dated_by_its_first_commit_or_else_by_its_issue(tmp_path):
    def day(number):
        return datetime(2020, 1, number, 23, tzinfo=UTC)

    files = [tmp_path / own.path.format(project="p") for own in (COMMITS, ISSUES)]
    files[0].parent.mkdir(parents=True)
    dates = {"x": (day(5), day(9)), "y": (day(7), day(4))}
    rows = [
        {"issue": "a", "commit": c, "authored": a, "committed": b} for c, (a, b) in dates.items()
    ]
    COMMITS.write(rows, files[0])
    both = {"created": day(1), "closed": day(2)}
    issues = [{"issue": "a"} | both, {"issue": "b"} | both, {"issue": "c", "created": day(3)}]
    ISSUES.write([*issues, {"issue": "d"}], files[1])
    days = days_of_fixes(
        frame([{"issue": own} for own in "abcd"], project="p"), files[:1], files[1:]
    )
    assert list(days[:3]) == [date(2020, 1, 4), date(2020, 1, 2), date(2020, 1, 3)]
    assert pd.isna(days[3])


@pytest.mark.parametrize("typed", ["2024-02", "2024-2", "February 2024", "feb 2024", "2024-02-29"])
def test_the_end_of_training_may_be_a_month(typed):
    assert AnyModel(trained_until=typed).trained_until == date(2024, 2, 29)


@pytest.mark.parametrize("typed", [2024, "01/02/2024", "soon"])
def test_an_unclear_end_of_training_is_refused(typed):
    with pytest.raises(ValidationError, match="is not a date; write it like"):
        AnyModel(trained_until=typed)
