"""Responses of Jira's and GitHub's APIs that were saved to a file."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from agentdebt.core.io.records import Record, field_name
from agentdebt.core.runtime.user_messages import UserError, warn
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues import adf, github, jira
from agentdebt.replay.tables.stages import REPORTED

_ROW = pa.struct(REPORTED.schema)
_JIRA_FIELDS = {
    "title": ("summary",),
    "description": ("description",),
    "status": ("status", "resolution", "resolutiondate"),
}


def unwrap_searches(records: Iterable[Record]) -> Iterator[Record]:
    """Replace each saved page of a search by its issues, and leave other rows as they are."""
    found: set[str | None] = set()
    page, total = None, 0
    for record in records:
        entries = record.get("issues", "items")
        if not isinstance(entries, list) or record.get("key", "number", "instance_id"):
            _refuse_other_documents(record)
            yield record
            continue
        page, stated = record, record.word("total", "total_count") or ""
        total = max(total, int(stated) if re.fullmatch(r"\d{1,18}", stated) else 0)
        for number, entry in enumerate(entries, 1):
            if not isinstance(entry, dict):
                raise page.error(f"issue {number} must be a JSON object; mend or drop it")
            issue = Record.of(page.file, f"{page.position}, issue {number}", entry)
            found.add(issue.word("key", "number", "instance_id"))
            yield issue
    if page and (total > len(found) or page.get("nextpagetoken")):
        of_total = f" of {total}" if total else ""
        warn(
            f"{page.file} is only part of a search ({len(found)}{of_total} issues); add the other "
            "pages to the file, or name the tracker itself under `issues` in the study file"
        )


def is_payload(record: Record) -> bool:
    """Return whether the row is an issue as Jira's or GitHub's API gives it."""
    is_github = isinstance(record.get("user"), dict) and record.get("repository_url") is not None
    return is_github or _is_jira(record)


def payload_issue(record: Record) -> Row:
    """Convert such a row to an issue."""
    with _as_the_api_gives_it(record):
        payload = _any_case(dict(record.fields))
        if _is_jira(record):
            issue = jira.to_issue(payload) | {"issue": record.issue("key")}
            issue |= {"skipped": None} if "status" in absent_from_payload(record) else {}
        else:
            payload["state"] = payload["state"].lower()
            issue = github.to_issue(payload) | {"issue": record.issue("number")}
        pa.scalar(issue, _ROW)  # Raises for a field of another type, while its place is known.
    return issue


def payload_level(record: Record) -> str | None:
    """Return the security level of such a row, if it has one."""
    with _as_the_api_gives_it(record):
        return jira.security_level(_any_case(dict(record.fields)))


def rich_text(record: Record, document: adf.Node) -> str:
    """Return a description in Atlassian Document Format as plain text."""
    with _as_the_api_gives_it(record):
        return adf.to_text(document)


@contextmanager
def _as_the_api_gives_it(record: Record) -> Iterator[None]:
    """Turn the errors that a malformed issue causes into a message that names its place."""
    try:
        yield
    except KeyError as error:
        raise record.error(f"this issue lacks the field {error}; save it whole") from None
    except (AttributeError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise record.error(
            f"this issue is not as the tracker's API gives it ({error}); save it unchanged"
        ) from None


def absent_from_payload(record: Record) -> list[str]:
    """Return the fields that a Jira issue lacks, since its search did not ask for them."""
    if not _is_jira(record):
        return []
    given = set(map(field_name, record.get("fields")))
    return [field for field, names in _JIRA_FIELDS.items() if given.isdisjoint(names)]


def _is_jira(record: Record) -> bool:
    return isinstance(record.get("fields"), dict)


def _refuse_other_documents(record: Record) -> None:
    if record.get("type") == "doc" and isinstance(record.get("content"), list):
        raise UserError(
            f"{record.file} is one description in Atlassian Document Format, without an issue's "
            "`key`, `summary` or `status`; save the whole issue or search response"
        )


class _AnyCase(dict[str, Any]):
    """An object whose keys are in lower case, and can be asked for in any."""

    def __getitem__(self, key: str) -> Any:
        return super().__getitem__(key.lower())

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key.lower(), default)


def _any_case(value: Any) -> Any:
    if isinstance(value, dict):
        return _AnyCase({key.strip().lower(): _any_case(value[key]) for key in value})
    if isinstance(value, list):
        return list(map(_any_case, value))
    return value
