"""Reading an issue from a flat row, which has a column for each field."""

from collections.abc import Collection

from agentdebt.core.io.cells import labels, term
from agentdebt.core.io.dates import Dates
from agentdebt.core.io.records import Record
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.files import status
from agentdebt.replay.issues.files.benchmarks import LACKS_ISSUE, NO_ISSUE
from agentdebt.replay.issues.files.columns import ColumnNames, Shape
from agentdebt.replay.issues.files.listed_tests import listed_tests
from agentdebt.replay.issues.files.saved import rich_text


def flat_issue(
    record: Record, names: ColumnNames, shape: Shape, dates: Dates, closed_statuses: Collection[str]
) -> Row:
    """Return the row as an issue, with the reason if it is skipped or unusable."""
    key = _key(record, names, shape)
    title, description = _text(record, shape)
    issue: Row = {
        "issue": key,
        "title": title,
        "description": description,
        "type": term(record, *shape.type) if shape.type else None,
        "labels": labels(record, *shape.labels) if shape.labels else [],
        "created": dates.read(record, "created", shape.created),
        "closed": dates.read(record, "closed", shape.closed),
        "resolution": status.resolution(record, shape) if shape.resolution else None,
        "skipped": None,
        "problem": None,
    }
    if shape.fix:
        issue |= _fix(record)
        is_instance = record.get("instance_id") is not None and record.get("key") is None
        if is_instance or issue["base_commit"]:
            # The row names its fix, and the state that it may have is that pull request's.
            if record.get(LACKS_ISSUE):
                issue["problem"] = NO_ISSUE
            elif not issue["base_commit"]:
                issue["problem"] = "the row has no `base_commit`; add it"
            return issue
    if status.is_pull_request(record, shape) and not shape.is_users_selection:
        issue["skipped"] = "pull_request"
    elif (is_closed := status.is_closed(record, shape, closed_statuses)) is None:
        issue["problem"] = "the row's status is blank; fill it in"
    elif not is_closed:
        issue["skipped"] = "open"
    return issue


def _key(record: Record, names: ColumnNames, shape: Shape) -> str:
    """Return the row's key. If it has none, the error names only the columns that this file has."""
    filled = [name for name in shape.key if record.get(name) is not None]
    return record.issue(*(filled or names.present("key") or ["key"]))


def _text(record: Record, shape: Shape) -> tuple[str | None, str | None]:
    """Return the title and the description."""
    statement = record.text("problem_statement") if shape.fix else None
    title, body = record.text(*shape.title), record.get(*shape.description)
    if isinstance(body, dict):
        body = rich_text(record, body)
    elif not isinstance(body, str):
        body = record.text(*shape.description)
    if not statement:
        return title, body or None
    headline, _, rest = statement.strip().partition("\n")
    if body and headline:  # Beside a statement, these are a pull request's.
        title = body = None
    return title or headline.strip() or None, body or (statement if title else rest) or None


def _fix(record: Record) -> Row:
    return {
        "patch": record.text("patch"),
        "test_patch": record.text("test_patch"),
        "fail_to_pass": listed_tests(record),
        **{name: record.word(name) for name in ("base_commit", "fix_commit", "fix_parent")},
    }
