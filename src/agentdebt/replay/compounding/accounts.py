"""The accounts of one project's histories, carried and chained alike."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from agentdebt.core.tables.table import Table
from agentdebt.replay.tables import chains

Files = Sequence[str | Path]


def read_releases(carried: Files, chained: Files, project: str) -> pd.DataFrame:
    """Return each history's releases, with `coverage` and `survival`.

    `placed` is the number of placed patches, and `issues` lists them.
    """
    rows = _joined(project, (chains.CARRIED_RELEASES, carried), (chains.CHAINED_RELEASES, chained))
    placed = rows["placed"].map(len, na_action="ignore").astype(float)
    return rows.assign(
        issues=rows["placed"],
        placed=placed,
        coverage=placed / rows["tasks"],
        survival=rows["lines_left"] / rows["lines"],
    )


def read_tasks(carried: Files, chained: Files, project: str) -> pd.DataFrame:
    """Return what became of each task in each history."""
    return _joined(project, (chains.CARRIED_TASKS, carried), (chains.CHAINED_TASKS, chained))


def _joined(project: str, *tables: tuple[Table, Files]) -> pd.DataFrame:
    return pd.concat((table.gather(files, project) for table, files in tables), ignore_index=True)
