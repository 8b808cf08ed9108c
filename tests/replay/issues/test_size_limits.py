"""Past a stated size, a user's file or an issue is refused, within a bound on memory."""

import json
import zipfile
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet
import pytest
from histories import A, java, tasks_of
from memory import memory_below

from agentdebt.archive import container
from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners.paths import with_repository_paths
from agentdebt.core.io.records import json_stream, read_records
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.tables.stages import REPORTED
from agentdebt.study.load import load_study

MB = 1_000_000


def of_gigabytes(file, start):
    """The rest is a hole, which takes no room on the disk and reads as zeros."""
    with file.open("wb") as stream:
        stream.write(start)
        stream.truncate(3000 * MB)
    return file


def test_an_oversized_issue_is_excluded_and_its_text_is_not_kept(repository, tmp_path, warnings):
    repository.commit({A: java(0)})
    for number in (1, 2, 3):
        repository.commit({A: java(number)}, f"AB-{number}")
    edit = {"at": datetime(2019, 1, 1, tzinfo=UTC), "field": "title", "before": "x" * (MB + 1)}
    rows = [
        {"issue": "AB-1", "title": "t", "description": "x" * (MB - 1)},
        {"issue": "AB-2", "title": "t", "description": "x" * MB},
        {"issue": "AB-3", "title": "t", "edits": [edit]},
        {"issue": "B" * 201, "title": "t"},
    ]
    write_issues(rows, "tracker", tmp_path / "reported")
    reported = REPORTED.rows(tmp_path / "reported")
    assert [(row["description"], row["edits"]) for row in reported[1:3]] == [(None, None)] * 2
    reasons = [task["excluded"] for task in tasks_of(repository, reported)]
    assert reasons == [None, "issue_too_large", "issue_too_large", "invalid_row"]
    assert any("over 1,000,000 characters; shorten it. AB-2 is left out" in w for w in warnings())


def test_a_csv_row_of_gigabytes(tmp_path):
    with (
        memory_below(300),
        pytest.raises(UserError, match="line 3: a row may have 100,000,000 characters"),
    ):
        list(read_records(of_gigabytes(tmp_path / "a.csv", b"key,title\n1,t\n2,")))


def test_a_json_row_past_the_limit(tmp_path):
    with (tmp_path / "a.jsonl").open("w") as stream:
        stream.writelines(['{"key": 1}\n{"key": "', *["x" * MB] * 101])
    with (
        memory_below(300),
        pytest.raises(UserError, match="line 2: a row may have 100,000,000 characters"),
    ):
        list(read_records(tmp_path / "a.jsonl"))
    (tmp_path / "a.jsonl").unlink()


def test_a_parquet_row_past_the_limit_is_not_unpacked(tmp_path):
    table = pa.table({"title": ["x" * 101 * MB]})
    options = {"use_dictionary": False, "write_statistics": False}
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", **options)
    with (tmp_path / "a.parquet").open("r+b") as stream:  # Unpacking would now fail otherwise.
        stream.seek(4)
        stream.write(bytes(1000))
    with pytest.raises(UserError, match="row group 1: a row may have"):
        next(read_records(tmp_path / "a.parquet"))


def test_damaged_json_is_refused_without_reading_on(tmp_path):
    with (
        memory_below(10),
        pytest.raises(UserError, match="line 2, column 9: this is not valid JSON"),
    ):
        list(read_records(of_gigabytes(tmp_path / "a.json", b'[{"key": 1},\n{"key": ')))


def test_a_json_array_on_one_line_is_never_held_whole(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"title": "x" * 100_000}] * 300))
    with memory_below(10):
        assert sum(1 for _ in read_records(tmp_path / "a.json")) == 300


@pytest.mark.parametrize("indent", [None, 1])
def test_json_reads_alike_wherever_a_chunk_ends(tmp_path, monkeypatch, indent):
    rows = [{"a": -12345.5e10, "b": [True, None, float("-inf")], "c": '\\"\xe9\U0001f600' * 9}] * 3
    (tmp_path / "a.json").write_text(json.dumps(rows, indent=indent) + json.dumps(rows[0]))
    for size in range(1, 120):
        monkeypatch.setattr(json_stream, "_CHUNK", size)
        assert [record.fields for record in read_records(tmp_path / "a.json")] == [*rows, rows[0]]


def test_a_study_file_of_gigabytes(tmp_path):
    with memory_below(10), pytest.raises(UserError, match="over 1,000,000 bytes"):
        load_study(of_gigabytes(tmp_path / "study.yaml", b"projects:"))


def test_aliases_that_multiply(tmp_path):
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 10))
    (tmp_path / "study.yaml").write_text("\n".join(["a0: &a0 []", *levels]))
    with pytest.raises(UserError, match=r"line 7 .* over 200,000 values"):
        load_study(tmp_path / "study.yaml")


def test_paths_of_very_many_folders(tmp_path):
    path = "a/" * 20_000 + "A.java"
    report = Report([Reading("file", "", path, {})], [])
    assert with_repository_paths(report, ["A.java"]) == report
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(path, "")
    with memory_below(10), pytest.raises(UserError, match="no plain path"):
        container.verify(tmp_path / "a.zip")


def test_a_list_of_checksums_that_inflates(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(container.CHECKSUMS, b"\n" * 5 * MB)
    with memory_below(20), pytest.raises(UserError, match="SHA256SUMS is missing or altered"):
        container.verify(tmp_path / "a.zip")
