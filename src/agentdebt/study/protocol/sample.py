"""A short record of a project's tasks and releases, from which later changes can be counted."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from agentdebt.core.runtime.stamps import value_hash
from agentdebt.replay.tables.stages import ISSUES, TAGS, TASKS
from agentdebt.study.protocol.digests import digest

_TASK = ("base", "human_tree", "release", "weight", "project_weight")
_MARK = 5  # digits; enough to count by, since the summary's hash decides whether any differs
_PER_LINE = 10


class ProjectSample(BaseModel):
    """One project's part of the protocol."""

    tasks: str
    releases: str
    listing: list[str]  # lines of ISSUE:MARK, where the mark hashes all else of the task

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read it from the project's folder of results."""
        rows = TASKS.stream(folder / "tasks.parquet", ["issue", "excluded", *_TASK])
        tasks = {row["issue"]: [row[name] for name in _TASK] for row in rows if not row["excluded"]}
        hashes = {
            row["issue"]: value_hash([row, tasks[row["issue"]]])
            for row in ISSUES.stream(folder / "issues.parquet", ["issue", "title", "description"])
            if row["issue"] in tasks
        }
        tags = [tag for tag in TAGS.rows(folder / "tags.parquet") if tag["position"] is not None]
        releases = sorted((tag["position"], tag["tag"], tag["commit"]) for tag in tags)
        marked = [f"{issue}:{hashes[issue][:_MARK]}" for issue in sorted(hashes)]
        lines = (marked[start : start + _PER_LINE] for start in range(0, len(marked), _PER_LINE))
        return cls(
            tasks=f"{_counted(len(hashes), 'task')} ({digest(hashes)})",
            releases=f"{_counted(len(releases), 'release')} ({digest(releases)})",
            listing=list(map(" ".join, lines)),
        )

    def since(self, frozen: Self) -> str:
        """Say how many tasks were added, removed and changed since the freeze."""
        now, then = self._marks(), frozen._marks()
        changed = sum(now[issue] != then[issue] for issue in now.keys() & then.keys())
        added, removed = len(now.keys() - then.keys()), len(then.keys() - now.keys())
        return f"{added} added, {removed} removed, {changed} changed"

    def _marks(self) -> dict[str, str]:
        return dict(task.rpartition(":")[::2] for line in self.listing for task in line.split())


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
