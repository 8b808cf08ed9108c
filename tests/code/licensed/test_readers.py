"""The four tools' files, on small ones written for these tests."""

import json

import pytest
from reading import metrics_of, of_entity, some, totals

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners import codescene, dv8, jasome, understand
from agentdebt.code.analyzers.scanners.paths import with_repository_paths
from agentdebt.core.runtime.user_messages import UserError

UNDERSTAND = """\
Kind,Name,File,CountLine,CountLineCode,Cyclomatic,SumCyclomatic,CountClassCoupled,\
PercentLackOfCohesion,CountDeclClass,RatioCommentToCode
File,A.java,src/p/A.java,40,30,,15,,,4,0.25
File,app.js,web/app.js,900,800,,99,,,,
Package,p,,40,30,,15,,,4,
Public Generic Class,p.A<T>,src/p/A.java,38,28,,6,3,50,,
TypeVariable,p.A.T,src/p/A.java,0,0,,0,0,0,,
Public Constructor,p.A.A(int),src/p/A.java,3,3,1,,,,,
Public Method,"p.A.run(java.util.Map<K,V>,int)",src/p/A.java,12,10,2,,,,,
Public Method,p.A.run(),src/p/A.java,4,4,3,,,,,
Private Method,p.A.run.(lambda_expr_1)(T),src/p/A.java,3,3,4,,,,,
Class,p.A.run.(Anon_1),src/p/A.java,3,3,,1,1,0,,
Public Method,p.A.run.(Anon_1).get(),src/p/A.java,2,2,1,,,,,
Class,p.A.run.Local,src/p/A.java,1,1,,0,0,0,,
Private Method,p.A.(lambda_expr_2),src/p/A.java,1,1,1,,,,,
Public Enum Type,p.A.Mode,src/p/A.java,6,6,,3,2,30,,
Public Method,p.A.Mode.next(),src/p/A.java,4,4,3,,,,,
Unknown Class,java.util.Map,src/p/A.java,,,,,77,,,
"""


def saved(folder, name, text):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


