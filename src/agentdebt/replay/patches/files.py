"""One attempt's files, derived on request from its tree."""

from typing import Any

from agentdebt.code.sources import Source, Sources
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row


def find_task(issue: str, tasks: list[Row]) -> Row:
    task = next((task for task in tasks if task["issue"] == issue), None)
    if task is None or task["excluded"]:
        reason = task["excluded"] if task else "no such issue"
        raise UserError(f"{issue} is not a task ({reason}); see the project's tasks.parquet")
    return task


def find_attempt(issue: str, tasks: list[Row], patches: list[Row]) -> Row:
    """The task's row and the patch's, as one."""
    return find_task(issue, tasks) | next(patch for patch in patches if patch["issue"] == issue)


def diff(store: Store, attempt: Row) -> bytes:
    return store.git("diff-tree", "-r", "--patch", "--binary", "--find-renames", *_trees(attempt))


def declarations(sources: Sources, attempt: Row) -> list[dict[str, Any]]:
    """Of each changed file, before and after."""
    return [
        {"before": before and _file(sources, before), "after": after and _file(sources, after)}
        for before, after in sources.changes(*_trees(attempt))
    ]


def _trees(attempt: Row) -> tuple[str, str]:
    return attempt["base_tree"], attempt["tree"] or attempt["base_tree"]


def _file(sources: Sources, source: Source) -> dict[str, Any]:
    outline = sources.outline(source.blob)
    if outline is None:
        return source._asdict() | {"parsable": False}
    spans = outline.classes + [(p.owner, p.lines) for p in outline.parts if p.owner.method]
    declared = [
        dict(zip(("level", "entity"), [*owner.entities()][-1], strict=True))
        | {"first_line": lines[0], "last_line": lines[-1]}
        for owner, lines in sorted(spans, key=lambda span: span[1].start)
    ]
    return source._asdict() | {"parsable": True, "package": outline.package, "declared": declared}
