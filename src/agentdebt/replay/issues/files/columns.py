"""Which of a file's columns holds which field of an issue."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from agentdebt.core.io.records import Record, field_name
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.files.config import Columns

# The names of Jira, GitHub, Bugzilla and SWE-bench, and likely ones. The first filled one counts.
_USUAL_NAMES = {
    "key": ("instance_id", "issue_key", "issuekey", "key", "issue_number", "number", "bug_id"),
    "title": ("title", "summary", "issue_title", "issue_summary", "short_desc"),
    "description": ("description", "body", "issue_description", "issue_body"),
    "type": ("issue_type", "issuetype", "type"),
    "labels": ("labels", "issue_labels"),
    "created": ("created", "created_at", "createdat", "created_date", "creation_date", "opendate"),
    "closed": (
        *("closed_at", "closedat", "closed_date", "resolved", "resolved_at"),
        *("resolutiondate", "resolution_date", "closed"),
    ),
    "status": ("status", "state", "issue_status", "issue_state", "bug_status"),
    "resolution": ("resolution", "state_reason", "statereason"),
    "pull_request": ("pull_request", "is_pull_request", "ispullrequest", "is_pr"),
    "security": ("security_level", "security", "confidential"),
    "repo": ("repo", "project_key", "project_name", "repository", "project"),
}
TEST_LISTS = "fail_to_pass", "f2p_tests", "f2p"  # SWE-bench's, Multi-SWE-bench's, SWE-PolyBench's
# These cannot be given other names.
_FIXED_NAMES = {
    "category": ("status_category",),
    "address": ("html_url", "url"),
    "fix": (
        *("instance_id", "problem_statement", "patch", "test_patch", *TEST_LISTS),
        *("base_commit", "fix_commit", "fix_parent"),
    ),
    "nested": ("user", "fields"),
}


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """Which of each field's columns a row has, blank or not. Most rows of a file share one."""

    columns: frozenset[str]
    key: tuple[str, ...]
    title: tuple[str, ...]
    description: tuple[str, ...]
    type: tuple[str, ...]
    labels: tuple[str, ...]
    created: tuple[str, ...]
    closed: tuple[str, ...]
    status: tuple[str, ...]
    resolution: tuple[str, ...]
    pull_request: tuple[str, ...]
    security: tuple[str, ...]
    repo: tuple[str, ...]
    category: tuple[str, ...]  # of Jira's status
    address: tuple[str, ...]
    fix: tuple[str, ...]  # those of a benchmark's instance
    nested: tuple[str, ...]  # those that hold an object in a saved response of an API
    has_status: bool  # whether a column could tell that the issue is closed
    # Whether it is the plain shape that no tracker exports. The user chose such rows, so all count.
    is_users_selection: bool


def expected_names(chosen: Columns) -> list[str]:
    """Return the column names by which a file's header is recognized."""
    usual = [name for names in _USUAL_NAMES.values() for name in names]
    return [*usual, "issue_id", "problem_statement", *filter(None, chosen.model_dump().values())]


class ColumnNames:
    """The names under which to look for each field, given a file's first rows."""

    def __init__(self, chosen: Columns, first_rows: Sequence[Record]) -> None:
        self.chosen = chosen
        self._file = first_rows[0].file
        self._spellings = {field_name(c): c for row in first_rows for c in row.columns}
        self._names = dict(_USUAL_NAMES)
        self.is_squad = self._looks_like_squad()
        if self.is_squad:
            self._names["key"] += ("issue_id",)
        for field, name in chosen.model_dump(exclude_none=True).items():
            if field_name(name) not in self._spellings:
                raise self._error(f"no column is named `{name}`", field, [field_name(name)])
            self._names[field] = (field_name(name),)
        self._shapes = lru_cache(1000)(self._shape)

    def __getitem__(self, field: str) -> tuple[str, ...]:
        return self._names[field]

    def present(self, field: str) -> list[str]:
        """Return those of the field's names that the file has."""
        return [name for name in self[field] if name in self._spellings]

    def has(self, field: str, *or_named: str) -> bool:
        """Return whether the file has a column for the field, or one of the other names."""
        return not self._spellings.keys().isdisjoint(self[field] + or_named)

    def shape(self, record: Record) -> Shape:
        """Return which columns this row has."""
        return self._shapes(*record.fields)

    def absent_text(self) -> list[str]:
        """Return which of `title` and `description` the file has no column for."""
        return [f for f in ("title", "description") if not self.has(f, "problem_statement")]

    def require_key_and_text(self) -> None:
        if not self.has("key"):
            problem = "no column holds the issue's key (`Issue key`, `key` or `number`)"
            if "issue_id" in self._spellings:
                problem += (
                    "; Jira's `Issue id` is an internal number that no commit cites, so export "
                    "from Jira again with `Issue key`"
                )
            raise self._error(problem, "key", ("id", *self["key"]), unless=["issue_id"])
        if len(self.absent_text()) == 2:
            problem = "no column holds the issue's title or description"
            likely = ("description", "body", "text", "title", "summary")
            raise self._error(problem, "description", likely)

    def listing(self) -> str:
        """List the file's columns, for a message."""
        return ", ".join(f"`{spelling[:60]}`" for spelling in list(self._spellings.values())[:150])

    def _shape(self, *given: str) -> Shape:
        columns = frozenset(given)
        own = {
            field: tuple(name for name in names if name in columns)
            for field, names in (self._names | _FIXED_NAMES).items()
        }
        has_status = bool(own["status"] or own["resolution"] or own["closed"])
        is_plain = {"key", "title"} <= columns and not self.is_squad
        is_selection = is_plain and not (self.chosen.pull_request or has_status)
        return Shape(columns, **own, has_status=has_status, is_users_selection=is_selection)

    def _looks_like_squad(self) -> bool:
        """Return whether this is SQuaD's table, whose `issue_id` is a key. Jira's is not."""
        spelling = self._spellings.get("issue_id", "")
        has_project = "project_name" in self._spellings and "project_key" not in self._spellings
        return has_project and spelling.lower() == "issue_id"

    def _error(
        self, problem: str, field: str, wanted: Iterable[str], unless: Iterable[str] = ()
    ) -> UserError:
        others = self._spellings.keys() - unless
        near = (match for name in wanted for match in difflib.get_close_matches(name, others))
        nearest = self._spellings.get(next(near, ""))
        suggestion = f"Did you mean `{nearest}`? " if nearest else ""
        return UserError(
            f"{self._file}: {problem}. {suggestion}To name the column, write "
            f"`columns: {{{field}: NAME}}` beside `file` in the study file. "
            f"The file's columns are {self.listing()}"
        )
