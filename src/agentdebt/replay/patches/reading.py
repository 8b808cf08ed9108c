"""Reading the tables of patches, for the stages that compare each patch with its parent tree."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agentdebt.code.patch import MEASURABLE, Entities, Patch
from agentdebt.code.sources import Sources
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row
from agentdebt.replay.tables.stages import ENTITIES, PATCHES, TASKS


def parent_of(task: Row, patch: Row) -> str:
    """Return the tree that a patch changes: its task's base, unless its row names a `parent`.

    Every stage asks here. The table of patches has no such column, so a stored patch has the base.
    """
    parent: str = patch.get("parent") or task["base_tree"]
    return parent


def as_patch(sources: Sources, model: str, task: Row, row: Row, touched: Entities = ()) -> Patch:
    """Return a row of the table of patches as a `Patch`."""
    parent, status = parent_of(task, row), row["status"]
    found = (sources.changes(parent, row["tree"]), touched) if status in MEASURABLE else ([], ())
    return Patch(row["issue"], model, task["base"], parent, status, row.get("unread"), *found)


def touched_by_issue(entities: Iterable[Row]) -> Mapping[str, Entities]:
    """Return the classes and methods among rows of the table of entities, for any issue."""
    touched = defaultdict(set)
    for row in entities:
        if row["level"] != "package":
            touched[row["issue"]].add((row["role"], row["level"], row["entity"]))
    return touched


class PatchReader:
    """The patches of one project, by task."""

    def __init__(self, sources: Sources, authors: Sequence[str], files: Mapping[str, Any]) -> None:
        """Read each author's table of `patches`, and of `entities` if `files` lists those too."""
        self._sources, self._authors = sources, authors
        self._rows = [{row["issue"]: row for row in PATCHES.rows(own)} for own in files["patches"]]
        entities = files.get("entities") or [None] * len(authors)
        self._touched = [touched_by_issue(ENTITIES.rows(own) if own else ()) for own in entities]

    def of(self, task: Row) -> list[Patch]:
        """Return each author's patch for a task."""
        return [
            as_patch(self._sources, author, task, rows[task["issue"]], touched[task["issue"]])
            for author, rows, touched in zip(self._authors, self._rows, self._touched, strict=True)
        ]


def find_task(issue: str, tasks: list[Row]) -> Row:
    """Return the task of an issue that the user has named, or say why there is none."""
    task = next((task for task in tasks if task["issue"] == issue), None)
    if task is None or task["excluded"]:
        reason = task["excluded"] if task else "no such issue"
        raise UserError(f"{issue} is not a task ({reason}); see the project's tasks.parquet")
    return task


def find_rows(issue: str, files: Mapping[str, Any]) -> tuple[Row, Row]:
    """Return an issue's rows in the tables of `tasks` and of one author's `patches`."""
    task = find_task(issue, TASKS.rows(files["tasks"]))
    return task, next(row for row in PATCHES.rows(files["patches"]) if row["issue"] == issue)


def find_patch(sources: Sources, model: str, issue: str, files: Mapping[str, Any]) -> Patch:
    """Return one patch, from the tables of `tasks` and of its author's `patches` and `entities`."""
    touched = touched_by_issue(ENTITIES.rows(files["entities"]))
    return as_patch(sources, model, *find_rows(issue, files), touched[issue])
