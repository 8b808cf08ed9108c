"""Routing, against what one could do in its place. No policy takes a request of its own."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from agentdebt.stats.arms import Sample
from agentdebt.stats.clustered import stratified_mean
from agentdebt.tables.review import POLICIES, ROUTED
from agentdebt.tables.table import Row

_FEWEST = 5  # pull requests of each category, for an interval


def compare_policies(
    frame: pd.DataFrame, metric: str, routes: Mapping[str, str], k: int, alpha: float
) -> Iterator[Row]:
    cases = frame.drop_duplicates("id").set_index("id")
    deep, bare = (
        frame[frame["k"] == own].pivot(index="id", columns="model", values=metric) for own in (k, 0)
    )

    def routed_by(column: str, values: pd.DataFrame) -> "pd.Series[float]":
        experts = [routes.get(category, routes["default"]) for category in cases[column]]
        at = np.arange(len(cases)), values.columns.get_indexer(pd.Index(experts))
        return pd.Series(values.loc[cases.index].to_numpy(float)[at], cases.index)

    policies = pd.DataFrame(
        {
            "routed": routed_by("routed", deep),
            "routed_by_label": routed_by("category", deep),
            "random": deep[sorted(set(routes.values()))].mean(axis=1, skipna=False),  # expected
            "no_retrieval": routed_by("routed", bare),
        }
    )
    # All are compared on the same comments, or a model's failures would count in its favour.
    complete = cases.loc[policies.dropna().index.intersection(deep.dropna().index)]
    for weighting in ("comment", "category"):
        own = complete if weighting == "comment" else complete[complete["category"].isin(ROUTED)]
        about: Row = {"metric": metric, "weighting": weighting, "n": len(own)}
        about["categories"] = len(set(own["category"]).intersection(ROUTED))
        if own.empty:
            about["missing"] = "no comment has a value under every policy" + (
                ", and a category" * (weighting == "category")
            )
            yield from (about | {"policy": name} for name in POLICIES)
        else:
            strata = own["category"] if weighting == "category" else pd.Series("", own.index)
            found = _rows(policies.loc[own.index], deep.loc[own.index], strata, own["pull"], alpha)
            yield from (about | row for row in found)


def _rows(
    policies: pd.DataFrame,
    singles: pd.DataFrame,
    strata: "pd.Series[str]",
    pulls: "pd.Series[str]",
    alpha: float,
) -> Iterator[Row]:
    best = singles.groupby(strata).mean().mean().idxmax()
    policies = policies.assign(best_single=singles[best])
    for name, mean in policies.groupby(strata).mean().mean().items():
        row: Row = {"policy": name, "mean": mean, "model": best if name == "best_single" else None}
        if name != "routed":
            gains = (policies["routed"] - policies[name]).to_numpy(float).round(12)
            gain = stratified_mean(Sample(gains, pd.factorize(pulls)[0]), pd.factorize(strata)[0])
            row["gain"] = gain.value
            if pulls.groupby(strata).nunique().min() < _FEWEST:
                row["missing"] = f"an interval takes {_FEWEST} pull requests, of each category"
            elif not gain.error > 1e-12:
                row["missing"] = "the difference does not vary"
            else:
                row |= dict(zip(("low", "high"), gain.interval(alpha), strict=True), p=gain.p())
        yield row
