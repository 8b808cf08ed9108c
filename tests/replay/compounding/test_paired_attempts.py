"""Chained attempts against independent ones, from synthetic tables that are made by hand."""

from collections import defaultdict

import pandas as pd
import pytest
from analysing import THRESHOLDS

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.tables import METRICS
from agentdebt.replay.analysis.study_metrics import StudyMetrics
from agentdebt.replay.compounding.pairs import pair_rows
from agentdebt.replay.tables import chains, stages
from agentdebt.replay.tables.verification import VERIFICATION

ISSUES = range(40)
USUAL = {"status": "applied", "changes_production": True, "input_tokens": 90, "output_tokens": 10}
USUAL |= {"requests": 3, "verdict": "passes", "compiles": True, "source": "run", "added": 2}


@pytest.fixture
def paired(root, tmp_path):
    """`chained` says how an issue's chained attempt differs. The first four reuse the other."""

    def of(chained, verified=True, **independent):
        files = defaultdict(list)

        def write(name, table, rows, model="m"):
            file = tmp_path / table.path.format(project="p", model=model, analyzer="syntax")
            file.parent.mkdir(parents=True, exist_ok=True)
            table.write(rows, file)
            files[name].append(file)

        def attempts(rows, prefix, patches, measured, verdicts, model="m"):
            write(f"{prefix}patches", patches, rows, model)
            about = {"scope": "production", "metric": "cognitive", "before": 500 * len(prefix)}
            values = (row | about | {"after": about["before"] + row["added"]} for row in rows)
            write(f"{prefix}metrics", measured, values, model)
            if verified:
                write(f"{prefix}verdicts", verdicts, rows, model)

        rows = [USUAL | {"issue": str(at), "key": f"k{at}"} for at in ISSUES]
        write("tasks", stages.TASKS, ({"issue": str(at), "weight": 1} for at in ISSUES))
        write("issues", stages.ISSUES, ({"issue": str(at)} for at in ISSUES))
        usual = "", stages.PATCHES, METRICS, VERIFICATION
        attempts([row | {"key": None} for row in rows], *usual, model="human")
        attempts([row | independent for row in rows], *usual)
        attempts([row | {"added": 99} for row in rows], *usual, model="other")
        own = [
            row | {"key": f"c{at}", "meets_own_code": at >= 20} | chained(at) if at >= 4 else row
            for at, row in enumerate(rows)
        ]
        tables = chains.CHAINED_PATCHES, chains.CHAINED_METRICS, chains.CHAINED_VERIFICATION
        attempts(own, "chained_", *tables)
        metrics = StudyMetrics(read_catalogue(root / "resources/metrics.csv", ["syntax"]), {})
        found = pd.DataFrame(pair_rows(files, "m", metrics, THRESHOLDS))
        found = found[found["metric"].isna() | found["metric"].eq("cognitive")]
        return lambda measure, *columns, part="all": [
            *found.set_index(["measure", "part"]).loc[(measure, part), [*columns]]
        ]

    return of


def test_debt_and_spending_that_grow_beside_its_own_code_are_found(paired):
    found = paired(lambda at: {"added": 11, "output_tokens": 100} if at >= 20 else {})
    assert found("debt", "steps", "reused", "n", "tied", "basis") == [40, 4, 36, 16, "passing"]
    assert found("debt", "chained", "independent", "difference") == [7, 2, 5]
    assert found("debt", "verdict", "inference") == ["more", "issues"]
    assert found("debt", "n", "difference", part="meets_own_code") == [20, 9]
    assert found("tokens", "difference", "verdict") == [50, "more"]
    assert found("requests", "verdict") == found("passes", "verdict") == ["same"]
    assert found("requests", "undecided", part="meets_own_code") == ["too_few"]
    assert found("cost", "n", "verdict") == [0, "undecided"]


def test_failing_or_doing_nothing_passes_less_often_and_is_no_less_debt(paired):
    failed = {"verdict": "fails", "added": 0}
    kinds = {0: failed, 1: failed | {"changes_production": False}, 2: {"verdict": "unknown"}, 3: {}}
    found = paired(lambda at: kinds[at % 4])
    assert found("passes", "n", "difference", "verdict") == [27, pytest.approx(-2 / 3), "less"]
    assert found("compiles", "n", "difference") == [36, -1 / 4]
    assert found("debt", "n", "difference") == [9, 0]


@pytest.mark.parametrize(("verified", "expected"), [(True, "less"), (False, "undecided")])
def test_less_debt_needs_passing_patches(paired, verified, expected):
    assert paired(lambda _: {"added": 1}, verified)("debt", "verdict") == [expected]


def test_a_step_that_was_not_attempted_and_an_imported_result_are_no_pair(paired):
    found = paired(lambda at: {"key": None} if at >= 30 else {}, source="imported")
    assert found("tokens", "steps", "n") == [30, 26]
    assert found("passes", "n") == [0]
