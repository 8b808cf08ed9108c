"""From hand-made tables of metrics and findings, to the tests and the counts."""

import csv

import pandas as pd
import pytest
from analysing import SCOPES, THRESHOLDS, patch_matrix

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.replay.analysis.attrition import dropped, without_values
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.debt import count_findings, summarise
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.hypotheses import debt_tests
from agentdebt.replay.tables import findings, stages

ANALYZERS = ["one", "two"]
ISSUES = [str(number) for number in range(10)]
COLUMNS = ["metric", "label", "worse", "aggregation", "primary", *ANALYZERS]
CATALOGUE = [
    ("sqale_index", "Technical debt (minutes)", "higher", "sum", "true", "x", "x"),
    ("health", "Code health", "lower", "mean", "true", "x", ""),
    ("lines", "Lines", "neither", "sum", "true", "x", ""),
    ("tests", "Test methods", "lower", "sum", "false", "x", ""),
]
# Each metric's value at every base, and what the model adds; the human adds nothing.
PLANTED = {
    ("one", "sqale_index"): (100, 5),
    ("two", "sqale_index"): (100, -5),
    ("one", "health"): (9, -1e-6),
    ("one", "health_sum"): (9000, -1e-3),
    ("one", "health_count"): (1000, 0),
    ("one", "lines"): (100, 1),
    ("one", "tests"): (100, 1),
}
PATCHES = pd.DataFrame(
    {"project": "p", "issue": issue, "model": model, "status": "applied"}
    for issue in ISSUES
    for model in ("human", "m")
)
TASKS = pd.DataFrame(
    {"project": "p", "issue": issue, "release": f"v{at % 4}", "excluded": None, "project_weight": 1}
    for at, issue in enumerate(ISSUES)
)


@pytest.fixture
def catalogue(tmp_path):
    usual = dict.fromkeys(["characteristic", "definition", "numerator", "denominator"], "")
    usual |= {"category": "debt", "inject": "directly", "languages": "java", "by_language": ""}
    with (tmp_path / "metrics.csv").open("w") as file:
        writer = csv.DictWriter(file, [*COLUMNS, *usual])
        writer.writeheader()
        writer.writerows(dict(zip(COLUMNS, row, strict=True)) | usual for row in CATALOGUE)
    return tmp_path / "metrics.csv"


@pytest.fixture
def metrics(catalogue):
    return read_catalogue(catalogue, ANALYZERS)


@pytest.fixture
def values():
    rows = pd.DataFrame(
        {"scope": scope, "analyzer": analyzer, "metric": metric, "before": before, "added": added}
        for (analyzer, metric), (before, added) in PLANTED.items()
        for scope in SCOPES
    ).merge(PATCHES.drop(columns="status"), how="cross")
    rows["after"] = rows["before"] + rows.pop("added") * (rows["model"] == "m")
    return rows.assign(missing=None).astype({"before": float})


@pytest.fixture
def releases():
    return pd.DataFrame(
        {"project": "p", "scope": scope, "analyzer": analyzer, "metric": metric, "missing": None}
        | {"position": at, "release": f"v{at}", "value": float(value), "source": None}
        for (analyzer, metric), (value, _) in PLANTED.items()
        for scope in SCOPES
        for at in range(4)
    )


def change(rows, where, **values):
    for column, value in values.items():
        rows.loc[rows.eval(where), column] = value


def study(values, metrics, patches=PATCHES):
    return Changes(patch_matrix(TASKS, patches, ["m"]), metrics, [values]), Design(["m"], metrics)


def contrast(values, metrics, metric):
    tests = pd.DataFrame(debt_tests(*study(values, metrics), THRESHOLDS))
    key = ["variant", "scope", "analyzer", "contrast", "metric"]
    return (
        tests.set_index(key)
        .sort_index()
        .loc["registered", "all", "one", "m - human", metric]
        .squeeze()
    )


