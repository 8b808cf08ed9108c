"""The demo's generated histories, against what the generator planted."""

from collections import defaultdict

import pandas as pd
import pytest
import yaml
from forge import measure, pick, repositories, ruled

from agentdebt.core.report.rows import where
from agentdebt.demo.domains import BULKY, CAREFUL, HASTY, LANDINGS
from agentdebt.demo.pull_requests import generate_pull_requests
from agentdebt.field.answers import Answering
from agentdebt.field.cohorts import draw_baseline, match
from agentdebt.field.comparisons import compare_cohorts
from agentdebt.field.debt.measure import DebtRows, Measuring, measure_debt
from agentdebt.field.debt.summary import metric_changes, primary_metrics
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
def pulls(rows, folder):
    MEASURED_PART.write(rows.pull_requests, folder / "part.parquet")
    pulls = MEASURED_PART.frame(folder / "part.parquet")
    pulls["baseline"] = draw_baseline(pulls, "unlabelled", 40, seed=1)
    return pulls.assign(match_id=match(pulls, "unlabelled"))


@pytest.fixture(scope="module")
def debt(root, settings, rows, folder):
    """The changes and what each does to the metrics, by the built-in analyzer."""
    found, catalogue = DebtRows(), root / "resources/metrics.csv"
    measuring = Measuring({"syntax": {}}, catalogue, folder / "facts")
    for own, about in zip(repositories(**settings), rows.repositories, strict=True):
        changes = [row | {"lone": False} for row in where(rows.pull_requests, repository=own.name)]
        found.absorb(measure_debt(own, about, changes, measuring))
    for name, table in vars(found).items():
        table.write(folder / f"{name}.parquet")
    changes = pd.read_parquet(folder / "changes.parquet")
    metrics = primary_metrics(catalogue, changes)
    return changes, metric_changes([folder / "metrics.parquet"], changes, metrics)


@pytest.fixture(scope="module")
def answers(pulls, debt):
    answering = Answering(pulls, "unlabelled", 0.05, 0.2)
    found = pd.DataFrame([*answering.on_measures(), *answering.on_debt(*debt)])
    return found.set_index(["cohort", "measure"]).sort_index()


@pytest.fixture(scope="module")
def tests(pulls):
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


def test_each_pull_requests_planted_debt_is_its_change(debt, planted):
    cognitive = debt[1].query("metric == 'cognitive'").set_index(["repository", "number"])
    in_java = {key: own for key, own in planted.items() if own.path.endswith(".java")}
    assert len(in_java) > 150
    expected = {key: 2 * len(own.tangled) for key, own in in_java.items()}
    assert cognitive["change"].to_dict() == expected


def test_planted_debt_is_recovered_and_size_is_not_mistaken_for_it(debt, answers):
    changes = debt[0].merge(debt[1].query("metric == 'cognitive'"))
    means = changes.groupby("cohort")["change"].mean()
    assert means[BULKY] > 3 * means["unlabelled"]
    # A tangled line adds 2. Of 100 lines, the hasty agent tangles 20, and the others 5.
    for cohort, planted in {HASTY: 30, BULKY: 0, CAREFUL: 0}.items():
        found = answers.loc[cohort, "cognitive"]
        assert found["low"] < planted < found["high"] < found["low"] + 12
        assert (found["verdict"] == "more") == bool(planted)


@pytest.mark.parametrize("name", ["any_smell", "revert_named", "churn"])
def test_the_answers_find_the_planted_effects_and_no_other(answers, name):
    verdicts = answers["verdict"].xs(name, level="measure")
    assert verdicts[HASTY] == "more"
    assert {verdicts[BULKY], verdicts[CAREFUL]} <= {"same", "undecided"}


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
