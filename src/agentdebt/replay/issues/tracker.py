"""What every tracker does, and how its pages become issues."""

from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.table import Row
from agentdebt.replay.issues.config import TrackerKeys


class Tracker(Protocol):
    """Reads one tracker. It is made from its keys and the folder of its snapshot in the ledger."""

    history_advice: str  # for a user whose issues lack their edits

    def fetch(self) -> None:
        """Complete the snapshot. If it is complete, ask for nothing, not even a token."""

    def latest_first(self) -> Iterator[Row]:
        """Yield the snapshot's issues. Pages may overlap: an issue's later copy comes first."""


def read_tracker(settings: TrackerKeys, snapshot: Path) -> Iterator[Row]:
    """Yield each issue once, after fetching what the snapshot still lacks."""
    tracker: Tracker = resolve_name(settings.reader)(settings, snapshot)
    tracker.fetch()
    seen: set[str] = set()
    closed = without_history = 0
    for issue in tracker.latest_first():
        if issue["issue"] not in seen:
            seen.add(issue["issue"])
            if not (issue["skipped"] or issue.get("problem")):
                closed += 1
                without_history += issue["edits"] is None
            yield issue | {"place": settings.source}
    if without_history:
        warn(
            f"{settings.source}: {without_history} of {closed} closed issues have no complete "
            "history of edits, so their text may be newer than their fix. " + tracker.history_advice
        )
