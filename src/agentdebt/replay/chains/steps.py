"""A project's history as steps: what each first-parent commit does to the source files.

Releases may lie on branches, so the steps form a tree, with a line from its root to each release
and each base. A commit that brings in fixes is split, so that each fix is a step of its own.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol, Self, TypeVar

from agentdebt.replay.tables.chains import STEPS


class Edit(NamedTuple):
    """What a step does to one file. A side on which the file is absent has no path."""

    old_path: str | None
    path: str | None
    blob: str | None


class Step(NamedTuple):
    """A commit or a part of one. Its place in the list of steps is its position."""

    parent: int | None  # a position; a step without one adds every file of its commit
    commit: str
    date: datetime
    issue: str | None  # if the step is that issue's fix, and nothing else
    edits: list[Edit]


class Forkable(Protocol):
    """What is known at one point of a line, and must be copied where the line forks."""

    def copy(self) -> Self:
        """Return a copy that can be changed on its own."""


Node = TypeVar("Node", bound=Hashable)
State = TypeVar("State", bound=Forkable)


def write_steps(steps: Iterable[Step], file: str | Path) -> None:
    STEPS.write_sorted(
        (
            step._asdict() | {"position": at, "edits": [edit._asdict() for edit in step.edits]}
            for at, step in enumerate(steps)
        ),
        file,
    )


def read_steps(file: str | Path) -> list[Step]:
    return [
        Step(**row)._replace(edits=[Edit(**edit) for edit in row["edits"]])
        for row in STEPS.stream(file, Step._fields)
    ]


def apply_edits(files: dict[str, str], edits: Collection[Edit]) -> None:
    """Make the edits in a mapping from paths to blobs."""
    for edit in edits:
        if edit.old_path:
            del files[edit.old_path]
    files.update((edit.path, edit.blob) for edit in edits if edit.path and edit.blob)


def ends_of(steps: list[Step], commits: Collection[str]) -> dict[str, int]:
    """Return the position of each commit's last step. One from before all bases has none."""
    return {step.commit: at for at, step in enumerate(steps) if step.commit in commits}


def lines_to(steps: list[Step], ends: Iterable[int]) -> dict[int, int | None]:
    """Return the parent of each position that leads to one of these, in the history's order."""
    parents: dict[int, int | None] = {}
    at: int | None
    for at in ends:
        while at is not None and at not in parents:
            parents[at] = steps[at].parent
            at = parents[at]
    return dict(sorted(parents.items()))


def along(
    parents: Mapping[Node, Node | None], start: Callable[[], State]
) -> Iterator[tuple[Node, State]]:
    """Yield each node of a tree, with the state in which the caller left its parent's.

    `parents` has parents before their children.
    """
    children = Counter(parents.values())
    kept: dict[Node, State] = {}
    for node, parent in parents.items():
        children[parent] -= 1
        if parent is None:
            state = start()
        else:
            state = kept[parent].copy() if children[parent] else kept.pop(parent)
        yield node, state
        if children[node]:
            kept[node] = state
