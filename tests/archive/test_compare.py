"""When two tables are the same."""

import pytest

from agentdebt.archive.compare import compare
from agentdebt.core.tables.table import Table, integer, number, text

ROW = {"name": "a", "n": 10**12, "slope": 0.25, "p_bh": 1e-20}
COLUMNS = {"n": integer(""), "slope": number(""), "p_bh": number("")}


@pytest.fixture(params=["csv", "parquet"])
def outcome(request, tmp_path):
    table = Table(f"t.{request.param}", "name", {"name": text("")}, COLUMNS)

    def of(archived, recomputed):
        files = [tmp_path / f"{side}.{request.param}" for side in ("old", "new")]
        table.write(archived, files[0])
        table.write(recomputed, files[1])
        return compare(table, *files)

    return of


@pytest.mark.parametrize(("old", "new"), [(0.25, 0.25 + 1e-13), (0.0, -3e-17), (1e9, 1e9 + 0.1)])
def test_rounding_is_counted_and_forgiven(outcome, old, new):
    assert outcome([ROW | {"slope": old}], [ROW | {"slope": new}]) == (None, 1)


@pytest.mark.parametrize(
    "change", [{"slope": 0.25000001}, {"slope": None}, {"n": 10**12 + 1}, {"p_bh": 1e-15}]
)
def test_a_difference_is_named(outcome, change):
    assert f"row 1 ('a') has {next(iter(change))} " in outcome([ROW], [ROW | change]).difference


def test_only_a_column_that_came_later_may_be_lacking(tmp_path):
    earlier, table = (Table("t.csv", "", {"name": text("")}, own) for own in ({}, COLUMNS))
    earlier.write([ROW], old := tmp_path / "old.csv")
    table.write([ROW], new := tmp_path / "new.csv")
    assert compare(table, old, new, later=COLUMNS).difference is None
    assert "its columns are not" in compare(table, old, new, later=["n"]).difference


def test_a_row_more_or_less(outcome):
    both = [ROW, ROW | {"name": "b"}]
    assert "row 2 ('b') is only in the archive" in outcome(both, [ROW]).difference
    assert "row 2 ('b') is only in the replication" in outcome([ROW], both).difference
