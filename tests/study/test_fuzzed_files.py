"""Whatever a user's file holds, its reader gives rows or a `UserError`. Samples are synthetic."""

import io
import json
import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet
import pytest
import yaml
from benchmark_rows import gitbug, multi_swe_bench
from mutations import versions

from agentdebt.archive import container
from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.scanners import codescene, dv8, jasome, understand
from agentdebt.code.analyzers.scanners.paths import with_repository_paths
from agentdebt.code.languages.java.language import JAVA
from agentdebt.core.rating.items import View
from agentdebt.core.rating.sheets import read_labels
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field import aidev
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.patches.recorded import read_predictions
from agentdebt.replay.patches.tested import read_test_results
from agentdebt.replay.squad.extract import extract
from agentdebt.replay.squad.layouts import LAYOUTS
from agentdebt.replay.squad.releases import squad_releases
from agentdebt.review.config import CorpusFile
from agentdebt.review.files import read_comments
from agentdebt.study.load import load_study
from agentdebt.study.protocol.frozen import FrozenProtocol

ROUNDS = 40

DAY = "2019-03-14T10:00:00+00:00"
ISSUES_CSV = b"""\
Issue key,Summary,Description,Status,Labels,Labels,Created,Resolved
AB-1,One,"Two
lines",Closed,a,b,14/02/2019 10:00,10/Jan/19 1:42 PM
AB-2,Two,,Open,"['c']",,01/02/2019,1551398400
"""
SQUAD_ISSUES = b"project_name,issue_id,title,state\na#b,12,One,closed\na#b,13,Two,open\n"
PARAGRAPH = {"type": "paragraph", "content": [{"type": "text", "text": "Text", "marks": []}]}
HEADING = {"type": "heading", "attrs": {"level": 2}, "content": []}
RICH = {"type": "doc", "content": [PARAGRAPH, HEADING]}
FLAT = [
    {"number": 1, "title": "One", "body": RICH, "labels": "[1]", "created": DAY, "state": "closed"},
    {"instance_id": "x-1", "problem_statement": "Two", "base_commit": "a", "patch": "p"},
]
CHANGE = {"id": "1", "created": DAY, "items": [{"field": "summary", "fromString": "Old"}]}
FIELDS = {"summary": "One", "description": RICH, "labels": ["a"], "created": DAY}
FIELDS |= {"status": {"name": "Closed"}, "resolution": {"name": "Fixed"}}
JIRA = {
    "total": 1,
    "issues": [{"key": "A-1", "fields": FIELDS, "changelog": {"histories": [CHANGE]}}],
}
GITHUB = [
    {"number": 1, "title": "One", "body": "Text", "state": "closed", "labels": [{"name": "a"}]}
    | {"user": {}, "repository_url": "https://api.github.com/repos/a/b", "closed_at": DAY}
]
PREDICTIONS = {"x-1": {"model_patch": "diff", "project": "p"}, "x-2": {"model_patch": None}}
RESULTS = [{"resolved_ids": ["x-1"], "unresolved_ids": [2]}, {"instance_id": 2, "resolved": False}]
PULL = {"org": "a", "repo": "b", "number": 1}
WRAPPED = [PULL | {"fix_patch": "diff"}, {"instance_id": 2, "model_patch": {"patch": "diff"}}]
WRAPPED += [{"instance_id": "a/b:pr-3", "test_result": {"git_patch": "diff"}}]
REPORTS = [PULL | {"valid": False}, {"resolved": ["a/b:pr-2"]}]
CASE = "case-0123456789ab"
SHEET = f'case,answer,note\n{CASE},yes,"A, note"\ncase-ba9876543210,,\n'.encode()
COMMENTS = [
    {"code": "+x", "comment": "Why?", "repo": "b", "pr_number": 1, "comment_id": 2}
    | {"created_at": "14/02/2019", "category": "functional", "subcategory": "logical"}
]
STUDY = b"""\
projects:
  a:
    repository: .
    issues: {jira: "https://example.invalid", key: A}
    releases: {pattern: 'v(\\d+)'}
models:
  m: &m {agent: command, command: c, model: x, serve: {gpus: 1}, repetitions: 2}
  n: {<<: *m, model: y}
  r: {agent: recorded, predictions: .}
analyzers: [dv8]
dv8: {command: [./dv8, a]}
budget: {tokens: 5}
audit: {raters: 2, labels: here, margin: 0.1}
field: {repositories: {c: {github: o/c}}, api: github, since: "2020-01-01"}
review: {corpus: {file: .}, models: {e: {model: x, endpoint: "http://example.invalid"}}}
archive: {creators: [{name: A group}], license: MIT}
"""
UNDERSTAND = b"""\
Kind,Name,File,CountLine,CountLineCode,PercentLackOfCohesion
File,A.java,A.java,40,30,
Public Class,p.A<T>,A.java,38,28,50
Public Method,p.A.run(int),A.java,12,10,
"""
JASOME = b"""\
<?xml version="1.0" encoding="UTF-8"?>
<Project><Packages><Package name="p"><Classes>
<Class name="A" sourceFile="A.java" lineStart="1" lineEnd="9">
<Metrics><Metric name="TLOC" value="8"/></Metrics>
<Methods><Method name="void run()" constructor="false"/></Methods></Class>
<Class name="A.B" sourceFile="A.java"/>
</Classes></Package></Packages></Project>
"""
SMELL = {"category": "Large Method", "functions": [{"start-line": 4, "details": "Long"}]}
CODESCENE = [{"path": "A.java", "score": 8.5, "review": [SMELL]}]
MATRIX = {"variables": ["A.java", "B.java"], "cells": [{"src": 0, "dest": 1}]}
SUMMARY = b"<p>all the files, the Decoupling Level is 33%, and the Propagation Cost is 7.5%</p>"
PATTERNS = b"Type,InstanceCount,DistinctFileCount\nClique,1,2\nTotal,1,2\n"
SQUAD = b"""\
project_name,release,metric_type,file,priority,filename,class_wmc,measures_ncloc
a#b,1.9,class,A.java,1,A.java,10,
a#b,1.9,measure,A.java,3,A.java,,100
"""
AIDEV = {"id": 7, "pr_id": 7, "number": 1, "agent": "a", "repo_url": "repos/a/b", "user": "u"}
AIDEV |= dict.fromkeys(("created_at", "merged_at", "submitted_at"), DAY) | {"state": "APPROVED"}
AIDEV |= {"sha": "a", "author": "u", "message": "m", "filename": "a.py", "patch": "+x"}
AIDEV |= {"additions": 1, "deletions": 0}
PROTOCOL = {"settings": {"alpha": "0.05"}, "prompt": {}, "tools": {}, "sample": {}}


