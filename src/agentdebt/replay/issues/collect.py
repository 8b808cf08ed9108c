"""Turning the rows of any source into a project's table of reported issues."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from agentdebt.core.config.section import NAME
from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.sorting import PART_BYTES, sort_on_disk
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.files.benchmarks import NO_ISSUE
from agentdebt.replay.issues.restricted import RESTRICTED
from agentdebt.replay.tables.stages import REPORTED

LONGEST_TEXT = 1_000_000  # characters; GitHub allows 65,536, and Jira by default 32,767
TOO_LONG = f"the issue's text has over {LONGEST_TEXT:,} characters; shorten it"

_KEY = re.compile(NAME)
_LONGEST_KEY = 200  # It names files.
# The key as the first row of that issue spells it. Letter case does not tell two issues apart.
_FIRST_KEY = "first key"
_ROW = pa.struct([*REPORTED.schema, (_FIRST_KEY, pa.string())])
_BATCH_CHARACTERS, _BATCH_ROWS = 1_000_000, 500
_LONG_CELLS = itemgetter("title", "description", "patch", "test_patch", "fail_to_pass", "edits")
# Long texts all differ, so a dictionary gains nothing. A fast level still about halves them.
_FOR_LONG_TEXTS = {
    "use_dictionary": False,
    "write_statistics": False,
    "compression": "zstd",
    "compression_level": -20,
}


def write_issues(rows: Iterable[Row], source: str, output: str | Path) -> None:
    """Write one row per issue. A row that cannot become a task says so under `problem`."""
    skipped: Counter[str | None] = Counter()
    # One project's text may not fit in memory.
    parts = sort_on_disk(_in_batches(_checked(counted(rows, "issues read"), source)), _FIRST_KEY)
    with pyarrow.parquet.ParquetWriter(output, REPORTED.schema, **_FOR_LONG_TEXTS) as writer:
        for part in _without_copies(parts):
            skipped.update(part["skipped"].to_pylist())
            writer.write_table(part, row_group_size=len(part) * PART_BYTES // part.nbytes + 1)
    _require_closed_issue(skipped, source)


def _checked(rows: Iterable[Row], source: str) -> Iterator[Row]:
    """Yield each row with all columns, and with its `problem`."""
    blank: Row = dict.fromkeys(REPORTED.columns) | {"labels": [], "place": source}
    spellings: dict[str, str] = {}
    for row in rows:
        issue = blank | row
        issue[_FIRST_KEY] = spellings.setdefault(issue["issue"].lower(), issue["issue"])
        issue["problem"] = _problem(issue) or issue["problem"]
        if issue["problem"] == TOO_LONG:  # So that no later step holds the text.
            issue |= dict.fromkeys(("title", "description", "edits"))
        yield issue


def _in_batches(issues: Iterable[Row]) -> Iterator[pa.RecordBatch]:
    batch, characters = [], 0
    for issue in issues:
        batch.append(issue)
        for cell in _LONG_CELLS(issue):
            if cell:
                characters += len(str(cell))
        if characters >= _BATCH_CHARACTERS or len(batch) == _BATCH_ROWS:
            yield _batch(batch)
            batch, characters = [], 0
    if batch:
        yield _batch(batch)


def _without_copies(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Make one row of all that give the same issue, which follow each other."""
    held = None
    for part in parts:
        if held:  # Its last row may have copies in the new part.
            if len(held) > 1:
                yield held[:-1].drop_columns(_FIRST_KEY)
            part = pa.concat_tables([held[-1:], part])
        if len(part[_FIRST_KEY].unique()) < len(part):
            copies = groupby(part.to_pylist(), itemgetter(_FIRST_KEY))
            part = pa.table(_batch([reduce(_reconcile, own) for _, own in copies]))
        held = part
    if held:
        yield held.drop_columns(_FIRST_KEY)


def _batch(issues: list[Row]) -> pa.RecordBatch:
    return pa.RecordBatch.from_struct_array(pa.array(issues, _ROW))


def _problem(issue: Row) -> str | None:
    if issue["problem"] in (RESTRICTED, NO_ISSUE):
        return str(issue["problem"])
    length = len(issue["title"] or "") + len(issue["description"] or "")
    for edit in issue["edits"] or ():  # An agent may be given the text as it was before an edit.
        length = max(length, len(edit["before"] or ""))
    if length > LONGEST_TEXT:
        return TOO_LONG
    if not _KEY.fullmatch(issue["issue"]):
        return "an issue's key may hold only letters, digits and . _ ~ -; rename it"
    if len(issue["issue"]) > _LONGEST_KEY:
        return f"an issue's key may have {_LONGEST_KEY} characters at most; rename it"
    if not (issue["title"] or issue["description"]):
        return "the issue has no text; give `title` and `description`, or `problem_statement`"
    if issue["patch"] and not issue["base_commit"]:
        return "the row has no `base_commit`; add it"
    if issue["base_commit"] and not (issue["patch"] or issue["fix_commit"]):
        return "the row has no fix; give `patch` or `fix_commit`"
    return None


def _reconcile(first: Row, again: Row) -> Row:
    if first | {"place": None} == again | {"place": None}:
        return first
    # If either is closed, the issue must be counted among those that drop out.
    skipped = {"skipped": again["skipped"] and first["skipped"]}
    for copy in (first, again):
        if copy["problem"] == RESTRICTED:
            return copy | skipped | {"issue": first["issue"]}
    problem = f"{again['place']} gives the same issue differently; keep one"
    return first | skipped | {"problem": problem}


def _require_closed_issue(skipped: Counter[str | None], source: str) -> None:
    if not skipped.total():
        raise UserError(f"{source} holds no issues; check `issues` in the study file")
    if not skipped[None]:
        raise UserError(
            f"{source} holds no closed issue (open: {skipped['open']}, pull requests: "
            f"{skipped['pull_request']}); only closed issues can become tasks, so give a source "
            "that includes them"
        )
