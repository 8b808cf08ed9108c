"""Raters' sheets, and tables without the names of people."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa

from agentdebt.archive.layout import Result
from agentdebt.archive.study_files import published_raters
from agentdebt.config.samples import ADJUDICATION
from agentdebt.config.schema import Study
from agentdebt.mining.tasks import eligible
from agentdebt.rating.sheets import COLUMNS, files_in, sheets_by_rater
from agentdebt.records import read_records
from agentdebt.tables import audit, field, pairs, stages
from agentdebt.tables.table import Row, write_csv

_TEXT = dict.fromkeys(("title", "description"))
# A patch that git wrote as a mail names its author. The human's tree holds its content.
_PATCHES = dict.fromkeys(("patch", "test_patch"))


def sheets(study: Study, file: Path) -> Iterator[str]:
    """Write each rater's answers to the file in turn, and yield the name under which they go."""
    if not study.audit:
        return
    names = published_raters(study) | {ADJUDICATION: ADJUDICATION}
    columns = COLUMNS[:2] if study.archive.anonymous else COLUMNS
    schema = pa.schema((column, pa.string()) for column in columns)
    for rater, own in sheets_by_rater(files_in(study.audit.labels), list(names)).items():
        records = (record for sheet in own for record in read_records(sheet, COLUMNS))
        if rows := [{c: r.word(c) for c in columns} for r in records if r.word("answer")]:
            write_csv(pa.Table.from_pylist(rows, schema), file)
            yield names[rater]


def without_names(result: Result, study: Study, scratch: Path) -> Path:
    """The table's file; or `scratch`, with a copy that has less."""
    table, file = result.table, Path(result.path)
    if table in (audit.AGREEMENT, audit.LABELS):
        names = published_raters(study)
        columns = table.key.keys() - {"case"}
        rows = (row | {c: names.get(row[c], row[c]) for c in columns} for row in table.rows(file))
        table.write(rows, scratch)
    elif blanks := _blanks(result):
        table.write_sorted((row | blanks(row) for row in table.stream(file)), scratch)
    else:
        return file
    return scratch


def _blanks(result: Result) -> Callable[[Row], Row] | None:
    if result.table is stages.COMMITS:
        return lambda _: {"author": None, "message": None}
    if result.table in (field.MEASURED_PART, field.PULL_REQUESTS):
        return lambda _: {"title": None}
    if result.table in (pairs.RULED_PART, pairs.VERDICTS, pairs.DECIDED):
        return lambda _: {"evidence": None}
    if result.table is stages.REPORTED:
        return lambda _: _TEXT | _PATCHES | {"edits": None}
    if result.table is stages.ISSUES:  # Localization searches for the text of a task's issue.
        rows = stages.TASKS.stream(Result(stages.TASKS, result.names).path, ["issue", "excluded"])
        tasks = {task["issue"] for task in eligible(rows)}
        return lambda row: _PATCHES if row["issue"] in tasks else _TEXT | _PATCHES
    return None
