"""A patch as the analyzers see it: a tree, and the parent tree with which it is compared."""

from collections.abc import Collection
from typing import NamedTuple

from agentdebt.code.sources import FileChange
from agentdebt.code.unread import Unread

# The statuses of the patches that leave a state to measure.
MEASURABLE = ("applied", "empty")

Entities = Collection[tuple[str, str, str]]  # each with its role, level and name


class Patch(NamedTuple):
    """One author's patch for one task."""

    issue: str
    model: str
    base: str  # the commit of its task, which places it in the project's history
    parent: str  # the tree that it changes
    status: str
    unread: Unread | None
    changes: list[FileChange]  # from its parent; none unless its status is measurable
    touched: Entities  # its classes and methods
