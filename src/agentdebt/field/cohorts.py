"""The choice of pull requests to compare: the published baseline, and matched pairs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.sampling import draw_order
from agentdebt.core.tables.table import Row
from agentdebt.field.config import NO_AGENT
from agentdebt.field.pairs.tables import BANDS
from agentdebt.field.tables import ALL_AGENTS

DRAWN, OVER_THE_CAP = "drawn", "over_the_cap"

_REACH = 90  # days


def by_agents(pulls: pd.DataFrame) -> "pd.Series[bool]":
    """Return which pull requests are in an agent's cohort."""
    return ~pulls["cohort"].isin(NO_AGENT)


def agent_cohorts(pulls: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return each agent's rows and, if there are several agents, all of their rows together."""
    own = pulls[by_agents(pulls)]
    cohorts = {str(name): rows for name, rows in own.groupby("cohort")}
    return cohorts | ({ALL_AGENTS: own} if len(cohorts) > 1 else {})


def whole_baseline(pulls: pd.DataFrame) -> pd.DataFrame:
    """Return the baseline's pull requests, without the limit for each repository."""
    return pulls[pulls["baseline"].isin([DRAWN, OVER_THE_CAP])]


def draw_baseline(
    pulls: pd.DataFrame, reference: str, cap: int | None, seed: int
) -> "pd.Series[str]":
    """Return, for each pull request of the reference cohort, `drawn` or why it is not.

    The baseline comes from the agents' repositories and period. Each repository's draw is
    independent of the others.
    """
    agents, days = by_agents(pulls), _days(pulls)
    own = pulls[pulls["cohort"] == reference]
    fate = pd.Series(DRAWN, own.index)
    fate[~days[own.index].between(days[agents].min(), days[agents].max())] = "outside_the_period"
    fate[~own["repository"].isin(pulls["repository"][agents])] = "no_agent_in_repository"
    for name, rows in own[fate == DRAWN].groupby("repository") if cap else ():
        keys = zip(rows["number"].fillna(0).astype(int), rows["commit"].fillna(""), strict=True)
        units = {(name, key): row for row, key in zip(rows.index, keys, strict=True)}
        fate[[units[unit] for unit in draw_order(list(units), seed)[cap:]]] = OVER_THE_CAP
    return fate


def match(pulls: pd.DataFrame, reference: str) -> "pd.Series[int]":
    """Pair agents' pull requests with similar ones of the reference, and number the pairs."""
    pairs: list[tuple[int, int]] = []
    sized = _with_covariates(pulls).sort_values("days", kind="stable")
    for _, own in sized.groupby("repository"):
        pairs += _greedy(own[by_agents(own)], _controls(own, reference))
    return pd.Series({row: at for at, pair in enumerate(pairs, 1) for row in pair}, dtype="Int64")


def balance(pulls: pd.DataFrame, reference: str) -> Iterator[Row]:
    """Yield how far agents and their partners differ in size and time, at each stage.

    A stage tests only the pairs that it has measured on both sides, so each has its own balance.
    """
    sized = _with_covariates(pulls)
    stages = {"matching": sized}
    for stage, measure in (("lines", "any_smell"), ("merge", "churn"), ("review", "reviews")):
        stages[stage] = sized[sized[measure].notna()]
    stages["lines"] = stages["lines"].assign(
        log_lines=np.log1p(stages["lines"]["added_source_lines"])
    )
    for stage, own in stages.items():
        yield from ({"stage": stage} | row for row in _balance(own, reference))


def _balance(sized: pd.DataFrame, reference: str) -> Iterator[Row]:
    controls = _controls(sized, reference)
    partners = controls.dropna(subset="match_id").set_index("match_id")
    for cohort, agents in agent_cohorts(sized).items():
        others = controls[controls["repository"].isin(agents["repository"])]
        matched = agents[agents["match_id"].isin(partners.index)]
        paired = partners.loc[matched["match_id"]]
        same_band = pd.Series(matched["band"].to_numpy() == paired["band"].to_numpy()).mean()
        for covariate in ("log_lines", "days") if len(others) else ():
            spread = np.sqrt((agents[covariate].var() + others[covariate].var()) / 2)
            for sample, own, other in (("before", agents, others), ("matched", matched, paired)):
                mean, mean_against = own[covariate].mean(), other[covariate].mean()
                yield {
                    "cohort": cohort,
                    "covariate": covariate,
                    "sample": sample,
                    "n": len(own),
                    "n_against": len(other),
                    "mean": mean,
                    "mean_against": mean_against,
                    "standardised": (mean - mean_against) / spread if spread else None,
                    "same_band": same_band if sample == "matched" else None,
                }


def _controls(pulls: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Return the reference cohort's pull requests that may be partners.

    Those by someone who runs an agent in the repository are left out: they may be an agent's too,
    unmarked.
    """
    is_doubtful = pulls["by_operator"].eq(True) | pulls["signals"].map(len).gt(0)
    return pulls[pulls["cohort"].eq(reference) & ~is_doubtful]


def _greedy(agents: pd.DataFrame, controls: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Give each agent's pull request, oldest first, the nearest free control in its size band.

    A second round matches those that found no partner in their own band.
    """
    days, sizes, bands = (controls[name].to_numpy() for name in ("days", "log_lines", "band"))
    is_free = np.ones(len(controls), bool)
    waiting = list(agents[["days", "log_lines", "band"]].itertuples(name=None))
    for in_band in (True, False):
        left = []
        for row, day, size, band in waiting:
            near = np.arange(
                days.searchsorted(day - _REACH), days.searchsorted(day + _REACH, "right")
            )
            near = near[is_free[near] & ((bands[near] == band) | (not in_band))]
            if not len(near):
                left.append((row, day, size, band))
                continue
            apart: Floats = np.zeros(len(near)) if in_band else abs(sizes[near] - size)
            best = near[np.lexsort((abs(days[near] - day), apart))[0]]
            is_free[best] = False
            yield row, controls.index[best]
        waiting = left


def _with_covariates(pulls: pd.DataFrame) -> pd.DataFrame:
    lines = pulls["changed_lines"]
    more = pulls.assign(
        days=_days(pulls),
        log_lines=np.log1p(lines),
        band=np.searchsorted(list(BANDS.values()), lines),
    )
    return more[lines.notna()]


def _days(pulls: pd.DataFrame) -> "pd.Series[float]":
    """Return each pull request's day: of its opening or, if any lacks that, of its merge."""
    moments = pulls["created" if pulls["created"].notna().all() else "merged"]
    days: pd.Series[float] = (moments - moments.min()) / pd.Timedelta(days=1)
    return days
