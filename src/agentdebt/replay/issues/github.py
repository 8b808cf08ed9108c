"""Converting issues and their edits, as GitHub's APIs give them, to rows."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from agentdebt.core.io.timestamps import to_moment
from agentdebt.core.tables.table import Row

HISTORY_QUERY = """
query ($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Issue {
      id title body lastEditedAt includesCreatedEdit
      userContentEdits(first: 100) { totalCount nodes { editedAt deletedAt diff } }
      timelineItems(first: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
        pageInfo { hasNextPage }
        nodes { ... on RenamedTitleEvent { createdAt previousTitle } }
      }
    }
  }
}
"""
_REVISIONS_KEPT = 100  # Beyond these, GitHub drops revisions from the middle.


def to_issue(payload: Mapping[str, Any]) -> Row:
    """Convert one item of the REST API's list, which has pull requests too, and no history."""
    skipped = None if payload["state"] == "closed" else "open"
    return {
        "issue": str(payload["number"]),
        "title": payload.get("title") or None,
        "description": payload.get("body") or None,
        "type": (payload.get("type") or {}).get("name"),
        "labels": [
            label["name"] if isinstance(label, dict) else label
            for label in payload.get("labels") or []
        ],
        "created": to_moment(payload.get("created_at")),
        "closed": to_moment(payload.get("closed_at")),
        "resolution": payload.get("state_reason"),
        "skipped": "pull_request" if payload.get("pull_request") is not None else skipped,
        "edits": None,
    }


def to_history(node: Mapping[str, Any]) -> Row:
    """Return an issue's edits and its present text, from one node of `HISTORY_QUERY`.

    The result is empty if the history is not complete.
    """
    revisions, renames = _revisions(node), node["timelineItems"]
    if revisions is None or not _is_whole(renames) or renames["pageInfo"]["hasNextPage"]:
        return {}
    edits: list[Row] = [
        {"at": to_moment(new["editedAt"]), "field": "description", "before": old["diff"] or None}
        for old, new in pairwise(revisions)
    ]
    edits += [
        {"at": to_moment(event["createdAt"]), "field": "title", "before": event["previousTitle"]}
        for event in renames["nodes"]
    ]
    edits.sort(key=lambda edit: edit["at"])
    return {"title": node["title"], "description": node["body"] or None, "edits": edits}


def _revisions(node: Mapping[str, Any]) -> list[Any] | None:
    """Return every version of the body, oldest first, or None if one is missing."""
    listed = node["userContentEdits"]
    if not _is_whole(listed) or listed["totalCount"] >= _REVISIONS_KEPT:
        return None
    oldest_first = listed["nodes"][::-1]  # This decides between two of the same second.
    revisions = sorted(oldest_first, key=lambda revision: revision["editedAt"])
    if not revisions:
        return None if node["lastEditedAt"] else []
    if not node["includesCreatedEdit"] or any(revision["deletedAt"] for revision in revisions):
        return None
    # `diff` holds the whole text after an edit. GitHub does not promise that, so it is checked.
    return revisions if (revisions[-1]["diff"] or "").split() == node["body"].split() else None


def _is_whole(connection: Mapping[str, Any] | None) -> bool:
    """Return whether a list has no gap. GraphQL puts null for whatever it failed to find."""
    return connection is not None and connection["nodes"] is not None and all(connection["nodes"])
