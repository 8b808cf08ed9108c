"""Issues from a file or a folder: a tracker's export, a data set's table, or a benchmark."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from agentdebt.core.io.dates import Dates, date_cell
from agentdebt.core.io.records import Record, read_records
from agentdebt.core.io.records.folders import data_files
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.files import saved
from agentdebt.replay.issues.files.benchmarks import as_instance
from agentdebt.replay.issues.files.columns import ColumnNames, expected_names
from agentdebt.replay.issues.files.config import Columns, IssueFileKeys
from agentdebt.replay.issues.files.index import read_index, write_index
from agentdebt.replay.issues.files.projects import of_project
from agentdebt.replay.issues.files.rows import flat_issue
from agentdebt.replay.issues.files.status import security_level
from agentdebt.replay.issues.files.warnings import FileWarnings
from agentdebt.replay.issues.restricted import hide_if_restricted

_USUAL = IssueFileKeys()
_ROWS_FOR_COLUMNS = 100  # a JSON row may leave out what it lacks
_ROWS_AHEAD = 50


def read_issues(
    file: Path, repo: str | None = None, reading: IssueFileKeys = _USUAL, index: Path | None = None
) -> Iterator[Row]:
    """Yield one project's issues, as rows for `write_issues`.

    With an `index` from `index_file`, the file need not be parsed again.
    """
    names = _column_names(file, reading.columns)

    def records() -> Iterator[Record]:
        if index and repo:
            return read_index(index, file, repo)
        return of_project(_records(file, reading.columns), names, repo)

    def all_dates() -> Iterator[str]:
        columns = (*names["created"], *names["closed"], "updated", "updated_at")
        return filter(None, (date_cell(row, column) for row in records() for column in columns))

    dates, warnings = Dates(reading.date_order, all_dates), FileWarnings(file, names)
    for record in _read_ahead(records()):
        shape = names.shape(record)
        if shape.nested and saved.is_payload(record):
            issue, level = saved.payload_issue(record), saved.payload_level(record)
        else:
            issue = flat_issue(record, names, shape, dates, reading.closed_statuses)
            level = security_level(record, shape)
        warnings.see(record, shape, issue["issue"])
        issue["place"] = record.place
        yield hide_if_restricted(issue, level, reading.security_levels)
    warnings.report()


def index_file(file: Path, columns: Columns, index: Path) -> None:
    """Parse a file that several projects share, and write an index of their rows."""
    write_index(_records(file, columns), _column_names(file, columns), index)


def _read_ahead(records: Iterator[Record]) -> Iterator[Record]:
    """Yield the same records, and raise the same errors, but read several at a time.

    Both reading and checking are faster when they do not take turns for each row.
    """
    while True:
        ahead: list[Record] = []
        try:
            ahead.extend(islice(records, _ROWS_AHEAD))
        finally:
            yield from ahead
        if not ahead:
            return


def _records(file: Path, columns: Columns) -> Iterator[Record]:
    expected = expected_names(columns)
    rows = chain.from_iterable(read_records(part, expected) for part in data_files(file))
    return saved.unwrap_searches(map(as_instance, rows))


def _column_names(file: Path, columns: Columns) -> ColumnNames:
    first_rows = list(islice(_records(file, columns), _ROWS_FOR_COLUMNS))
    if not first_rows:
        raise UserError(f"{file} holds no issues; check the path in the study file")
    names = ColumnNames(columns, first_rows)
    if not any(map(saved.is_payload, first_rows)):
        names.require_key_and_text()
    return names
