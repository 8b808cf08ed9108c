"""The comparisons that lead: each agent against like pull requests of the same repositories."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from agentdebt.core.stats.adjusted import Sample, adjusted_difference
from agentdebt.core.stats.answer import LESS, MORE, SAME, UNDECIDED
from agentdebt.core.stats.arms import Codes
from agentdebt.core.stats.ranks import fewest_units
from agentdebt.core.tables.table import Row
from agentdebt.field.cohorts import agent_cohorts, whole_baseline
from agentdebt.field.summary import size_for, values_of
from agentdebt.field.tables import ANSWERED, MEASURED, PULL_REQUEST

PER_LINES = 100  # of changed code, for debt

_ABOUT = [*PULL_REQUEST, "cohort", "baseline", "main_file"]


class Answering:
    """Compares the agents' pull requests with the whole baseline, on any measure."""

    def __init__(self, pulls: pd.DataFrame, reference: str, alpha: float, equivalence: float):
        self._pulls, self._reference = pulls, reference
        self._alpha, self._equivalence = alpha, equivalence

    def on_measures(self) -> Iterator[Row]:
        """Yield the answers on the measures of `pull_requests.parquet`."""
        pulls = self._pulls
        for name in ANSWERED:
            rows = pulls[_ABOUT].assign(value=values_of(pulls, name), size=size_for(pulls, name))
            yield from ({"measure": name} | row for row in self.compare(rows))

    def on_debt(self, changes: pd.DataFrame, metric_changes: pd.DataFrame) -> Iterator[Row]:
        """Yield the answers on each metric, per 100 changed lines of production code.

        A pull request weighs by its lines, up to 100, so that neither the tiny ones' noise nor one
        huge one decides. Removing code removes debt, so the share of added lines is held equal.
        """
        lines = changes["added_lines"] + changes["removed_lines"]
        sized = changes[[*PULL_REQUEST]].assign(size=lines, added=changes["added_lines"] / lines)
        pulls = self._pulls[_ABOUT].merge(sized[changes["status"].eq(MEASURED) & (lines > 0)])
        for (analyzer, metric), own in pulls.merge(metric_changes).groupby(["analyzer", "metric"]):
            value = PER_LINES * own["change"] / own["size"]
            rows = self.compare(own.assign(value=value, weight=own["size"].clip(0, PER_LINES)))
            yield from ({"measure": metric, "analyzer": analyzer} | row for row in rows)

    def on_values(self, values: pd.DataFrame) -> Iterator[Row]:
        """Yield the answers on the column `value` of a table with a row for each pull request."""
        pulls = self._pulls[_ABOUT].assign(size=self._pulls["changed_lines"])
        return self.compare(pulls.merge(values[[*PULL_REQUEST, "value"]]))

    def compare(self, rows: pd.DataFrame) -> Iterator[Row]:
        """Yield an answer for each agent that has a `value` and a `size`, and for all together."""
        rows = rows.dropna(subset=["value", "size"])
        baseline = whole_baseline(rows)
        for cohort, own in agent_cohorts(rows).items():
            both = pd.concat([own.assign(first=1.0), baseline.assign(first=0.0)], ignore_index=True)
            about = {"cohort": cohort, "against": self._reference}
            answer = answer_of(both, self._alpha, self._equivalence)
            yield about | answer | {"unmatched": len(own) - answer["n"]}


def answer_of(rows: pd.DataFrame, alpha: float, equivalence: float) -> Row:
    """Compare the rows whose `first` is 1 with the others, within repositories and sizes."""
    sample = _sample(rows)
    found, is_first = adjusted_difference(sample, alpha), sample.in_first == 1
    answer: Row = {"n": is_first.sum(), "n_against": (~is_first).sum(), "verdict": UNDECIDED}
    answer["repositories"] = len(np.unique(sample.projects))
    if not answer["n"]:
        return answer | {"undecided": "too_few"}
    mean, against, typical = (
        np.average(values[side], weights=sample.weights[side])
        for values, side in (
            (sample.values, is_first),
            (sample.values, ~is_first),
            (abs(sample.values), ~is_first),
        )
    )
    answer |= found._asdict() | {"mean": mean, "mean_against": against, "typical": typical}
    answer["inference"] = "repositories" if found.across_projects else "files"
    if found.low > 0 or found.high < 0:
        return answer | {"verdict": MORE if found.low > 0 else LESS}
    if max(-found.low, found.high) <= equivalence * typical:
        return answer | {"verdict": SAME}
    if not np.ptp(sample.values) and min(answer["n"], answer["n_against"]) >= fewest_units(
        2, alpha
    ):
        return answer | {"undecided": "all_equal"}
    return answer | {"undecided": "too_few" if np.isnan(found.low) else "too_wide"}


def _sample(rows: pd.DataFrame) -> Sample:
    """Return the rows of those repositories and doublings of size that have both sides."""
    first, size = rows["first"].to_numpy(float), np.log2(1 + rows["size"].to_numpy(float))
    projects = pd.factorize(rows["repository"])[0]

    def within_projects(codes: Codes) -> Codes:
        return np.asarray(pd.factorize(projects * (codes.max(initial=0) + 1) + codes)[0])

    strata = within_projects(size.astype(np.intp))
    shares = np.bincount(strata, first) / np.bincount(strata)
    kept = ((shares > 0) & (shares < 1))[strata]
    return Sample(
        rows["value"].to_numpy(float)[kept],
        first[kept],
        np.asarray(rows.get("weight", np.ones(len(rows))), float)[kept],
        np.column_stack([size, rows.get("added", np.zeros(len(rows)))])[kept],
        pd.factorize(strata[kept])[0],
        within_projects(pd.factorize(rows["main_file"], use_na_sentinel=False)[0])[kept],
        projects[kept],
    )
