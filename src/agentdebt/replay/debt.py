"""RQ2: what each patch added to the repository's metrics."""

from collections.abc import Iterator

import pandas as pd

from agentdebt.config.schema import HUMAN
from agentdebt.tables.table import Row

TASK = ["project", "issue"]
MEASURE = ["scope", "analyzer", "metric"]


def usable_changes(metrics: pd.DataFrame, patches: pd.DataFrame) -> pd.DataFrame:
    """After minus before, for applied patches only: an empty one would look clean."""
    applied = patches.loc[patches["status"] == "applied", [*TASK, "model"]]
    changes = metrics.merge(applied).dropna(subset="after")
    changes["change"] = changes["after"] - changes["before"]
    return changes[[*TASK, "model", *MEASURE, "change"]].dropna()


def against_human(changes: pd.DataFrame) -> pd.DataFrame:
    """The models' changes, each beside the human's on the same task."""
    is_human = changes["model"] == HUMAN
    human = changes[is_human].drop(columns="model").rename(columns={"change": "human"})
    return changes[~is_human].merge(human)


def summarise(changes: pd.DataFrame) -> Iterator[Row]:
    for key, pairs in against_human(changes).groupby(["model", *MEASURE]):
        yield dict(zip(["model", *MEASURE], key, strict=True)) | {
            "n": len(pairs),
            "mean": pairs["change"].mean(),
            "median": pairs["change"].median(),
            "human_mean": pairs["human"].mean(),
            "human_median": pairs["human"].median(),
        }