def issues(file):
    write_issues(read_issues(file), file.name, file.with_name("reported"))


def comments(file):
    return list(read_comments(file, CorpusFile(file=file)))


def sheet(file):
    return read_labels([file], ["yes"], {CASE: View(CASE, CASE, {"yes": "yes"})})


def aidev_table(file):
    (index := file.with_name("index")).unlink(missing_ok=True)
    aidev.write_index({file.stem: file}, None, index)


def tool(read):
    def checked(file):
        """What is read must fit a table, too."""
        report = with_repository_paths(read(file), ["A.java"])
        assert all(math.isfinite(v) for reading in report.readings for v in reading.values.values())
        texts = [text for f in report.findings for text in (f.rule, f.priority, f.path, f.message)]
        pa.array(texts + [reading.path for reading in report.readings], pa.string())
        pa.array([finding.line for finding in report.findings], pa.int64())

    return checked


def dv8_folder(file):
    for name, content in (
        ("dependency.json", json.dumps(MATRIX).encode()),
        ("analysis-summary.html", SUMMARY),
    ):
        if name != file.name:
            file.with_name(name).write_bytes(content)
    return dv8.read(file.parent)


@cache
def metrics_of(analyzer):
    return read_catalogue(Path(__file__).parents[2] / "resources/metrics.csv", [analyzer])


def squad(file):
    metrics, kept = metrics_of(file.stem), file.with_name("kept")
    extract(file, LAYOUTS[file.stem].wanted(metrics), ["a#b"], kept)
    return squad_releases(kept, "a#b", file.stem, [{"tag": "1.9", "position": 0}], metrics, JAVA)


def parquet(_):
    rows = pa.table({"key": ["1"], "title": ["One"], "labels": [["a"]], "created": [DAY]})
    rows = rows.set_column(3, "created", rows["created"].cast(pa.timestamp("us", "UTC")))
    pyarrow.parquet.write_table(rows, stream := io.BytesIO(), compression="none")
    return stream.getvalue()


def frozen(file):
    FrozenProtocol(frozen_at=DAY, already_there=[], protocol=PROTOCOL).write(file)
    return json.loads(file.read_bytes())


