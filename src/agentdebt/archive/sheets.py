"""Raters' sheets as they are published."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from agentdebt.archive.study_files import published_raters
from agentdebt.config.samples import ADJUDICATION
from agentdebt.config.schema import Study
from agentdebt.rating.sheets import COLUMNS, files_in, sheets_by_rater
from agentdebt.records import read_records
from agentdebt.tables.table import write_csv


def published_sheets(study: Study, file: Path) -> Iterator[str]:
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
