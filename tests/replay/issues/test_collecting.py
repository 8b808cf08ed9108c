"""Issues come out in the order of their keys, once each, however they are divided on disk."""

import random

import pyarrow as pa
import pyarrow.parquet
import pytest

from agentdebt.core.tables import sorting
from agentdebt.replay.issues import collect
from agentdebt.replay.issues.restricted import RESTRICTED
from agentdebt.replay.tables.stages import REPORTED


@pytest.fixture(params=[1, 2000, 20_000, 10**9])
def part_bytes(request, monkeypatch):
    for module in (sorting, collect):
        monkeypatch.setattr(module, "PART_BYTES", request.param)
    monkeypatch.setattr(collect, "_BATCH_ROWS", 3)
    return request.param


@pytest.mark.parametrize("distinct", [1, 20, 10_000])
def test_sorting_on_disk_is_pythons_stable_sort(part_bytes, distinct):
    chance = random.Random(distinct)
    rows = [
        {"key": chance.choice("a\xe9B") + str(chance.randrange(distinct)), "text": "x" * at}
        for at in range(400)
    ]
    parts = sorting.sort_on_disk(pa.Table.from_pylist(rows).to_batches(7), "key")
    assert pa.concat_tables(parts).to_pylist() == sorted(rows, key=lambda row: row["key"])


def test_rows_that_tie_are_never_held_all_at_once(monkeypatch):
    monkeypatch.setattr(sorting, "PART_BYTES", 10_000)
    table = pa.table({"key": ["same"] * 1000, "text": ["x" * 1000] * 1000})
    batches = (pa.RecordBatch.from_pylist([row]) for row in table.to_pylist())
    assert max(map(len, sorting.sort_on_disk(batches, "key"))) <= 12


def test_copies_of_an_issue_meet_wherever_they_stand(part_bytes, tmp_path):
    rows = [{"issue": f"A-{number}", "title": "t" * 300} for number in range(10, 60)]
    rows += [
        *reversed(rows),
        {"issue": "a-20", "title": "t" * 300},
        {"issue": "A-30", "title": "another", "skipped": "open"},
        {"issue": "a-40", "problem": RESTRICTED},
    ]
    placed = (row | {"place": f"line {line}"} for line, row in enumerate(rows, 1))
    collect.write_issues(placed, "source", tmp_path / "reported")
    written = {row["issue"]: row for row in REPORTED.rows(tmp_path / "reported")}
    file = pyarrow.parquet.ParquetFile(tmp_path / "reported")
    assert list(written) == [f"A-{number}" for number in range(10, 60)]
    assert file.metadata.num_rows == 50
    assert (file.num_row_groups == 1) == (part_bytes == 10**9)
    assert {key: row["problem"] for key, row in written.items() if row["problem"]} == {
        "A-20": "line 101 gives the same issue differently; keep one",
        "A-30": "line 102 gives the same issue differently; keep one",
        "A-40": RESTRICTED,
    }
    assert [written[key]["place"] for key in ("A-10", "A-59")] == ["line 1", "line 50"]
    assert written["A-30"]["skipped"] is written["A-40"]["title"] is None