def archive(file):
    file.with_name("member").write_text("content")
    container.write([("a/b", file.with_name("member"))], file)
    return file.read_bytes()


# A sample is text, a document, or a function that makes a binary file or a document.
READERS = {
    "issues.csv": (issues, ISSUES_CSV),
    "issue_data.csv": (issues, SQUAD_ISSUES),
    "issues.json": (issues, FLAT),
    "jira.json": (issues, JIRA),
    "github.json": (issues, GITHUB),
    "issues.parquet": (issues, parquet),
    "predictions": (read_predictions, PREDICTIONS),
    "results.json": (lambda file: read_test_results(file, {"p": ["x-1", "2"]}), RESULTS),
    "multi-swe-bench.json": (issues, [multi_swe_bench(9, 3, 4)]),
    "gitbug.json": (issues, [gitbug("b" * 40, 3, -4)]),
    "listed.json": (issues, [FLAT[1] | {"FAIL_TO_PASS": '["a.B#c"]'}]),
    "wrapped.json": (read_predictions, WRAPPED),
    "report.json": (lambda file: read_test_results(file, {"b": ["a__b-1", "a__b-2"]}), REPORTS),
    "rater-1.csv": (sheet, SHEET),
    "comments.json": (comments, COMMENTS),
    "study.yaml": (load_study, STUDY),
    "values.yaml": (load_study, yaml.safe_load(STUDY)),
    "understand.csv": (tool(understand.read), UNDERSTAND),
    "jasome.xml": (tool(jasome.read), JASOME),
    "codescene.json": (tool(codescene.read), CODESCENE),
    "dependency.json": (tool(dv8_folder), MATRIX),
    "analysis-summary.html": (tool(dv8_folder), SUMMARY),
    "anti-pattern-summary.csv": (tool(dv8_folder), PATTERNS),
    **{f"{analyzer}.csv": (squad, SQUAD) for analyzer in LAYOUTS},
    **{f"{table}.json": (aidev_table, [AIDEV]) for table in aidev.TABLES},
    "study.frozen.json": (FrozenProtocol.read, frozen),
    "archive.zip": (container.verify, archive),
}


# Arrow prints that it cannot decode a row of the wrong width, and then refuses it.
@pytest.mark.filterwarnings("ignore:.*_Damage:pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    file, (read, sample) = tmp_path / name, READERS[name]
    sample = sample(file) if callable(sample) else sample
    contents = versions(sample, Random(name), ROUNDS, file.suffix in (".parquet", ".zip"))
    file.write_bytes(next(contents))
    read(file)
    for content in contents:
        file.write_bytes(content)
        with suppress(UserError):
            read(file)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("jira.json", {"key": "A-1", "fields": {"created": "0001-01-01T00:00+09:00"}}, "range"),
        ("jira.json", {"key": "A-1", "fields": {"labels": [{}]}}, "not as the tracker's API"),
        ("codescene.json", {"path": "A.java", "review": [{"category": []}]}, "not a review"),
        ("dependency.json", MATRIX | {"variables": [1, 2]}, "not a matrix"),
        ("dependency.json", MATRIX | {"cells": [{"src": -1, "dest": 0}]}, "not a matrix"),
        ("understand.csv", UNDERSTAND.replace(b"40", b"9" * 400), "not a plain number"),
        ("study.frozen.json", b"[" * 3000, "damaged"),
        ("predictions", b'{"a": ' + b"[" * 3000, "not valid JSON"),
        ("predictions", b'{"a": ' + b"9" * 5000 + b"}", "not valid JSON"),
        ("comments.json", [COMMENTS[0] | {"pr_number": "2.000"}], "no whole number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_longer_fuzzing_found(tmp_path, name, content, cause):
    file = tmp_path / name
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with pytest.raises(UserError, match=cause):
        READERS[name][0](file)


def test_odd_cells_stay_text(tmp_path):
    text = {"type": "text", "text": "a\ud800"}
    body = {"type": "heading", "attrs": {"level": 10**12}, "content": [text]}
    (tmp_path / "a.json").write_text(json.dumps({"key": 1, "body": body, "labels": "[{[]}]"}))
    (issue,) = read_issues(tmp_path / "a.json")
    assert (issue["description"], issue["labels"]) == ("###### a?", ["[{[]}]"])


def test_an_empty_file_of_comments_is_named(tmp_path, warnings):
    (tmp_path / "a.csv").touch()
    assert comments(tmp_path / "a.csv") == []
    assert "a.csv holds no comments" in warnings()[0]
