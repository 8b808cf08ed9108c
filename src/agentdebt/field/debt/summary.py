"""The study's debt as a whole: each change's differences, the owners' shares, and survival."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from agentdebt.code.analyzers.catalogue import Metric, read_catalogue
from agentdebt.code.analyzers.registry import SERVERLESS
from agentdebt.field.debt.tables import (
    CHANGE,
    EARLIER,
    LIVES_PART,
    METRICS_PART,
    OWNERSHIP,
    UNLISTED,
)
from agentdebt.field.tables import ALL_COHORTS

ALL_REPOSITORIES = ALL_COHORTS

_STATE = ["repository", "language", "month", "analyzer"]
_AMOUNTS = ["lines", "findings", "introduced"]


def primary_metrics(catalogue: str | Path, changes: pd.DataFrame) -> list[Metric]:
    """Return the primary metrics of the changes' languages that add up over the code.

    One that they define differently comes once for each, so that nothing pools it.
    """
    languages = sorted(changes.loc[changes["files"] > 0, "language"].unique())
    listed = read_catalogue(catalogue, SERVERLESS, languages)
    return [own for own in listed if own.primary and own.aggregation == "sum"]


def metric_changes(
    files: Iterable[str | Path], changes: pd.DataFrame, metrics: Sequence[Metric]
) -> pd.DataFrame:
    """Return how much each change moves each of these metrics, from the parts' tables."""
    columns = ["analyzer", "language", "metric", "name"]
    names = pd.DataFrame(
        [
            (m.analyzer, own, m.measured_as or m.name, m.name)
            for m in metrics
            for own in m.languages
        ],
        columns=columns,
        dtype="str",
    )
    languages = changes[["repository", "language"]].dropna().drop_duplicates()
    wanted, found = languages.merge(names), []
    for file in files:
        values = METRICS_PART.frame(file, [*CHANGE, "analyzer", "metric", "before", "landed"])
        found.append(values.dropna(subset=["before", "landed"]).merge(wanted))
    whole = pd.concat(found, ignore_index=True)
    return whole.assign(metric=whole["name"], change=whole["landed"] - whole["before"])


def introduced_lives(files: Iterable[str | Path]) -> pd.DataFrame:
    """Join the parts' lives of the findings that a listed change introduced."""
    parts = map(LIVES_PART.frame, files)
    return pd.concat(own[~own["cohort"].isin([EARLIER, UNLISTED])] for own in parts)


def statuses(changes: pd.DataFrame) -> pd.DataFrame:
    return changes.value_counts(["lone", "cohort", "status"]).reset_index()


def shares(owned: pd.DataFrame) -> pd.DataFrame:
    """Return each cohort's shares, in each repository and in all of a language together.

    A history that ends early stays in the sum with its last state, so that its end moves no share.
    """
    months, carried = owned[["language", "month"]].drop_duplicates(), [owned]
    last = owned[owned["month"] == owned.groupby("repository")["month"].transform("max")]
    later = last.rename(columns={"month": "last"}).merge(months)
    carried.append(later[later["month"] > later["last"]])
    pooled = pd.concat(carried).assign(repository=ALL_REPOSITORIES)
    whole = pd.concat([owned, pooled]).groupby([*OWNERSHIP.key], as_index=False)[_AMOUNTS].sum()
    whole = whole.merge(owned[[*_STATE, "commit"]].drop_duplicates(), how="left")
    totals = whole.groupby(_STATE)[_AMOUNTS].transform("sum")
    return whole.assign(
        line_share=whole["lines"] / totals["lines"],
        finding_share=whole["findings"] / totals["findings"],
    )


def survival(lives: pd.DataFrame) -> Iterator[dict[str, object]]:
    """Yield Kaplan and Meier's curve of each cohort's findings. The present ones are censored."""
    for (language, analyzer, cohort), own in lives.groupby(["language", "analyzer", "cohort"]):
        days, fate = np.ceil(own["days"]).astype(int), own["fate"]
        curve = stats.ecdf(stats.CensoredData.right_censored(days, fate == "present")).sf
        at_risk = len(own)
        for age, fates in fate.groupby(days):
            row = {"language": language, "analyzer": analyzer, "cohort": cohort, "days": age}
            row |= {name: (fates == name).sum() for name in ("removed", "deleted")}
            yield row | {"at_risk": at_risk, "survival": float(curve.evaluate(age))}
            at_risk -= len(fates)
