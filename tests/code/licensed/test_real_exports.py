"""Other people's exports of the four tools, against totals that do not come from our readers."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from reading import metrics_of, of_entity, some, totals

from agentdebt.code.analyzers.scanners import codescene, dv8, jasome, understand

DATA = os.environ.get("AGENTDEBT_DATA")
EXPORTS = Path(DATA or "", "analyzer-exports")

pytestmark = pytest.mark.skipif(not DATA, reason="AGENTDEBT_DATA is not set")


def test_understand_agrees_with_its_own_rows_of_packages():
    rows = pd.read_csv(EXPORTS / "understand/metrics.csv")
    packages = rows[rows.Kind == "Package"]
    types = rows[rows.Kind.str.contains("Class|Interface|Enum")]
    report = understand.read(EXPORTS / "understand")
    expected = {
        "cyclomatic": packages.SumCyclomatic.sum(),
        "essential": packages.SumEssential.sum(),
        "max_cyclomatic": packages.MaxCyclomatic.max(),
        "code_lines": packages.CountLineCode.sum(),
        "statements": packages.CountStmt.sum(),
        "classes": packages.CountDeclClass.sum(),
        "methods": rows.Cyclomatic.count(),
        "npath": rows.CountPath.sum(),
        "cbo": types.CountClassCoupled.sum(),
        "lcom_share": types.PercentLackOfCohesion.mean() / 100,
    }
    values = totals("understand", report)
    assert some(values, expected) == pytest.approx(expected)
    assert values.keys() == {metric.name for metric in metrics_of("understand")}
    method = "de.maibornwolff.codecharta.importer.csv.CSVHeader#getFileColumn"
    with_its_lambda = {"cyclomatic": 2, "code_lines": 6}
    assert some(of_entity("understand", report, method), with_its_lambda) == with_its_lambda


def test_jasome_agrees_with_its_own_sums():
    text = (EXPORTS / "jasome/output.xml").read_text()

    def every(name):
        return [float(v) for v in re.findall(f'name="{re.escape(name)}" value="(.*?)"', text)]

    report = jasome.read(EXPORTS / "jasome")
    expected = {
        "cyclomatic": sum(every("WMC")),
        "classes": text.count("<Class "),
        "parameters": sum(every("NOP")),
        "lcom_hs": sum(every("LCOM*")) / len(every("LCOM*")),
        "instability": sum(every("I")) / len(every("I")),
    }
    values = totals("jasome", report)
    assert some(values, expected) == pytest.approx(expected)
    assert values.keys() == {metric.name for metric in metrics_of("jasome")}
    method = "org.springframework.samples.petclinic.system.CacheConfiguration#cacheConfiguration"
    assert of_entity("jasome", report, method)["cyclomatic"] == 1


def test_codescene_finds_each_smell_that_the_file_names():
    text = (EXPORTS / "codescene/review_ide_shape.json").read_text()
    expected = {
        "code_health": 1.000109,
        "code_smells": text.count('"category"'),
        "bumpy_roads": text.count('"Bumpy Road Ahead"'),
        "deeply_nested_methods": text.count('"Deep, Nested Complexity"'),
        "god_classes": 1,
    }
    values = totals("codescene", codescene.read(EXPORTS / "codescene"))
    assert some(values, expected) == pytest.approx(expected)


def test_dv8_gives_its_scores_and_the_matrix_gives_its_counts(tmp_path):
    report = dv8.read(EXPORTS / "dv8")
    expected = {"decoupling_level": 0.5714, "propagation_cost": 0.449, "cliques": 0}
    expected |= {"file_dependencies": 11, "max_fan_in": 4, "max_fan_out": 3}
    assert some(totals("dv8", report), expected) == expected
    for name in ("dependency.json", "analysis-summary.html"):
        shutil.copyfile(EXPORTS / "dv8" / name, tmp_path / name)
    from_matrix, own = (
        {r.path: r.values for r in each.readings if r.path} for each in (dv8.read(tmp_path), report)
    )
    assert from_matrix == own
