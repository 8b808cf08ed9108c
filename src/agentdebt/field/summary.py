"""Each cohort's rates and means, and the attrition of its pull requests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from agentdebt.core.stats.noise import Floats
from agentdebt.core.tables.table import Row
from agentdebt.field import published
from agentdebt.field.cohorts import DRAWN, agent_cohorts, by_agents
from agentdebt.field.config import NOT_COMPARED
from agentdebt.field.tables import ALL_COHORTS, MEASURES


def values_of(pulls: pd.DataFrame, measure: str) -> Floats:
    """Return a measure's values, with NaN for missing ones. For a rate, any count becomes 1."""
    values = pulls[measure].to_numpy(dtype=float, na_value=np.nan)
    return np.sign(values) if MEASURES[measure].is_rate else values


def size_for(pulls: pd.DataFrame, measure: str) -> "pd.Series[float]":
    """Return the size that a measure is adjusted for.

    A smell's chance grows with the source lines that were searched, and not with a lock file's.
    """
    return pulls["added_source_lines" if MEASURES[measure].stage == "lines" else "changed_lines"]


def summarise(pulls: pd.DataFrame, reference: str) -> Iterator[Row]:
    """Yield each measure's mean and median by cohort, beside the published values."""
    samples = {(name, "all"): rows for name, rows in agent_cohorts(pulls).items()}
    samples[reference, "all"] = pulls[pulls["cohort"] == reference]
    samples[reference, "baseline"] = pulls[pulls["baseline"] == DRAWN]
    for (cohort, sample), rows in samples.items():
        # The paper's humans are those of its baseline.
        in_paper = "" if (cohort, sample) == (reference, "all") else cohort
        for name, measure in MEASURES.items():
            is_known = ~np.isnan(values := values_of(rows, name))
            if len(values := values[is_known]):
                yield {
                    "measure": name,
                    "cohort": cohort,
                    "sample": sample,
                    "n": len(values),
                    "repositories": rows["repository"][is_known].nunique(),
                    "events": int(values.sum()) if measure.is_rate else None,
                    "mean": values.mean(),
                    "median": None if measure.is_rate else np.median(values),
                    "published_mean": published.MEANS.get((name, in_paper)),
                    "published_median": published.MEDIANS.get((name, in_paper)),
                }


def attrition(
    pulls: pd.DataFrame, commits: pd.DataFrame, repositories: pd.DataFrame
) -> Iterator[Row]:
    """Yield the counts of repositories, and of each cohort's changes, by stage and fate."""
    for reason, count in repositories["status"].value_counts().items():
        yield {"stage": "repository", "cohort": ALL_COHORTS, "reason": reason, "count": count}
    matching = np.select(
        [pulls["match_id"].notna(), pulls["changed_lines"].isna(), by_agents(pulls)],
        ["matched", "no_size", "no_partner"],
        "not_chosen",
    )
    stages = {stage: pulls[f"{stage}_status"] for stage in ("lines", "merge", "review")}
    stages["baseline"] = pulls["baseline"]
    stages["matching"] = pd.Series(matching, pulls.index)[~pulls["cohort"].isin(NOT_COMPARED)]
    for stage, reasons in stages.items():
        yield from _counted(stage, reasons, pulls["cohort"])
    for stage in ("lines", "merge"):
        yield from _counted(f"commit_{stage}", commits[f"{stage}_status"], commits["cohort"])


def _counted(stage: str, reasons: "pd.Series[str]", cohorts: "pd.Series[str]") -> Iterator[Row]:
    counts = reasons.rename("reason").groupby(cohorts).value_counts()
    for cohort, reason, count in counts.reset_index().itertuples(index=False):
        yield {"stage": stage, "cohort": cohort, "reason": reason, "count": count}
