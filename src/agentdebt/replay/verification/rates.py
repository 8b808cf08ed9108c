"""How many of each author's patches compile, pass and regress."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from scipy import stats

from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.verification.evidence import Evidence
from agentdebt.replay.verification.imported import IMPORTED, RUN, imported_verdict
from agentdebt.replay.verification.verdicts import (
    DOES_NOT_COMPILE,
    PASSES,
    REGRESSES,
    UNKNOWN,
    VERDICTS,
)

RATED = "compiling", "passing", "regressing"


class Tally:
    """The counts of each author's verdicts, added up project by project.

    The two sources are never pooled. Many files of results list only the resolved patches, so a
    rate that took them in would gain successes and no failures.
    """

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, patches: Sequence[Evidence]) -> None:
        """Count the patches of one project."""
        humans = (own for own in patches if own.model == HUMAN)
        decided = {own.issue for own in humans if own.run and own.run["verdict"] == PASSES}
        for issue, model, status, run, resolved in patches:
            for source, row in {RUN: run, IMPORTED: imported_verdict(status, resolved)}.items():
                verdict = row["verdict"] if row else UNKNOWN
                self._counts[model, source].update({verdict: 1, "no_patch": status == "missing"})
            if run:
                self._counts[model, RUN].update(_terms(status, run, issue in decided))

    def rows(
        self, verified: Collection[str], tested: Collection[str], alpha: float
    ) -> Iterator[Row]:
        """Yield a row for each author that was verified, and each that has imported results."""
        for source, authors in {RUN: verified, IMPORTED: tested}.items():
            for author in authors:
                counts = self._counts[author, source]
                row: Row = {name: int(counts[name]) for name in (*VERDICTS, "no_patch")}
                row |= {
                    "model": author,
                    "source": source,
                    "tasks": sum(row[own] for own in VERDICTS),
                }
                if source == RUN:
                    row["compiling_empty"] = int(counts["compiling_empty"])
                    # The human's fix decides which tests count, and so cannot fail them.
                    for name in RATED[:1] if author == HUMAN else RATED:
                        row |= _rate(name, int(counts[name]), int(counts[f"{name}_of"]), alpha)
                yield row


def _terms(status: str, run: Row, has_deciding_test: bool) -> dict[str, bool]:
    """Return the numerators and denominators to which a verdict belongs."""
    verdict = run["verdict"]
    compiles = run["compiles"] is True  # This may be known where the verdict is not.
    return {
        "compiling": compiles,
        "compiling_of": compiles or verdict == DOES_NOT_COMPILE,
        "compiling_empty": compiles and status == "empty",
        "passing": has_deciding_test and verdict == PASSES,
        "passing_of": has_deciding_test and verdict != UNKNOWN,
        "regressing": verdict == REGRESSES,
        "regressing_of": verdict == REGRESSES
        or (verdict == PASSES and run["regressions"] is not None),
    }


def _rate(name: str, part: int, whole: int, alpha: float) -> Row:
    row: Row = {name: part, f"{name}_of": whole}
    if whole:
        low, high = stats.binomtest(part, whole).proportion_ci(1 - alpha, "wilson")
        row |= {f"{name}_rate": part / whole, f"{name}_rate_low": low, f"{name}_rate_high": high}
    return row
