"""The catalogue agrees with itself, with the analyzers, and with its page."""

import pandas as pd
import pytest
from measuring import STATES, fresh_state

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.glossary import glossary
from agentdebt.code.analyzers.registry import ANALYZERS
from agentdebt.code.languages.registry import named


@pytest.fixture(scope="module")
def rows(root):
    return pd.read_csv(root / "resources/metrics.csv", dtype=str).set_index("metric")


def test_it_covers_the_protocols_categories(rows):
    assert len(rows) >= 110
    assert rows[["syntax", "architecture", "pmd"]].notna().any(axis=1).sum() >= 60
    named = "complexity coupling cohesion duplication inheritance encapsulation coverage violations"
    assert set(rows["category"]) >= {*named.split(), "stability"}


def test_every_row_is_whole_and_distinct(rows):
    assert rows.index.is_unique
    assert rows["label"].is_unique
    assert rows["definition"].notna().all()
    assert rows[list(ANALYZERS)].notna().any(axis=1).all()
    assert set(rows["worse"]) == {"higher", "lower", "neither"}
    iso = {"modularity", "reusability", "analysability", "modifiability", "testability"}
    assert set(rows["characteristic"]) == iso
    rule = {"sum": "directly", "ratio": "by_terms", "mean": "by_terms"}
    rule |= dict.fromkeys(["max", "min", "rating"], "no")
    assert rows["aggregation"].map(rule).mask(rows["diff"].notna(), "no").equals(rows["inject"])


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_a_ratio_has_its_terms_from_the_same_analyzer(root, analyzer):
    metrics = read_catalogue(root / "resources/metrics.csv", [analyzer])
    sums = {metric.name for metric in metrics if metric.aggregation == "sum"}
    terms = {
        name for m in metrics if m.aggregation == "ratio" for name in (m.numerator, m.denominator)
    }
    assert metrics
    assert terms <= sums
    assert len({metric.name for metric in metrics}) == len(metrics)


@pytest.mark.parametrize("analyzer", STATES)
@pytest.mark.parametrize(
    ("key", "source"),
    [
        ("java", b"class A { int a; int f() { return a; } int g() { return a; } }"),
        ("python", b"class A:\n a = 1\n def f(s): return s.a\n def g(s): return s.a\n"),
    ],
)
def test_a_built_in_analyzer_measures_all_that_is_listed_for_it(
    root, analyzer, key, source, monkeypatch
):
    """Else a misspelt name would be a zero for ever."""
    monkeypatch.setattr("agentdebt.code.analyzers.syntax.state._VALUE", None)  # Zeros stay.
    long = source.replace(b"return", b"return" + b" 1 +" * 60)  # so that it has duplicates
    state = fresh_state({"A": long}, analyzer, language=named(key))
    measured = state._totals.values() if analyzer == "syntax" else state.values()
    listed = read_catalogue(root / "resources/metrics.csv", [analyzer], [key])
    assert measured.keys() == {metric.name for metric in listed if metric.aggregation != "ratio"}


def test_a_ratio_of_what_the_languages_count_differently_is_such_a_metric_too(rows):
    apart = set(rows.index[rows["by_language"].notna()])
    ratios = rows[rows["numerator"].isin(apart) | rows["denominator"].isin(apart)]
    assert {"wmc", "mean_cbo"} <= set(ratios.index) <= apart


def test_only_a_study_of_several_languages_names_a_metric_by_language(root):
    def listed(analyzer, *languages):
        metrics = read_catalogue(root / "resources/metrics.csv", [analyzer], languages)
        return {metric.name: metric for metric in metrics}

    both = listed("syntax", "python", "java")
    assert "cyclomatic" in listed("syntax", "python", "python").keys() - both.keys()
    assert "cyclomatic" in listed("ck", "python", "java")  # It reads only Java.
    assert (both["wmc_java"].numerator, both["wmc_java"].denominator) == (
        "cyclomatic_java",
        "classes",
    )
    assert both["erosion_python"].span == 1
    assert both[both["erosion_python"].numerator].measured_as == "erosion_sum"


def test_the_page_is_current(root):
    page = glossary(root / "resources/metrics.csv")
    assert (root / "docs/reference/metrics.md").read_text() == page + "\n", "run `make docs`"


@pytest.mark.parametrize(("languages", "end"), [(["java"], ""), (["java", "python"], " in Java")])
def test_a_label_says_if_only_one_of_a_studys_languages_has_the_metric(root, languages, end):
    debt, *_ = read_catalogue(root / "resources/metrics.csv", ["sonarqube"], languages)
    assert debt.label == f"Technical debt (minutes){end}"
