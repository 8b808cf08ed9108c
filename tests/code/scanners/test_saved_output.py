"""The readers of CK and SonarQube, on output that other people saved."""

import gzip
import json
import os
from pathlib import Path

import pandas as pd
import pytest

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.scanners.ck import Ck
from agentdebt.code.analyzers.scanners.scanner import state_values
from agentdebt.code.analyzers.scanners.sonarqube.results import report_from

pytestmark = pytest.mark.skipif("AGENTDEBT_DATA" not in os.environ, reason="needs AGENTDEBT_DATA")
SAVED = Path(os.environ.get("AGENTDEBT_DATA", ""), "analyzer-exports")


def test_ck_on_jfreechart(root, tmp_path):
    for name in ("class", "method"):
        table = (SAVED / f"ck/{name}.csv").read_bytes()
        (tmp_path / f"{name}.csv.gz").write_bytes(gzip.compress(table))
    (tmp_path / "syntax.csv.gz").write_bytes(gzip.compress(b"file,verdict\n"))
    readings = Ck({}).read(tmp_path).readings
    metrics = read_catalogue(root / "resources/metrics.csv", ["ck"])
    values, classes = state_values(readings, metrics), pd.read_csv(SAVED / "ck/class.csv")
    assert values["classes"] == len(classes)
    assert values["cyclomatic"] == classes["wmc"].sum()
    assert values["max_cbo"] == classes["cbo"].max()
    assert values["tcc_count"] == (classes["tcc"] >= 0).sum() < len(classes)
    assert {m.name for m in metrics if m.aggregation != "ratio"} == set(values)
    entities = {reading.entity for reading in readings}
    assert "org.jfree.data.time.TimeTableXYDataset#<init>" in entities
    assert "org.jfree.data.time.TimeTableXYDataset#clear" in entities
    members = classes["class"][~classes["class"].str.contains(r"\$(?:Anonymous|\d)")]
    assert {r.entity for r in readings if r.level == "class"} - {""} == {
        name.replace("$", ".") for name in members
    }


def test_sonarqube_pages_of_an_older_and_a_newer_server():
    tree, issues = (
        json.loads((SAVED / f"sonarqube/{name}.json").read_bytes())
        for name in ("component_tree", "issues_search")
    )
    readings, findings = report_from([tree], [issues])
    files = {c["path"] for c in tree["components"] if c["path"].endswith(".java")}
    assert {reading.path for reading in readings} >= files
    assert not any(reading.values for reading in readings), "coverage is never taken"
    assert len(findings) == 72
    path = "src/test/java/com/petclinic/service/ServiceCoverageTest.java"
    assert ("java:S8694", "MINOR", path, 134) in [finding[:4] for finding in findings]
