"""A benchmark's fail-to-pass tests, in the shapes in which programs save them."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from studies import write_lines

from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.tables.stages import REPORTED

NAMES = ["shop:org.example.CartTest", "org.example.TillTest#adds[1, 'a' 'b'; é]", "x.Y.z"]
RESULTS = {name: {"test": "FAIL", "fix": "PASS"} for name in NAMES}
ROW = {"instance_id": "t-1", "problem_statement": "Wrong", "base_commit": "a", "fix_commit": "b"}


def listed(file):
    write_issues(read_issues(file), file.name, file.with_name("reported"))
    return [row["fail_to_pass"] for row in REPORTED.rows(file.with_name("reported"))]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("FAIL_TO_PASS", NAMES),
        ("FAIL_TO_PASS", json.dumps(NAMES)),
        ("fail_to_pass", str(np.array(NAMES, dtype=object))),
        ("f2p_tests", RESULTS),
        ("f2p_tests", json.dumps(RESULTS)),
    ],
)
def test_every_shape_gives_the_names_as_they_are(tmp_path, warnings, suffix, column, cell):
    rows, file = [ROW | {column: cell}, ROW | {"instance_id": "t-2"}], tmp_path / f"i.{suffix}"
    if suffix == "jsonl":
        write_lines(file, rows)
    else:
        getattr(pd.DataFrame(rows), f"to_{suffix}")(file, index=False)
    assert listed(file) == [NAMES, None]
    assert not warnings()


@pytest.mark.parametrize("kind", [None, pa.map_(pa.string(), pa.string())])
def test_in_parquet_a_row_keeps_only_its_own_keys(tmp_path, kind):
    rows = pa.Table.from_pylist([ROW, ROW | {"instance_id": "t-2"}])
    tests = pa.array([{"a.A": "PASS"}, {"b.B": "PASS"}], kind)
    pyarrow.parquet.write_table(rows.append_column("f2p_tests", tests), tmp_path / "i.parquet")
    assert listed(tmp_path / "i.parquet") == [["a.A"], ["b.B"]]


@pytest.mark.parametrize("cell", [[], "[]", {}, "", "nan", None])
def test_no_tests_are_missing(tmp_path, warnings, cell):
    assert listed(write_lines(tmp_path / "i.jsonl", [ROW | {"FAIL_TO_PASS": cell}])) == [None]
    assert not warnings()


@pytest.mark.parametrize("cell", ['["a.A", "b.', "['a.A' ... 'z.Z']", "a.A, b.B", [1], 3])
def test_what_is_no_list_is_told_and_not_guessed(tmp_path, warnings, cell):
    assert listed(write_lines(tmp_path / "i.jsonl", [ROW | {"FAIL_TO_PASS": cell}])) == [None]
    assert "i.jsonl, line 1: the fail-to-pass tests are no list of names" in warnings()[0]