@pytest.mark.parametrize(
    "text",
    [
        UNDERSTAND,
        "\ufeffMetrics of A\n\n" + UNDERSTAND.replace("\n", "\r\n"),
        UNDERSTAND.replace("RatioCommentToCode", "Remarks").replace("0.25", "checked"),
        UNDERSTAND.replace("RatioCommentToCode", "AvgCountLineCode"),
        UNDERSTAND.replace(",", ";").replace("0.25", "0,25"),
    ],
)
def test_understand_counts_everything_once(tmp_path, text):
    report = understand.read(saved(tmp_path, "m.csv", text))
    expected = {"code_lines": 30, "cyclomatic": 15, "cbo": 6, "mean_cbo": 1.5, "lcom_share": 0.2}
    assert some(totals("understand", report), expected) == expected
    assert "knots" not in totals("understand", report)
    assert {(r.level, r.entity) for r in report.readings if r.entity} == {
        ("class", "p.A"),
        ("class", "p.A.Mode"),
        ("method", "p.A#<init>"),
        ("method", "p.A#run"),
        ("method", "p.A.Mode#next"),
    }
    run = of_entity("understand", report, "p.A#run")
    assert (run["cyclomatic"], run["code_lines"]) == (2 + 3 + 4 + 1, 10 + 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (UNDERSTAND.replace("Kind,Name,File", "Kind,Name,Other"), "ShowDeclaredInFile"),
        (UNDERSTAND.replace("CountLineCode", "countlinecode"), "letter case"),
        (UNDERSTAND.replace(",40,30,,15,,,4,0.25", ',"1,040",30,,15,,,4,'), "line 2: `1,040`"),
        (UNDERSTAND + UNDERSTAND, "src/p/A.java has 2 rows"),
        (UNDERSTAND.replace("File,A.java,src/p/A.java", "File,A.java,A.java"), "has 0 rows"),
    ],
)
def test_understand_refuses_what_would_give_a_wrong_sum(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        understand.read(saved(tmp_path, "m.csv", text))


def element(tag, metrics, *children, **attributes):
    listed = "".join(f'<Metric name="{name}" value="{value}"/>' for name, value in metrics.items())
    group = {"Project": "Packages", "Package": "Classes"}.get(tag, "Methods")
    named = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return (
        f"<{tag} {named}><Metrics>{listed}</Metrics><{group}>{''.join(children)}</{group}></{tag}>"
    )


def java_class(name, first, last, metrics, *methods):
    lines = {"lineStart": first, "lineEnd": last}
    return element("Class", metrics, *methods, name=name, sourceFile="./A.java", **lines)


INNER_CONSTRUCTOR = element("Method", {"VG": 2}, name="B B(int n)", constructor="true")
JASOME = element(
    "Project",
    {"TLOC": 39},
    element(
        "Package",
        {"TLOC": 39, "NOC": 4, "I": "0,25"},
        java_class(
            "A",
            *(1, 30, {"TLOC": 20, "WMC": 5, "LCOM*": 0.5, "MHF": 1.0}),
            element("Method", {"VG": 3}, name="public &lt;T&gt; T get(T t)", constructor="false"),
            INNER_CONSTRUCTOR,
        ),
        java_class("Local", 3, 5, {"TLOC": 3}),
        java_class("A.B", 10, 29, {"TLOC": 12, "LCOM*": 1.0}, INNER_CONSTRUCTOR),
        java_class("B.C", 20, 28, {"TLOC": 4, "LCOM*": "NaN"}),
        name="default",
    ),
)


def test_jasome_counts_nested_classes_and_their_constructors_once(tmp_path):
    report = jasome.read(saved(tmp_path, "m.xml", JASOME))
    expected = {"code_lines": 20, "cyclomatic": 5, "lcom_hs": 0.75, "instability": 0.25}
    assert some(totals("jasome", report), expected) == expected
    names = {"(default)", "A", "A#get", "Local", "A.B", "A.B#<init>", "A.B.C"}
    assert {reading.entity for reading in report.readings} - {""} == names


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE Project [<!ENTITY a "1">]>' + JASOME.replace('"39"', '"&a;"'), "DOCTYPE"),
        (JASOME[:-40], "not XML as JaSoMe writes it"),
        (JASOME.replace("sourceFile", "file"), "sourceFile"),
    ],
)
def test_jasome_refuses_entities_and_damage(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        jasome.read(saved(tmp_path, "m.xml", text))


COMMAND_LINE = {
    "score": 8.0,
    "review": [
        {
            "category": "Complex Method",
            "indication": 2,
            "functions": [
                {"title": "run", "details": "cc = 12", "start-line": 4},
                {"title": "stop", "details": "cc = 10", "start-line": 40},
            ],
        },
        {"category": "A Future Smell", "description": "Of the file"},
    ],
}
EDITOR = {
    "score": 8.0,
    "file-level-code-smells": [{"category": "A Future Smell", "details": "Of the file"}],
    "function-level-code-smells": [
        {"code-smells": [{"category": "Complex Method", "highlight-range": {"start-line": line}}]}
        for line in (4, 40)
    ],
}


@pytest.mark.parametrize("review", [COMMAND_LINE, EDITOR])
@pytest.mark.parametrize("layout", ["array", "lines", "folder"])
def test_codescene_leaves_a_file_without_a_score_out_of_the_mean(tmp_path, review, layout):
    reviews = {"src/A.java": review, "src/B.java": {"score": 10, "review": []}}
    reviews["src/I.java"] = {"score": None, "review": []}
    rows = [row | {"path": path} for path, row in reviews.items()]
    if layout == "folder":
        for path, row in reviews.items():
            saved(tmp_path, f"{path}.json", json.dumps(row, indent=2))
    else:
        text = json.dumps(rows) if layout == "array" else "\n".join(map(json.dumps, rows))
        saved(tmp_path, "reviews.json", text)
    report = codescene.read(tmp_path)
    expected = {"code_health": 9, "code_smells": 3, "complex_methods": 2, "brain_methods": 0}
    assert some(totals("codescene", report), expected) == expected
    assert {(f.rule, f.path, f.line) for f in report.findings} == {
        ("Complex Method", "src/A.java", 4),
        ("Complex Method", "src/A.java", 40),
        ("A Future Smell", "src/A.java", None),
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([COMMAND_LINE], "names no file"),
        ([COMMAND_LINE | {"path": "A.java"}] * 2, "reviewed twice"),
        ([{"path": "A.java", "score": 0}], "from 1 to 10"),
        ([{"path": "A.java", "error": "no licence"}], "not a review"),
    ],
)
def test_codescene_refuses_what_is_no_review(tmp_path, rows, cause):
    with pytest.raises(UserError, match=cause):
        codescene.read(saved(tmp_path, "reviews.json", json.dumps(rows)))


