"""Converting issues, as Jira's API gives them, to rows."""

from collections.abc import Mapping
from typing import Any

from agentdebt.core.io.timestamps import to_moment
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues import adf

_TEXT_FIELDS = {"summary": "title", "description": "description"}


def to_issue(payload: Mapping[str, Any]) -> Row:
    """Convert one element of a search's `issues`, in version 2 or 3 of the API."""
    fields = payload.get("fields") or {}
    description = fields.get("description")
    if isinstance(description, dict):
        description = adf.to_text(description)
    return {
        "issue": payload["key"],
        "title": fields.get("summary") or None,
        "description": description or None,
        "type": (fields.get("issuetype") or {}).get("name"),
        "labels": fields.get("labels") or [],
        "created": to_moment(fields.get("created")),
        "closed": to_moment(fields.get("resolutiondate")),
        "resolution": (fields.get("resolution") or {}).get("name"),
        "skipped": None if is_closed(fields) else "open",
        "edits": _edits(payload["changelog"]) if has_whole_changelog(payload) else None,
    }


def is_closed(fields: Mapping[str, Any]) -> bool:
    """Return whether the issue is closed, by its status's category if it has one.

    A status may have any name, and a reopened issue may keep its resolution.
    """
    status = fields.get("status") or {}
    category = (status.get("statusCategory") or {}).get("key", "undefined")
    if category != "undefined":
        return bool(category == "done")
    resolved = fields.get("resolution") or fields.get("resolutiondate")
    return bool(resolved) or status.get("name") in ("Closed", "Resolved", "Done")


def security_level(payload: Mapping[str, Any]) -> str | None:
    """Return the name of the level that limits who may see the issue, if it has one."""
    level = (payload.get("fields") or {}).get("security")
    return str(level.get("name") or level.get("id")) if level else None


def has_whole_changelog(payload: Mapping[str, Any]) -> bool:
    changelog = payload.get("changelog") or {}
    return "histories" in changelog and len(changelog["histories"]) >= changelog.get("total", 0)


def _edits(changelog: Mapping[str, Any]) -> list[Row]:
    # Server lists the oldest change first, and Cloud the newest.
    changes = sorted(
        changelog["histories"],
        key=lambda change: (to_moment(change["created"]), int(change.get("id", 0))),
    )
    return [
        {
            "at": to_moment(change["created"]),
            "field": _TEXT_FIELDS[item["field"].lower()],
            "before": item.get("fromString") or None,
        }
        for change in changes
        for item in change.get("items") or []
        if item.get("field", "").lower() in _TEXT_FIELDS and item.get("fieldtype") != "custom"
    ]
