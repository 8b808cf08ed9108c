"""Reports of hand-made, synthetic tables, and reading a report as a reader does."""

import csv
import re
from html import unescape
from pathlib import Path

from agentdebt.core.report.study import WrittenTables
from agentdebt.replay.report.page import write_report
from agentdebt.replay.report.results import read_results
from agentdebt.replay.tables import audit, findings
from agentdebt.study.tables import all_tables

_TABLES = {Path(own.path).stem: own for own in all_tables() if own.path.startswith("tables/")}
_METRIC = ["metric", "label", "worse", "primary", "one", "two"]
METRICS = [
    ("debt", "Technical debt (minutes)", "higher", "true", "x", "x"),
    ("health", "Code health", "lower", "true", "x", ""),
    ("lines", "Lines", "neither", "true", "x", ""),
    ("tests", "Tests", "lower", "false", "x", ""),
]
FEW_PROJECTS = "too few projects: 4, where a rank test needs 6 to reach p < 0.05"


def project(name="p", **values):
    counts = dict.fromkeys(("open", "pull_requests", "quoting_tasks"), 0)
    counts |= {"issues": 10, "tasks": 10, "released_tasks": 10, "releases": 3}
    return {"project": name, "synthetic": True, "language": "java"} | counts | values


def patches(model, **counts):
    return dict.fromkeys(findings.PATCH_COUNTS.values, 0) | {"model": model} | counts


def comparison(hypothesis="H02b", model="a", metric="debt", verdict="higher", **values):
    """A row of tests.csv: by default a model against the human, and both tests agree."""
    sign, found = -1 if verdict == "lower" else 1, verdict in ("higher", "lower")
    row = {"hypothesis": hypothesis, "variant": "registered", "scope": "all", "model": model}
    row |= {"analyzer": "one", "metric": metric, "contrast": f"{model} - human"}
    row |= {"primary": metric != "tests", "n": 40, "projects": 8, "verdicts_differ": False}
    row |= {"verdict": verdict, "calibrated_verdict": verdict}
    if verdict == "identical":
        return row | {"difference": 0, "not_testable": "no variation"} | values
    if verdict == "not_testable":
        return row | dict.fromkeys(("not_testable", "calibrated_not_testable"), "no pairs") | values
    row |= {"p": 0.01 if found else 0.5, "finding": "robust" if found else "none"}
    low, high = sorted((sign * 1.5, sign * 3))
    row |= {"difference": sign * 2, "difference_low": low, "difference_high": high}
    row |= {"effect_measure": "rank_biserial", "effect_size": sign * 0.5}
    return row | values


def in_both_scopes(*rows):
    return [row | {"scope": scope} for row in rows for scope in ("all", "production")]


def report(folder, models=("a",), title="Test", metrics=METRICS, **tables):
    """Each keyword is a table's name with its rows. The other tables are empty."""
    (folder / "tables").mkdir(parents=True)
    tables = {"projects": [project()]} | tables
    for name, table in _TABLES.items():
        table.write(tables.pop(name, []), folder / table.path)
    assert not tables
    usual = {"category": "debt", "characteristic": "", "aggregation": "sum", "inject": "directly"}
    usual |= {"numerator": "", "denominator": "", "definition": "What it counts."}
    usual |= {"languages": "java", "by_language": ""}
    with (folder / "metrics.csv").open("w", newline="") as file:
        rows = ([*metric, *usual.values()] for metric in metrics)
        csv.writer(file).writerows([[*_METRIC, *usual], *rows])
    study = title, 0.05, None, list(models), ["one", "two"]
    is_audited = bool(audit.AUDIT.rows(folder / audit.AUDIT.path))
    written = [own.file for own in _TABLES.values() if is_audited or own.written != "audit"]
    results = read_results(WrittenTables(folder, written), folder / "metrics.csv", *study)
    write_report(results, folder / "report.html", folder / "figures")
    return Page(folder)


class Page:
    def __init__(self, results):
        self.folder, self.html = results, (results / "report.html").read_text()
        self.text = _text(self.html.partition("<body>")[2])

    def verdict(self, hypothesis):
        return _text(self._find(f'<section id="verdict-{hypothesis}">.*?</section>'))

    def answer(self, name):
        """The sentence that answers a question, without the question."""
        return _text(self._find(f'<p id="answer-{name}".*?</p>').partition("</span>")[2])

    @property
    def overview(self):
        body = self._find('<table id="overview".*?</table>').partition("</thead>")[2]
        return {own[0]: own[1:] for own in _rows(body)}

    def section(self, name):
        return _text(self._find(f'<h2 id="{name}">.*?(?=<h2|</main>)'))

    def rows(self, table):
        """Without the head. A heading within the table is a row of one cell."""
        body = self._find(f'<details id="table-{table}".*?</table>').partition("</thead>")[2]
        return _rows(body)

    @property
    def strays(self):
        """Python's words for a missing value, on the page, in a figure or in the LaTeX."""
        files = [*self.folder.glob("paper/*.tex"), *self.folder.glob("figures/*.svg")]
        # Matplotlib draws text as outlines, and repeats it in a comment.
        texts = [re.sub("<(?!!--)[^>]*>", "", file.read_text()) for file in files]
        return re.findall(r".{0,30}\b(?:nan|NaN|None|inf|NA)\b", "\n".join([self.text, *texts]))

    def _find(self, pattern):
        return re.search(pattern, self.html, re.DOTALL)[0]


def _rows(html):
    rows = re.findall("<tr>(.*?)</tr>", html, re.DOTALL)
    return [list(map(_text, re.findall("<t[hd].*?</t[hd]>", row, re.DOTALL))) for row in rows]


def _text(html):
    """With a hyphen for the minus sign, which is easier to type."""
    spaced = re.sub("<[^>]*>", " ", re.sub("</?(b|i|a|code|sub)( [^>]*)?>", "", html))
    return " ".join(unescape(spaced).replace("\N{MINUS SIGN}", "-").split())
