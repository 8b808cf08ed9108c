"""The section that sets Replay against Field, from synthetic tables."""

import pytest
from reports import project

from agentdebt.core.report.study import WrittenTables
from agentdebt.field import tables as field
from agentdebt.replay.tables.answers import ANSWERS
from agentdebt.replay.tables.findings import PROJECTS
from agentdebt.study.comparison import read_comparison, write_comparison


def answer(difference, typical, **more):
    ends = {"low": difference - 1, "high": difference + 1, "verdict": "more", "n": 30}
    return {"analyzer": "syntax", "difference": difference, "typical": typical} | ends | more


@pytest.fixture
def compared(tmp_path, root):
    def compare(replay, fields):
        tables = {ANSWERS.path: replay, field.ANSWERS.path: fields, PROJECTS.path: [project()]}
        for table in (declared := (ANSWERS, field.ANSWERS, PROJECTS, field.REPOSITORIES)):
            (file := tmp_path / table.path).parent.mkdir(exist_ok=True)
            table.write(tables.get(table.path, []), file)
        written = WrittenTables(tmp_path, [table.file for table in declared])
        results = read_comparison(written, root / "resources/metrics.csv", "Test", 0.05)
        (section := tmp_path / "comparison/section.html").parent.mkdir()
        write_comparison(results, section, tmp_path)
        return results.rows, section.read_text()

    return compare


def test_both_studies_are_on_the_scale_of_their_own_typical_change(compared, tmp_path):
    rows, section = compared(
        [answer(2, 4, model="a", metric=name) for name in ("cyclomatic", "cognitive", "cbo")],
        [
            answer(30, 10, cohort="b", measure="cognitive"),
            answer(5, 10, cohort="b", measure="cyclomatic_python"),
            answer(5, 0, cohort="b", measure="cbo_python"),
            answer(5, 10, cohort="b", measure="churn", analyzer=None),
        ],
    )
    assert [(row["label"], row["author"], row["share"], row["share_high"]) for row in rows] == [
        ("Cognitive complexity", "a", 0.5, 0.75),
        ("Cognitive complexity", "b", 3, 3.1),
        ("Cyclomatic complexity", "a", 0.5, 0.75),
        ("Cyclomatic complexity", "b, Python", 0.5, 0.6),
    ]
    assert "comparison/figures/comparison.pdf" in section
    assert "SYNTHETIC DATA" in (tmp_path / "comparison/figures/comparison.svg").read_text()


def test_without_a_shared_metric_it_says_so(compared):
    rows, section = compared([answer(2, 4, model="a", metric="cognitive")], [])
    assert (rows, "No metric of debt has an answer in both" in section) == ([], True)
