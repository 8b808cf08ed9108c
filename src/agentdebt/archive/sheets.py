"""Raters' sheets in the form in which they are published."""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from agentdebt.archive.study_files import published_raters
from agentdebt.core.io.records import read_records
from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.rating.items import AUDIT_QUESTION, COLUMNS
from agentdebt.core.rating.ownership import sheets_by_rater
from agentdebt.core.rating.sheets import files_in
from agentdebt.core.tables.table import write_csv
from agentdebt.replay.tables.audit import DRAWN
from agentdebt.study.schema import Study


def published_sheets(study: Study, file: Path) -> Iterator[str]:
    """Write each rater's answers to the file in turn, and yield the rater's published name.

    Only answers to the sample's cases are kept. They are sorted by case, since a sheet's own order
    would reveal its rater.
    """
    if not study.audit:
        return
    names = published_raters(study) | {ADJUDICATION: ADJUDICATION}
    columns = "case", "answer"
    schema = pa.schema((column, pa.string()) for column in columns)
    drawn = {row["case"] for row in DRAWN.rows(Path("results", DRAWN.path))}
    sheets = sheets_by_rater(files_in(study.audit.labels), list(names), AUDIT_QUESTION)
    for rater, own in sheets.items():
        records = (record for sheet in own for record in read_records(sheet, COLUMNS))
        rows = [{c: r.word(c) or "" for c in columns} for r in records if r.word("answer")]
        if rows := [row for row in rows if row["case"].lower().rpartition("-")[0] in drawn]:
            write_csv(pa.Table.from_pylist(sorted(rows, key=itemgetter("case")), schema), file)
            yield names[rater]
