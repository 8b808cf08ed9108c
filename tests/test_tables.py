import csv

from agentdebt.tables.dictionary import dictionary
from agentdebt.tables.findings import DROPPED


def test_the_data_dictionary_is_current(root):
    assert (root / "docs/tables.md").read_text() == dictionary() + "\n", "run `make docs`"


def test_text_stays_text_in_a_spreadsheet_and_reads_back_whole(tmp_path):
    texts = ["'=quoted", "-1+1", "=SUM(A1)", "@x", "NA", 'a,"b"\nc', None]
    DROPPED.write([{"path": text} for text in reversed(texts)], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as stream:
        cells = [row["path"] for row in csv.DictReader(stream)]
    assert cells == ["''=quoted", "'-1+1", "'=SUM(A1)", "'@x", "NA", 'a,"b"\nc', ""]
    assert [row["path"] for row in DROPPED.rows(tmp_path / "t.csv")] == texts
