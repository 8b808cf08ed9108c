"""The survival of each pull request's lines after its merge.

This is `git blame --first-parent` for all pull requests at once: the main line's hunks are applied,
in order, to a list of line owners for each file.
"""

import heapq
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from agentdebt.core.git.edits import FileEdit, edits_between
from agentdebt.core.git.line_tracking import edited_marks
from agentdebt.core.git.store import Store
from agentdebt.field.merged_pull_requests import MainLine


class Survival(NamedTuple):
    """How many lines a pull request landed, and how many of them are left."""

    landed: int
    left: int


def survival(store: Store, line: MainLine, ends: Mapping[range, datetime]) -> dict[range, Survival]:
    """Return the survival of each landing at the end of its window, keyed by its steps.

    A landing is absent if a diff within its window is missing.
    """
    if not ends:
        return {}
    owner_at = {place: steps for steps in ends for place in steps}
    places = range(min(owner_at), len(line.commits))
    trees = [(line.commits[place - 1].tree, line.commits[place].tree) for place in places]
    owners, found = _Owners(), dict[range, Survival]()
    watched: list[tuple[datetime, int, int, range]] = []  # a heap
    unknown: set[range | None] = set()

    def close(until: datetime | None) -> None:
        while watched and (until is None or watched[0][0] < until):
            _, _, landed, steps = heapq.heappop(watched)
            found[steps] = Survival(landed, owners.lines[steps])

    for place, edits in zip(places, edits_between(store, trees), strict=True):
        close(line.commits[place].committed)
        owner = owner_at.get(place)
        if edits is None:
            unknown |= {owner, *(steps for *_, steps in watched)}
            owners = _Owners()
        else:
            owners.apply(edits, owner)
        if owner and place == owner[-1]:
            heapq.heappush(watched, (ends[owner], place, owners.lines[owner], owner))
    close(None)
    return {steps: own for steps, own in found.items() if steps not in unknown}


class _Owners:
    """The landing that owns each line of each file.

    A file's list may stop anywhere after its last line that has an owner.
    """

    def __init__(self) -> None:
        self._files: dict[str, list[range | None]] = {}
        self.lines = Counter[range | None]()

    def apply(self, edits: list[FileEdit], owner: range | None) -> None:
        before = [self._files.pop(edit.old_path, []) for edit in edits]
        for edit, old in zip(edits, before, strict=True):
            new, gone = edited_marks(old, edit.hunks, owner)
            self.lines.subtract(gone)
            self.lines[owner] += edit.additions
            if edit.blob and not edit.is_binary:
                self._files[edit.path] = new
            else:
                self.lines.subtract(new)
