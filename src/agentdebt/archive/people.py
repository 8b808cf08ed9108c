"""Tables without the names of people."""

from collections.abc import Callable
from pathlib import Path

from agentdebt.archive.layout import Result
from agentdebt.archive.study_files import published_raters
from agentdebt.config.schema import Study
from agentdebt.mining.tasks import eligible
from agentdebt.tables import audit, field, pairs, stages
from agentdebt.tables.table import Row

_TEXT = dict.fromkeys(("title", "description"))
# A patch that git wrote as a mail names its author. The human's tree holds its content.
_PATCHES = dict.fromkeys(("patch", "test_patch"))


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
