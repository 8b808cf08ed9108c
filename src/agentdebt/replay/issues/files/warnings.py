"""Signs that a file's issues, though readable, may not be those that the user means."""

from collections import Counter
from pathlib import Path

from agentdebt.core.io.records import Record
from agentdebt.core.runtime.user_messages import warn
from agentdebt.replay.issues.files import status
from agentdebt.replay.issues.files.columns import ColumnNames, Shape
from agentdebt.replay.issues.files.listed_tests import has_unreadable_tests
from agentdebt.replay.issues.files.saved import absent_from_payload, is_payload

# By the key's column: GitHub's sizes of a page, and the most that Jira exports at once.
_LIMITS = {"number": (30, 100), "issue_key": (1000,)}
_SMALLEST_INTERNAL_ID = 1_000_000
_EFFECTS = {
    "title": "the title (Jira's `Summary`), so issues have none",
    "description": "the description, so issues have none",
    "status": "the status (`Status`, `Resolution` or `Resolved`), so every issue counts as closed",
    "pull_request": "marking pull requests, so any among the rows count as issues",
}


class FileWarnings:
    """Collects those signs from a project's rows, and gives each kind of warning once."""

    def __init__(self, file: Path, names: ColumnNames) -> None:
        self._file, self._names = file, names
        self._absent_text = set(names.absent_text())
        self._marks_pull_requests = names.has("pull_request", "html_url", "url")
        self._absent: set[str] = set()
        self._rows_with: Counter[str] = Counter()
        self._kept_pull_requests = 0
        self._has_internal_ids = False
        self._unreadable_tests: list[str] = []

    def see(self, record: Record, shape: Shape, key: str) -> None:
        """Note the signs in one row."""
        if shape.fix and has_unreadable_tests(record):
            self._unreadable_tests.append(record.position)
        if "instance_id" in shape.columns:
            return
        for column in _LIMITS:
            if column in shape.columns:
                self._rows_with[column] += 1
        if shape.nested and is_payload(record):
            self._absent.update(absent_from_payload(record))
            return
        self._absent |= self._absent_text
        if shape.is_users_selection:
            self._kept_pull_requests += status.is_pull_request(record, shape)
        elif not shape.has_status:
            self._absent.add("status")
        if self._names.is_squad and key.isdecimal():
            self._has_internal_ids |= float(key) >= _SMALLEST_INTERNAL_ID
            if not self._marks_pull_requests:
                self._absent.add("pull_request")

    def report(self) -> None:
        """Give the warnings."""
        if absent := [field for field in _EFFECTS if field in self._absent]:
            effects = "; nor for ".join(_EFFECTS[field] for field in absent)
            mapping = ", ".join(f"{field}: NAME" for field in absent)
            warn(
                f"{self._file} has no column for {effects}. Export it again with more fields, or "
                f"write `columns: {{{mapping}}}` beside `file` in the study file. "
                f"The file's columns are {self._names.listing()}"
            )
        if self._kept_pull_requests:
            warn(
                f"{self._file}: rows that are pull requests ({self._kept_pull_requests}) count as "
                "issues, because a file with `key`, `title` and no status is taken as your own "
                "selection; to leave them out, write `columns: {pull_request: NAME}`"
            )
        if self._has_internal_ids:
            warn(
                f"{self._file}: some keys are so large that they look like the tracker's internal "
                "ids, which no commit cites; if so, name the column of keys with "
                f"`columns: {{key: NAME}}`. The file's columns are {self._names.listing()}"
            )
        if places := self._unreadable_tests:
            warn(
                f"{self._file}, {places[0]}: the fail-to-pass tests are no list of names, so they "
                f"are derived from the fix instead (rows like this: {len(places)}); write them as "
                'in ["org.example.CartTest#adds"], and check that no spreadsheet has cut the cell'
            )
        for column, rows in self._rows_with.items():
            if rows in _LIMITS[column]:
                warn(
                    f"{self._file} has exactly {rows} rows, where exports stop by default; check "
                    "that it is whole (`gh issue list --limit`, `gh api --paginate`, Jira's limit)"
                )
