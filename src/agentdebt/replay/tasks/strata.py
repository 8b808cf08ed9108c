"""What a sample of tasks is stratified by."""

import re
from collections.abc import Iterable, Iterator

from agentdebt.code.sources import Sources
from agentdebt.code.touched import touched
from agentdebt.core.runtime.progress import counted
from agentdebt.core.tables.table import Row
from agentdebt.replay.tasks.tasks import eligible

NONE = "(none)"

# GitHub's issues seldom have a type, but its default labels serve as one.
_LABELS = {
    "bug": re.compile(r"(?i)\b(?:bug|defect|regression)\b"),
    "enhancement": re.compile(r"(?i)\b(?:enhancement|feature|improvement)\b"),
}


def stratify(sources: Sources, tasks: list[Row], issues: Iterable[Row]) -> Iterator[Row]:
    """Yield each task's type, granularity and release."""
    types = {issue["issue"]: issue_type(issue) for issue in issues}
    for task in counted(eligible(tasks), "tasks classified"):
        yield {
            "issue": task["issue"],
            "type": types[task["issue"]],
            "granularity": _granularity(sources, task),
            "release": task["release"] or NONE,
        }


def issue_type(issue: Row) -> str:
    """Return an issue's type in lower case, or the type that its labels suggest, or `NONE`."""
    labels = " ".join(issue["labels"] or ())
    by_label = next((name for name, label in _LABELS.items() if label.search(labels)), NONE)
    return (issue["type"] or "").strip().lower() or by_label


def _granularity(sources: Sources, task: Row) -> str:
    """Return the level of the smallest entity that holds the human's change.

    Tests count only if no production code is changed.
    """
    touches = touched(sources, sources.changes(task["base_tree"], task["human_tree"])).by_tokens
    production = {touch.owner for touch in touches if touch.role == "production"}
    owners = production or {touch.owner for touch in touches if touch.role == "test"}
    if not owners:
        return NONE
    if len(owners) == 1 and next(iter(owners)).method:
        return "method"
    if len({owner._replace(method=None) for owner in owners}) == 1:
        return "class"
    return "package" if len({owner.package for owner in owners}) == 1 else "project"
