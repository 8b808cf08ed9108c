"""Which rules and smells a model introduces more often than the human, on the same tasks."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd
from scipy import special

from agentdebt.core.stats.answer import LESS, MORE, UNDECIDED
from agentdebt.core.stats.family import benjamini_hochberg
from agentdebt.core.tables.frames import find
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.patch_matrix import Flags, PatchMatrix
from agentdebt.replay.analysis.study_metrics import NONE_APART, StudyMetrics
from agentdebt.replay.answers.basis import PASSING, SCOPE, Comparable


def introducing(findings: Iterable[pd.DataFrame], matrix: PatchMatrix) -> pd.DataFrame:
    """Return each `analyzer` and `rule` with the `author` and `task` of each patch that brings it.

    The last two are positions in the matrix. `findings` has a frame for each project.
    """
    parts = []
    for rows in findings:
        own = rows[rows["change"].eq("introduced") & rows["role"].eq(SCOPE)]
        places = {"author": find(matrix.author_index, own), "task": find(matrix.task_index, own)}
        parts.append(own[["analyzer", "rule"]].assign(**places).drop_duplicates())
    return pd.concat(parts).query("task >= 0")


def compare_rules(
    introduced: pd.DataFrame,
    tasks: Comparable,
    measured: Mapping[tuple[str, str], Flags],
    alpha: float,
    metrics: StudyMetrics = NONE_APART,
) -> Iterator[Row]:
    """Yield a model's rows of rule_answers.csv. `measured` is by scope and analyzer."""
    compared = {name: tasks.counted & tasks.both(measured[SCOPE, name]) for _, name in measured}
    rows = []
    for _, own in introduced.groupby(["analyzer", "rule"]):
        analyzer, rule = own.iloc[0][["analyzer", "rule"]]
        among = compared[analyzer] & metrics.tasks_with(analyzer, rule, tasks.matrix.tasks)
        own = own[among[own["task"]]]
        human, model = (set(own.loc[own["author"] == at, "task"]) for at in (0, tasks.row))
        if model or human:
            key = {"model": tasks.model, "analyzer": analyzer, "rule": rule, "basis": tasks.basis}
            rows.append(key | {"n": int(among.sum())} | _paired(model, human))
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        less = LESS if tasks.basis == PASSING else UNDECIDED  # or it may just have done less
        found = MORE if row["only_model"] > row["only_human"] else less
        yield row | {"q": q, "verdict": found if q < alpha else UNDECIDED}


def _paired(model: set[int], human: set[int]) -> Row:
    only_model, only_human = len(model - human), len(human - model)
    tail = special.bdtr(min(only_model, only_human), only_model + only_human, 0.5)
    return {
        "patches": len(model),
        "human_patches": len(human),
        "only_model": only_model,
        "only_human": only_human,
        "p": float(np.minimum(2 * tail, 1)),
    }