def found(*rows):
    columns = ["issue", "change", "rule", "role"]
    key = {"project": "p", "model": "m", "analyzer": "one", "priority": ""}
    return pd.DataFrame(rows, columns=columns).assign(**key)


def left_out(values, releases, metrics):
    nothing = (own.gather([]) for own in (stages.UNPARSABLE, stages.UNMEASURED, stages.PREDICTIONS))
    valueless = without_values([values], PATCHES, releases, metrics)
    return dropped(TASKS, PATCHES, next(nothing), valueless, next(nothing), next(nothing))


def test_the_same_edit_of_bases_of_any_size_is_a_tie_in_the_ranks(values, metrics):
    for at, issue in enumerate(ISSUES):
        base, added = 10.0**at + 0.3, 0.1 if at % 2 else -0.1
        change(values, f"metric == 'lines' and issue == '{issue}'", before=base, after=base)
        change(
            values, f"metric == 'lines' and issue == '{issue}' and model == 'm'", after=base + added
        )
    assert list(contrast(values, metrics, "lines")[["statistic", "effect_size"]]) == [27.5, 0]
    rows = pd.DataFrame(summarise(*study(values, metrics)))
    assert set(rows.query("metric == 'lines'")["difference"]) == {0}


def test_a_millionth_of_rounding_is_no_difference_in_a_sum_or_its_mean(values, metrics):
    change(values, "metric == 'lines' and model == 'm'", after=100.000001)
    change(values, "metric == 'health' and model == 'm'", after=9000.000001 / 1000)
    assert [contrast(values, metrics, name)["tied"] for name in ("lines", "health")] == [10, 10]


def test_a_change_that_lacks_a_side_is_left_out_and_accounted_for_once(values, releases, metrics):
    crashed = "analyzer == 'one' and issue == '0' and model == 'm'"
    change(values, crashed, after=float("nan"), missing="timeout")
    undefined = "metric.str.startswith('health') and issue == '1' and scope == 'production'"
    change(values, f"{undefined} and model == 'human'", before=float("nan"))
    change(releases, "analyzer == 'two' and position == 2", value=float("nan"), missing="crash")
    assert list(contrast(values, metrics, "lines")[["n", "higher"]]) == [9, 9]
    rows = left_out(values, releases, metrics).drop(columns=["project", "path"]).fillna("")
    everywhere = ", ".join(SCOPES)
    assert rows.to_numpy().tolist() == [
        ["human", "1", "undefined", "one", "", "health", "production"],
        ["m", "0", "analyzer_failed", "one", "", "timeout", everywhere],
        ["", "", "release_not_measured", "two", "v2", "crash", everywhere],
    ]


def test_findings_are_counted_by_scope_over_the_patches_that_were_measured(values, metrics):
    change(values, "issue == '0' and model == 'm'", after=float("nan"), missing="timeout")
    patches = PATCHES.copy()
    change(patches, "issue == '9'", status="empty")
    listed = found(
        ("0", "introduced", "A", "production"),
        ("1", "introduced", "A", "production"),
        ("1", "introduced", "A", "test"),
        ("2", "introduced", "A", "scratch"),
        ("2", "removed", "A", "production"),
        ("9", "introduced", "A", "production"),
    )
    rows = count_findings([listed], *study(values, metrics, patches)).set_index("scope")
    assert rows.loc[SCOPES, list(findings.FINDINGS_BY_RULE.values)].to_numpy().tolist() == [
        [2, 1, 1, 1, 8],
        [1, 1, 1, 1, 8],
        [3, 1, 2, 1, 8],
    ]


def test_a_patch_without_its_scan_of_all_has_no_known_findings(values, metrics):
    change(values, "issue == '0' and scope == 'all'", after=float("nan"), missing="timeout")
    listed = found(("1", "introduced", "A", "production"))
    rows = count_findings([listed], *study(values, metrics))
    assert list(rows["patches"]) == [9, 9, 9]
