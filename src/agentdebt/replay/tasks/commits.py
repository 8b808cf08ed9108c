"""The record of each commit of a fix."""

from collections.abc import Iterator

from agentdebt.core.git.store import Store
from agentdebt.core.tables.table import Row


def describe_commits(store: Store, tasks: list[Row]) -> Iterator[Row]:
    """Yield a row of the table `commits` for each commit of each task's fix."""
    for task in tasks:
        for name in task.get("commits") or ():
            commit = store.commit(name)
            assert commit
            yield {
                "issue": task["issue"],
                "commit": name,
                "message": commit.message.strip(),
                "author": commit.author.rpartition(" <")[0],
                "authored": commit.authored,
                "committed": commit.committed,
                "files": store.paths(commit.parents[0], name) if commit.parents else None,
            }
