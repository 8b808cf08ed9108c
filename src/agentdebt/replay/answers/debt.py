"""Whether a model adds more debt than the human, on production code and for the same job."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.core.stats.answer import (
    LESS,
    MORE,
    SAME,
    UNDECIDED,
    Bounded,
    bounded_mean,
    sign_of,
    still_needed,
)
from agentdebt.core.stats.arms import Units
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.core.stats.noise import clean_mean, denoise
from agentdebt.core.stats.ranks import fewest_units
from agentdebt.core.tables.frames import Positions
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.changes import Changes, MetricChange
from agentdebt.replay.analysis.patch_matrix import TASK
from agentdebt.replay.answers.basis import PASSING, SCOPE, Comparable, quoting
from agentdebt.replay.answers.splits import Splits

TOO_FEW, TOO_WIDE, MAY_DO_LESS = "too_few", "too_wide", "may_do_less"

# Ties alone mean `same` once they show that a smaller share of all fixes than this could differ.
_MAY_DIFFER = 0.1


class Contrast:
    """One model's changes of one metric, beside the human's."""

    def __init__(
        self, tasks: Comparable, metric: Metric, change: MetricChange, thresholds: Thresholds
    ) -> None:
        self._tasks, self._metric, self._thresholds = tasks, metric, thresholds
        self._key = {"model": tasks.model, "analyzer": metric.analyzer, "metric": metric.name}
        human, own = change.values[[0, tasks.row]]
        self._measured = ~np.isnan(own - human)
        fixes = tasks.matrix.subsets["changes_production"][0] & ~quoting(tasks.matrix)
        self._human_overall = clean_mean(denoise(human, change.noise[0])[fixes & ~np.isnan(human)])
        noise = np.maximum(change.noise[0], change.noise[tasks.row])
        self._own, self._human, self._difference = (
            denoise(side, noise) for side in (own, human, own - human)
        )

    def answer(self) -> Row:
        """Return the row of answers.csv."""
        tasks = self._tasks
        counted = np.flatnonzero(tasks.counted & self._measured)
        row = self._compare(counted, tasks.basis)
        row |= {reason: int(own.sum()) for reason, own in tasks.left_out.items()}
        row |= {"not_measured": int((tasks.counted & ~self._measured).sum())}
        row |= {"tasks": len(tasks.counted), "human_overall": self._human_overall}
        if row["undecided"] in (TOO_FEW, TOO_WIDE) and row["n"]:
            pairs, row["more_projects"] = self._needed(counted, row["margin"])
            # Of further tasks, as few would count as of these.
            row["more_issues"] = pairs and math.ceil(pairs * row["tasks"] / row["n"])
        return row

    def parts(self, splits: Splits) -> Iterator[Row]:
        """Yield the rows of answer_parts.csv."""
        tasks = self._tasks
        for part, at in splits.of(tasks.model, tasks.counted & self._measured):
            yield part | self._compare(at, tasks.basis)
        for basis, kept in tasks.by_verdict().items():
            if len(at := np.flatnonzero(kept & self._measured)):
                yield {"split": "verdict", "part": basis} | self._compare(at, basis)

    def cases(self, among: Positions) -> pd.DataFrame:
        """Return these tasks' rows of differences.csv."""
        at = among[self._measured[among]]
        values = {"change": self._own, "human_change": self._human, "difference": self._difference}
        columns = {name: own[at] for name, own in values.items()}
        cases: pd.DataFrame = self._tasks.matrix.tasks.iloc[at][TASK]
        return cases.assign(**self._key, **columns, left_out=self._tasks.reasons[at])

    def _compare(self, at: Positions, basis: str) -> Row:
        found, typical = self._mean(at), clean_mean(abs(self._human[at]))
        margin = self._thresholds.equivalence * typical
        verdict, why = verdict_of(found, margin, self._metric.worse, basis)
        if found.tied and found.n < self._ties_needed(at):
            verdict, why = UNDECIDED, TOO_FEW
        return self._key | {
            **found._asdict(),
            "basis": basis,
            "difference": found.mean,
            "verdict": verdict,
            "undecided": why,
            "change": clean_mean(self._own[at]),
            "human_change": clean_mean(self._human[at]),
            "typical": typical,
            "margin": margin,
            "tied": int((self._difference[at] == 0).sum()),
            "copies": int(self._tasks.copies[at].sum()),
        }

    def _mean(self, at: Positions) -> Bounded:
        sample = Units(self._difference[at], self._tasks.matrix.projects[at])
        span = self._metric.span
        return bounded_mean(sample, self._thresholds.alpha, (-span, span))

    def _ties_needed(self, at: Positions) -> int:
        """Return how many tasks like these, all tied, would mean `same`. Copies tie by no luck."""
        alpha = self._thresholds.alpha
        return fewest_units(2, alpha) if self._tasks.copies[at].all() else ties_needed(alpha)

    def _needed(self, at: Positions, margin: float) -> tuple[int | None, int | None]:
        """Return how many more pairs, or more projects, would probably decide."""
        alpha = self._thresholds.alpha
        if not self._difference[at].any():
            return self._ties_needed(at) - len(at), None
        # Too few tasks for an interval are repeated, which gives a rough idea of a larger study.
        lacking = max(fewest_units(2, alpha) - len(at), 0)
        pilot = self._mean(np.resize(at, len(at) + lacking))
        if sign_of(pilot, margin) != UNDECIDED:
            return lacking, None
        pairs, projects = still_needed(pilot, margin, alpha)
        return pairs and pairs + lacking, projects


def verdict_of(found: Bounded, margin: float, worse: str, basis: str) -> tuple[str, str | None]:
    """Return the verdict on a mean difference, and the reason if it is `undecided`."""
    sign = sign_of(found, margin)
    if sign == SAME:
        return SAME, None
    if sign == UNDECIDED:
        return UNDECIDED, TOO_FEW if math.isnan(found.low) else TOO_WIDE
    if sign == worse:
        return MORE, None
    # Half a fix adds less debt than a whole one, and only tests can tell it from a neater one.
    return (LESS, None) if basis == PASSING else (UNDECIDED, MAY_DO_LESS)


def ties_needed(alpha: float) -> int:
    """Return how many ties mean `same`. Most fixes leave most metrics alone, so a few are luck."""
    return math.ceil(math.log(alpha / 2) / math.log(1 - _MAY_DIFFER))


def contrasts(
    models: Sequence[Comparable], changes: Changes, metrics: Sequence[Metric], given: Thresholds
) -> Iterator[Contrast]:
    """Yield a contrast for each model and primary metric of which one direction is worse."""
    for metric in metrics:
        if metric.primary and metric.worse != "neither":
            change = changes.registered(SCOPE, metric)
            yield from (Contrast(model, metric, change, given) for model in models)