def test_codescene_gives_a_zero_for_each_smell_that_the_catalogue_counts():
    own = {name for metric in metrics_of("codescene") for name in metric.sources["file"]}
    assert own - {"score", "code-smells"} == set(codescene.CATEGORIES)


@pytest.fixture
def dv8_folder(tmp_path):
    cells = [{"src": a, "dest": b, "values": {"Call": 5}} for a, b in [(0, 1), (1, 0), (2, 0)]]
    matrix = {"variables": ["A.java", "B.java", "C.java"], "cells": cells}
    saved(tmp_path, "dependency.json", json.dumps(matrix, indent=2))
    saved(tmp_path, "metrics/decoupling-level.json", '{"decouplingLevel": "33.33%"}')
    saved(tmp_path, "metrics/propagation-cost.json", '{"propagationCost": "77,78 %"}')
    saved(tmp_path, "metrics/independence-level.json", '{"independenceLevel": "N/A"}')
    return tmp_path


def test_dv8_gives_shares_and_says_nothing_of_what_it_was_not_asked(dv8_folder):
    assert totals("dv8", dv8.read(dv8_folder)) == {
        "decoupling_level": 0.3333,
        "propagation_cost": 0.7778,
        "file_dependencies": 3,
        "max_fan_in": 2,
        "max_fan_out": 1,
    }
    summary = "Type,InstanceCount,DistinctFileCount\nClique,1,2\nTotal,1,2"
    saved(dv8_folder, "anti-pattern-summary.csv", summary)
    expected = {"cliques": 1, "clique_files": 2, "package_cycles": 0, "crossings": None}
    assert some(totals("dv8", dv8.read(dv8_folder)), expected) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("metrics/propagation-cost.json", '{"propagationCost": 0.7}', "not a percentage"),
        ("again/propagation-cost.json", '{"propagationCost": "1%"}', "keep one"),
        ("anti-pattern-summary.csv", "Type,InstanceCount,DistinctFileCount\nClique,1,2", "Total"),
        ("anti-pattern-summary.csv", "Type,InstanceCount,DistinctFileCount\nCycle,1,2", "`Type`"),
        ("dependency.json", '{"variables": [], "cells": []}', "the files that they are of"),
    ],
)
def test_dv8_refuses_what_it_cannot_be_sure_of(dv8_folder, name, text, cause):
    saved(dv8_folder, name, text)
    with pytest.raises(UserError, match=cause):
        dv8.read(dv8_folder)


@pytest.mark.parametrize(
    ("top", "separator"),
    [("", "/"), ("./", "/"), ("/home/me/core/", "/"), ("C:\\My Work\\", "\\"), (".\\", "\\")],
)
def test_paths_are_found_from_any_machine(top, separator):
    files = ["src/A.java", "core/src/A.java", "src/B.java"]
    readings = [Reading("file", "", top + path.replace("/", separator), {}) for path in files]
    assert [r.path for r in with_repository_paths(Report(readings, []), files).readings] == files


def test_paths_from_a_source_root_are_completed_and_strange_ones_stay():
    readings = [Reading("file", "", path, {}) for path in ("p/A.java", "p/B.java", "q/A.java")]
    report = with_repository_paths(Report(readings, []), {"src/p/A.java", "src/p/B.java"})
    assert [r.path for r in report.readings] == ["src/p/A.java", "src/p/B.java", "q/A.java"]
