"""A study's tables as they are published: with their numbers, and only the text named here.

A table that a replication computes needs no entry, since it holds nothing that the others lack.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from agentdebt.archive.privacy import E_MAIL
from agentdebt.archive.study_files import published_raters
from agentdebt.archive.task_texts import TaskTexts
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.core.tables.table import Row, Table
from agentdebt.field import tables as field
from agentdebt.field.debt import tables as debt
from agentdebt.field.pairs import tables as pairs
from agentdebt.replay.tables import audit, chains, stages, verification
from agentdebt.review import tables as review
from agentdebt.study.schema import Study
from agentdebt.study.tables import TableFile

_TASK = "base release excluded detail base_tree human_tree commits files"
_PULL_REQUEST = (
    "cohort basis signals landing diff_source main_file lines_status merge_status reverted_by "
    "marked_by review_status baseline"
)
_FINDING = "entity priority"  # A message may quote the code.
_COMMENT = "repository category subcategory labelled_by"

# The columns of text that are published, besides each table's key. Any other is left empty.
_TEXT = {
    stages.REPORTED.path: "skipped",
    stages.ISSUES.path: "title description type labels text_as_of",
    stages.LINKS.path: "pattern shared_with",
    stages.SET_ASIDE.path: "pattern reason",
    stages.COMMITS.path: "files",
    stages.TAGS.path: "commit tree excluded",
    stages.POPULATION.path: _TASK,
    stages.TASKS.path: _TASK,
    stages.STRATA.path: "type granularity release",
    stages.PREDICTIONS.path: "patch problem place",
    chains.STEPS.path: "commit issue edits",
    # A `detail` is what a compiler or a test printed, which may name a path or hold a secret.
    verification.VERIFIED.path: "verdict failing deciding_tests",
    verification.TOOLCHAINS.path: "compiler withheld",
    verification.VERIFICATION.path: "verdict failing source",
    chains.CHAINED_VERIFICATION.path: "verdict failing source",
    PROTOCOL.path: "value frozen frozen_at",
    field.MEASURED_PART.path: _PULL_REQUEST,
    field.PULL_REQUESTS.path: _PULL_REQUEST,
    field.COMMITS_PART.path: _PULL_REQUEST,
    field.COMMITS.path: _PULL_REQUEST,
    field.REPOSITORIES_PART.path: "status head",
    debt.CHANGES_PART.path: "cohort language status",
    debt.METRICS_PART.path: "missing",
    debt.FINDINGS_PART.path: _FINDING,
    debt.FINDINGS.path: _FINDING,
    debt.LIVES_PART.path: "entity language cohort commit fate removed_by owner",
    debt.OWNERSHIP_PART.path: "language commit",
    pairs.RULED_PART.path: "state missing ci",
    pairs.VERDICTS.path: "state missing",
    pairs.DECIDED.path: "cohort band decided_by state missing rule_state ci",
    pairs.PAIR_LABELS.path: "case label",
    review.CORPUS.path: _COMMENT,
    review.COMMENTS.path: _COMMENT,
    review.FOLDS.path: "group category predicted settings self_trained",
    review.CASES.path: f"{_COMMENT} text routed routed_subcategory",
    review.ANSWERS.path: "text category missing",
    review.JUDGED.path: "missing",
    review.RATINGS.path: "case",
}
# What people or models wrote, and a result rests on to the letter.
VERBATIM = {
    stages.PREDICTIONS.path: "patch",
    review.CASES.path: "text",
    review.ANSWERS.path: "text",
}

# What comes before the first file, or between a later commit's first line and its files.
_MESSAGE = re.compile(
    r"(?ms)(?:\A|^(?:commit|From) [0-9a-f]{7,}\b).*?(?=^(?:diff -|--- |\*\*\* |@@ )|\Z)"
)
# No line of a hunk starts with a letter.
_SIGNATURE = re.compile(r"(?im)^(from|author|cc|[a-z][\w-]*-by): [^\r\n]*@[^\r\n]*")


def withheld_columns(table: Table) -> list[str]:
    """Return the columns of text that an archive leaves empty."""
    if table.recomputed is True and table.path not in _TEXT:
        return []
    named = _TEXT.get(table.path, "").split()
    texts = (name for name, column in table.values.items() if _holds_text(column.type))
    return [name for name in texts if name not in named]


def published_table(
    result: TableFile, study: Study, tasks: Mapping[str, TaskTexts], scratch: Path
) -> Path:
    """Return the file to publish: the table's own, or a copy in `scratch` that withholds some."""
    table, file = result.table, Path(result.path)
    if table in (audit.AGREEMENT, audit.LABELS):
        names = published_raters(study)
        columns = table.key.keys() - {"case"}
        rows = (row | {c: names.get(row[c], row[c]) for c in columns} for row in table.rows(file))
        table.write(rows, scratch)
        return scratch
    blanks = dict.fromkeys(withheld_columns(table))
    if not blanks and table is not stages.PREDICTIONS:
        return file
    if file.suffix == ".csv":
        table.write((row | blanks for row in table.rows(file)), scratch)
    else:
        table.write_sorted((row | blanks for row in _needed(result, tasks)), scratch)
    return scratch


def _needed(result: TableFile, tasks: Mapping[str, TaskTexts]) -> Iterator[Row]:
    """Return every row, so that counts add up, but next to nothing of an issue that is no task."""
    table, rows = result.table, result.table.stream(result.path)
    if table is stages.REPORTED:
        return ({"skipped": r["skipped"]} if r["skipped"] else {"issue": r["issue"]} for r in rows)
    if table is stages.ISSUES:
        own = tasks[result.names["project"]]
        return (
            own.published(r) if r["issue"] in own.issues else {"issue": r["issue"]} for r in rows
        )
    if table is stages.PREDICTIONS:
        return _predictions(rows, tasks)
    return rows


def _predictions(rows: Iterable[Row], tasks: Mapping[str, TaskTexts]) -> Iterator[Row]:
    used = {
        (whose, issue.lower())
        for project, own in tasks.items()
        for issue in own.issues
        for whose in (project.lower(), "")
    }
    for row in rows:
        is_used = ((row["project"] or "").lower(), row["issue"].lower()) in used
        yield row | {"patch": _unsigned(row["patch"]) if is_used else None}


def _unsigned(patch: str) -> str:
    """Mask the addresses in a patch's commit messages, and none in its hunks."""
    unsigned = _SIGNATURE.sub(r"\1: [address]", patch)
    return _MESSAGE.sub(lambda message: E_MAIL.sub("[address]", message[0]), unsigned)


def _holds_text(kind: pa.DataType) -> bool:
    return not pa.types.is_primitive(kind)
