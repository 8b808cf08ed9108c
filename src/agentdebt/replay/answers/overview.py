"""What stands beside the debt: whether a patch works, finds the place, has a test or is a copy."""

from collections.abc import Iterator

import numpy as np

from agentdebt.core.stats.answer import bounded_mean
from agentdebt.core.stats.arms import Units
from agentdebt.core.stats.noise import Floats
from agentdebt.core.tables.columns import BM25
from agentdebt.core.tables.table import Row
from agentdebt.replay.analysis.patch_matrix import Flags
from agentdebt.replay.analysis.scores import LocalizationScores
from agentdebt.replay.answers.basis import Verdicts, copies, overlap, quoting
from agentdebt.replay.answers.splits import Splits
from agentdebt.replay.authors import HUMAN


class Overview:
    """Each author's measures, by task. A measure is NaN where it is not defined."""

    def __init__(self, scores: LocalizationScores, known: Verdicts) -> None:
        self._scores, self._known, self._matrix = scores, known, scores.matrix
        matrix, patches = scores.matrix, scores.matrix.patches
        self._given = matrix.applied | matrix.empty | matrix.faulty
        # A test that does not parse or compile is none.
        ships = patches["test_updated"].eq(True) & ~patches["own_tests_compile"].eq(False)
        changing = matrix.applied & matrix.subsets["changes_production"]
        self._shipping = _share(matrix.where(ships), changing)

    def rows(self, splits: Splits, alpha: float) -> Iterator[Row]:
        """Yield the rows of overview.csv."""
        matrix, unquoted = self._matrix, ~quoting(self._matrix)
        for author in (*matrix.authors, BM25):
            for measure, values in self.measures(author).items():
                if not (kept := unquoted & ~np.isnan(values)).any():
                    continue
                unlisted = self.unlisted(author) if measure == "passes" else None
                whole = {"split": "all"}, np.flatnonzero(kept)
                for part, at in (whole, *splits.of(author, kept)):
                    found = bounded_mean(Units(values[at], matrix.projects[at]), alpha, (0, 1))
                    row = {"model": author, "measure": measure} | part | found._asdict()
                    if unlisted is not None:
                        row["unlisted"] = int(unlisted[at].sum())
                    yield row

    def measures(self, author: str) -> dict[str, Floats]:
        """Return an author's measures by name."""
        if author == BM25:
            return {"overlap": overlap(self._scores, author)}
        matrix, known = self._matrix, self._known
        row = matrix.authors.index(author)
        if author == HUMAN:  # The fix is what the other measures compare with.
            return {"ships_test": self._shipping[row]}
        judged = known.deciding & (known.passing[row] | known.failing[row])
        production = matrix.subsets["changes_production"]
        return {
            "passes": _share(known.passing[row], judged | self._imported(row)),
            # A patch that changes nothing compiles, and is no success.
            "compiles": _share(known.compiling[row] & production[row], known.compiled[row]),
            "overlap": overlap(self._scores, author),
            "ships_test": self._shipping[row],
            "copies_fix": _share(copies(self._scores, author), production[0] & self._given[row]),
        }

    def _imported(self, row: int) -> Flags:
        """Return the tasks in which only imported results could say whether a patch passes.

        Such a file may list just the resolved patches, so the rate is among all that were given.
        """
        known, author = self._known, self._matrix.authors[row]
        return np.asarray((author in known.imported) & ~known.deciding & self._given[row])

    def unlisted(self, author: str) -> Flags:
        """Return the tasks in which imported results say nothing of an applied patch."""
        row, known = self._matrix.authors.index(author), self._known
        silent = ~known.passing[row] & ~known.failing[row]
        return np.asarray(self._imported(row) & silent & self._matrix.applied[row])


def _share(holds: Flags, among: Flags) -> Floats:
    return np.where(among, holds, np.nan)
