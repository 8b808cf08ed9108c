"""Summaries of the tables that grow with the tasks or the releases, read in batches."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agentdebt.core.report.rows import rows_of
from agentdebt.core.tables.columns import ALL_MODELS
from agentdebt.core.tables.table import Row, Table
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.tables.findings import ATTEMPTS, DROPPED, SLOPES, TRAJECTORIES
from agentdebt.replay.tables.variants import REGISTERED

_USAGE = ["requests", "input_tokens", "cached_tokens", "output_tokens"]
# What dropped.csv adds to attrition.csv, and the columns that tell one such loss from another.
_LOSSES = {
    "unknown_issue": ["project", "model", "issue"],
    "not_measured": ["project", "model", "issue", "path"],
    "file_not_read": ["project", "model", "issue"],
    "analyzer_failed": ["project", "model", "issue"],
    "release_not_measured": ["project", "release"],
}


@dataclass(frozen=True)
class Slopes:
    """What the report shows of the table of slopes."""

    coverage: dict[tuple[str, ...], float]  # by scope, analyzer, metric and model
    from_squad: list[str]  # the analyzers whose values at the releases this study did not measure
    projects: set[str]  # those in which some model has a slope


def summarise_attempts(results: Path, table: Table = ATTEMPTS) -> list[Row]:
    """Return each live model's outcomes, tokens, cost and time."""
    columns = ["model", "outcome", "sealed", "estimated", "cost", "seconds", "key", *_USAGE]
    parts = defaultdict(list)
    for batch in table.batches(results / table.path, columns):
        batch["key"] = _fingerprints(batch[["key"]])
        for model, own in batch.groupby("model"):
            parts[model].append(own.drop(columns="model"))
    return [{"model": model} | _usage(pd.concat(own)) for model, own in parts.items()]


def _usage(attempts: pd.DataFrame) -> Row:
    # Tasks with the same base and text share an attempt, which was paid for once.
    paid = attempts.drop_duplicates("key")
    outcomes = Counter(attempts["outcome"].dropna())
    priced, seconds = paid["cost"].dropna(), attempts["seconds"].dropna()
    # A sum that lacks a term is missing.
    return {name: None if paid[name].hasnans else int(paid[name].sum()) for name in _USAGE} | {
        "attempts": len(attempts),
        "paid": len(paid),
        "outcomes": dict(outcomes.most_common()),
        "unsealed": int(attempts["sealed"].eq(False).sum()),
        "estimated": int(attempts["estimated"].eq(True).sum()),
        "priced": len(priced),
        "cost": float(priced.sum()) if len(priced) else None,
        "median_minutes": float(seconds.median()) / 60 if len(seconds) else None,
    }


def count_losses(results: Path) -> list[Row]:
    """Count the predictions, files, patches and releases left out, by reason and analyzer."""
    columns = ["project", "model", "issue", "path", "reason", "analyzer", "release"]
    seen = defaultdict(list)
    for batch in DROPPED.batches(results / DROPPED.path, columns):
        losses = batch[batch["reason"].isin(_LOSSES)]
        for key, own in losses.groupby(["reason", "analyzer"], dropna=False):
            reason, analyzer = (name if isinstance(name, str) else "" for name in key)
            seen[reason, analyzer].append(_fingerprints(own[_LOSSES[reason]]))
    return [
        {"reason": reason, "analyzer": analyzer, "count": len(np.unique(np.concatenate(own)))}
        for (reason, analyzer), own in sorted(seen.items())
    ]


def summarise_slopes(results: Path) -> Slopes:
    """Return the slopes' mean coverage, their sources, and the projects that have one."""
    key = ["scope", "analyzer", "metric", "model"]
    columns = [*key, "project", "variant", "slope", "coverage", "source"]
    sums: dict[tuple[str, ...], NDArray[np.float64]] = defaultdict(lambda: np.zeros(2))
    from_squad, projects = set(), set()
    for batch in SLOPES.batches(results / SLOPES.path, columns):
        from_squad |= set(batch.loc[batch["source"] == "squad", "analyzer"].unique())
        fitted = batch[(batch["variant"] == REGISTERED) & (batch["model"] != HUMAN)]
        fitted = fitted.dropna(subset=["slope", "coverage"])
        projects |= set(fitted["project"].unique())
        parts = fitted.groupby(key)["coverage"].agg(["sum", "size"])
        for own, part in zip(parts.index, parts.to_numpy(), strict=True):
            sums[own] += part
    coverage = {own: float(covered / size) for own, (covered, size) in sums.items()}
    return Slopes(coverage, sorted(from_squad), projects)


def select_trajectories(
    results: Path, projects: Collection[str], metrics: Collection[str]
) -> tuple[list[Row], int]:
    """Return the points to draw, and the number of impossible values in the whole table.

    The points are those of these projects and metrics, in the scope `all`.
    """
    columns = ["project", "model", "scope", "analyzer", "metric", "position", "value", "impossible"]
    points: list[Row] = []
    impossible = 0
    for batch in TRAJECTORIES.batches(results / TRAJECTORIES.path, columns):
        impossible += int(batch["impossible"].eq(True).sum())
        shown = batch[batch["project"].isin(projects) & batch["metric"].isin(metrics)]
        shown = shown[(shown["scope"] == "all") & (shown["model"] != ALL_MODELS)]
        points += rows_of(shown.dropna(subset="value"))
    return points, impossible


def _fingerprints(rows: pd.DataFrame) -> NDArray[np.uint64]:
    """Hash each row to eight bytes, which is enough to count the distinct ones."""
    return np.asarray(pd.util.hash_pandas_object(rows, index=False), dtype=np.uint64)
