"""One model under two agents, compared on the tasks that both have attempted."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.core.stats.answer import MORE, UNDECIDED
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.core.stats.noise import Floats
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.patch_matrix import PatchMatrix
from agentdebt.replay.analysis.scores import LocalizationScores
from agentdebt.replay.answers.basis import (
    APPLIED,
    COMPILING,
    PASSING,
    SCOPE,
    Comparable,
    Verdicts,
    quoting,
)
from agentdebt.replay.answers.debt import MAY_DO_LESS
from agentdebt.replay.answers.overview import Overview
from agentdebt.replay.answers.paired import compare_arms
from agentdebt.replay.attempts.frameworks import Pairing

SPENDING = ["issue", "status", "input_tokens", "output_tokens", "requests", "cost"]

_SHARES = "passes", "compiles", "overlap", "ships_test"
_WEAKEST_FIRST = APPLIED, COMPILING, PASSING


class Frameworks:
    """The measures of the answers for any two authors, without issues that quote their fix."""

    def __init__(
        self,
        scores: LocalizationScores,
        known: Verdicts,
        changes: Changes,
        spending: pd.DataFrame,
        thresholds: Thresholds,
    ) -> None:
        """Gather what is compared. `spending` has the patches' columns that `SPENDING` names."""
        self._scores, self._known, self._changes = scores, known, changes
        self._matrix, self._thresholds = scores.matrix, thresholds
        self._overview = Overview(scores, known)
        spread = PatchMatrix(self._matrix.tasks, spending, self._matrix.authors[1:]).spread
        self._spent = {name: spread(spending[name]) for name in ("requests", "cost")}
        self._spent["tokens"] = spread(spending["input_tokens"] + spending["output_tokens"])

    def rows(self, pairing: Pairing, metrics: Sequence[Metric]) -> Iterator[Row]:
        """Yield a pairing's rows of frameworks.csv."""
        names = pairing.first, pairing.second
        about = pairing._asdict() | {"also_differs": " ".join(pairing.also_differs) or None}
        for row in (*self._conduct(names), *self._debt(names, metrics)):
            yield about | row

    def _conduct(self, names: tuple[str, str]) -> Iterator[Row]:
        shares = [self._overview.measures(name) for name in names]
        for measure in _SHARES:
            values = np.array([own[measure] for own in shares])
            row = {"measure": measure} | self._compare(values, span=1)
            if measure == "passes":
                silent = np.any([self._overview.unlisted(name) for name in names], axis=0)
                counted = ~np.isnan(values).any(axis=0) & ~quoting(self._matrix)
                row["unlisted"] = int((silent & counted).sum())
            yield row
        at = [self._matrix.authors.index(name) for name in names]
        for measure, spent in self._spent.items():
            yield {"measure": measure} | self._compare(spent[at])

    def _debt(self, names: tuple[str, str], metrics: Sequence[Metric]) -> Iterator[Row]:
        matrix, at = self._matrix, [self._matrix.authors.index(name) for name in names]
        bases = (Comparable(self._scores, self._known, name).basis for name in names)
        basis = min(bases, key=_WEAKEST_FIRST.index)
        counted = matrix.subsets["changes_production"] & matrix.subsets.get(basis, True)
        for metric in metrics:
            if metric.primary and metric.worse != "neither":
                values, noise = (own[at] for own in self._changes.registered(SCOPE, metric))
                kept = np.where((counted & matrix.applied)[at], values, np.nan)
                row = self._compare(kept, metric.span, noise.max(axis=0), metric.worse, basis)
                if row["verdict"] == MORE and basis != PASSING:  # The first may have done less.
                    row |= {"verdict": UNDECIDED, "undecided": MAY_DO_LESS}
                about = {"measure": "debt", "analyzer": metric.analyzer, "metric": metric.name}
                yield about | {"basis": basis} | row

    def _compare(self, values: Floats, span: float = np.inf, *more: Any) -> Row:
        matrix = self._matrix
        kept = np.where(quoting(matrix), np.nan, values)
        first, second, row = compare_arms(kept, matrix.projects, self._thresholds, span, *more)
        return row | {"first_mean": first, "second_mean": second}
