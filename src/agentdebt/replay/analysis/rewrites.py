"""How soon people rewrite a model's lines, against those of their own fixes of the same tasks."""

from collections.abc import Iterator, Sequence
from itertools import product

import pandas as pd
from statsmodels.duration.survfunc import SurvfuncRight

from agentdebt.core.tables.table import Row
from agentdebt.replay.tables.rewrites import (
    ALL_PROJECTS,
    APART,
    HORIZONS,
    OF_THE_HUMAN,
    OF_THE_MODEL,
    REWRITTEN,
)

_TASK = ["project", "issue"]
_FEWEST_FOLLOWED = 0.1  # of the lines. Later, a single rewrite can halve the curve.
_DIGITS = 12  # Beyond these, a share depends on the order of summing, and a half may be missed.


def rewrite_rows(
    fates: pd.DataFrame, projects: Sequence[str], histories: Sequence[tuple[str, str]]
) -> Iterator[Row]:
    """Yield the rows of `rewrites.csv`. Each of the `histories` is a model and a trajectory."""
    for model, trajectory in histories:
        own = fates[(fates["model"] == model) & (fates["trajectory"] == trajectory)]
        parts = {ALL_PROJECTS: own} | dict(iter(own.groupby("project")))
        for project, side in product([ALL_PROJECTS, *projects], (OF_THE_MODEL, OF_THE_HUMAN)):
            key = {"project": project, "model": model, "trajectory": trajectory, "side": side}
            yield key | _summary(parts.get(project, own[:0]), side)


def _summary(fates: pd.DataFrame, side: str) -> Row:
    apart, followed = fates[fates["fate"] == APART], fates[fates["fate"] != APART]
    paired = followed[followed.groupby(_TASK)["side"].transform("nunique") == 2]
    own = paired[paired["side"] == side]
    return {
        "placed": fates.groupby(_TASK).ngroups,
        "lines_apart": apart["lines"][apart["side"] == side].sum(),
        "tasks": own.groupby(_TASK).ngroups,
        "lines": own["lines"].sum(),
        "lines_in_fix": own["lines"][own["in_fix"]].sum(),
    } | (_curve(own) if len(own) else {})


def _curve(fates: pd.DataFrame) -> Row:
    """Return the Kaplan-Meier estimates, in which each task's lines together weigh one.

    By lines, the two sides would rest on different tasks: each on those where it wrote the most.
    """
    weights = fates["lines"] / fates.groupby(_TASK)["lines"].transform("sum")
    is_rewritten = (fates["fate"] == REWRITTEN).to_numpy()
    curve = SurvfuncRight(fates["days"].to_numpy(), is_rewritten, freq_weights=weights.to_numpy())
    times, shares = curve.surv_times, (1 - curve.surv_prob).round(_DIGITS)
    median = next(iter(times[shares >= 0.5]), None)
    followed = 0 if median is None else weights[fates["days"] >= median].sum() / weights.sum()
    row = {"median_days": median if followed >= _FEWEST_FOLLOWED else None}
    for days in HORIZONS:
        share = shares[times <= days].max(initial=0)
        row[f"rewritten_{days}"] = share if share == 1 or fates["days"].max() >= days else None
    return row
