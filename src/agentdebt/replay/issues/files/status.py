"""Whether a row is a closed issue, an open one, or a pull request, and who may see it."""

import re
from collections.abc import Collection

from agentdebt.core.io.cells import NO, YES, term
from agentdebt.core.io.dates import date_cell
from agentdebt.core.io.records import Record, field_name
from agentdebt.replay.issues.files.columns import Shape

_CLOSED = {"closed", "resolved", "done", "fixed", "completed", "verified"}
_OPEN = {"open", "opened", "reopened", "new", "to_do", "backlog", "in_progress", "patch_available"}
_UNRESOLVED = {"unresolved", "---"}  # Jira's and Bugzilla's
_CATEGORIES = {"done": True, "to_do": False, "in_progress": False}
_PULL_ADDRESS = re.compile(r"/pulls?/\d+/?$", re.IGNORECASE)
_PULL_TYPES = {"pull_request", "pullrequest", "pr"}


def is_pull_request(record: Record, shape: Shape) -> bool:
    if shape.pull_request:
        given = record.get(*shape.pull_request)
        mark = (term(record, *shape.pull_request) or "no").lower()
        if any(given.values()) if isinstance(given, dict) else mark not in NO and mark != "issue":
            return True
    if shape.type and field_name(term(record, *shape.type) or "") in _PULL_TYPES:
        return True
    return bool(shape.address and _PULL_ADDRESS.search(term(record, *shape.address) or ""))


def resolution(record: Record, shape: Shape) -> str | None:
    word = term(record, *shape.resolution)
    return None if word and word.lower() in _UNRESOLVED else word


def security_level(record: Record, shape: Shape) -> str | None:
    """Return the row's security level. A column that only says yes gives `confidential`."""
    for name in shape.security:
        if (word := term(record, name)) and word.lower() not in NO:
            return "confidential" if word.lower() in YES else word
    return None


def is_closed(record: Record, shape: Shape, closed_statuses: Collection[str]) -> bool | None:
    """Return whether the issue is closed, or None if its status is blank and nothing else tells."""
    word = term(record, *shape.status)
    status = field_name(word or "")
    category = field_name(term(record, *shape.category) or "") if shape.category else ""
    if status and closed_statuses:
        return status in map(field_name, closed_statuses)
    if category in _CATEGORIES:
        return _CATEGORIES[category]
    # The status goes before the resolution, which a reopened issue may keep.
    if status in _CLOSED or status in _OPEN:
        return status in _CLOSED
    if shape.resolution or shape.closed:
        is_flagged = (term(record, *shape.closed) or "").lower() in YES
        is_resolved = (resolution(record, shape) or "reopened").lower() != "reopened"
        return is_flagged or is_resolved or bool(date_cell(record, *shape.closed))
    if status:
        raise record.error(
            f"nothing tells whether the status `{word}` means closed; list all statuses that do "
            "beside `file` in the study file, like `closed_statuses: [Closed, Shipped]`"
        )
    return None if shape.status else True
