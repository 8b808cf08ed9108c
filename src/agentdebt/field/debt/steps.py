"""The main line as a row of steps, each of which has one cohort."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from agentdebt.core.git.store import Commit
from agentdebt.core.tables.table import Row
from agentdebt.field.debt.tables import EARLIER, UNLISTED
from agentdebt.field.merged_pull_requests import MainLine


class Step(NamedTuple):
    """A pull request with all its commits, or any other commit of the main line."""

    old: str | None  # the tree before it; None for the first step, which brings all earlier code
    commit: Commit  # its last
    time: datetime
    cohort: str
    number: int | None = None


def steps_of(line: MainLine, landed: Iterable[Row]) -> Iterator[Step]:
    """Yield the steps from the base of the first landed change to the head.

    A commit's date counts only if it lies between the last step's and the head's, so that a wrong
    clock cannot give anything a negative age.
    """
    starting = {line.places[row["base"]]: row for row in landed}
    place, head = min(starting), line.commits[-1]
    time = min(line.commits[line.places[starting[place]["commit"]]].committed, head.committed)
    yield Step(None, line.commits[place], time, EARLIER)
    while (old := line.commits[place]) is not head:
        row = starting.get(place, {"cohort": UNLISTED, "commit": line.commits[place + 1].id})
        place = line.places[row["commit"]]
        commit = line.commits[place]
        time = commit.committed if time <= commit.committed <= head.committed else time
        yield Step(old.tree, commit, time, row["cohort"], row.get("number"))
