import csv

import pyarrow.parquet

from agentdebt.core.tables import table
from agentdebt.replay.tables.findings import DROPPED
from agentdebt.replay.tables.stages import REPORTED
from agentdebt.study.dictionary import dictionary


def test_the_data_dictionary_is_current(root):
    assert (root / "docs/reference/tables.md").read_text() == dictionary() + "\n", "run `make docs`"


def test_text_stays_text_in_a_spreadsheet_and_reads_back_whole(tmp_path):
    texts = ["'=quoted", "-1+1", "=SUM(A1)", "@x", "NA", 'a,"b"\nc', None]
    DROPPED.write([{"path": text} for text in reversed(texts)], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as stream:
        cells = [row["path"] for row in csv.DictReader(stream)]
    assert cells == ["''=quoted", "'-1+1", "'=SUM(A1)", "'@x", "NA", 'a,"b"\nc', ""]
    assert [row["path"] for row in DROPPED.rows(tmp_path / "t.csv")] == texts


def test_a_table_is_written_and_streamed_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_GROUP_CHARACTERS", 1000)
    rows = [{"issue": key, "title": key * 500} for key in "abcde"]
    REPORTED.write_sorted(rows, tmp_path / "reported")
    assert pyarrow.parquet.ParquetFile(tmp_path / "reported").num_row_groups == 3
    assert list(REPORTED.stream(tmp_path / "reported", ["issue", "title"])) == rows
