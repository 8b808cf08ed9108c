"""The table that sets the agents of one model side by side."""

from collections.abc import Iterator

from agentdebt.code.analyzers.catalogue import labels_of
from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Listing, numeric, words
from agentdebt.core.report.rows import grouped, where
from agentdebt.core.report.words import listed
from agentdebt.core.tables.table import Row
from agentdebt.replay.attempts.frameworks import SHELL
from agentdebt.replay.report.answers import BASES
from agentdebt.replay.report.listings.answer_cells import PAIRED, paired_cell
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.answers import FRAMEWORKS

_SHARES = {"passes": "Passes the tests", "compiles": "Compiles", "overlap": "Finds the place"}
_SPENT = {"tokens": "Tokens", "cost": "Cost"}
_UNLISTED = "Imported results are silent on some of these patches, which count as not passing"
_CAVEATS = {
    SHELL: "only one of them could run commands, since attempts.tools has no bash",
    "recorded": "recorded attempts may also differ in their prompt, sampling and limits",
}


def listings(results: Results) -> Iterator[Listing]:
    """Yield the table, which has rows only if some model works under two agents."""
    pairings = grouped(results.tables.rows(FRAMEWORKS), "first", "second")
    in_order = ((first, second) for first in results.models for second in results.models)
    yield Listing(
        "frameworks",
        "One model under two agents",
        "Means per attempt, on the issues in which both agents have the measure, with "
        f"{results.confidence} intervals of the paired difference. Debt is what a patch adds to "
        "production code, where both patches change it. Each difference is judged alone, so among "
        "many, one may be off by chance.",
        [
            words("Measure", "label", "basis", "analyzer", "metric", show=_measure),
            numeric("First", _mean, "first_mean", "measure"),
            numeric("Second", _mean, "second_mean", "measure"),
            numeric("Second minus first", _difference, "measure", "unlisted", *PAIRED),
        ],
        [row for names in in_order for row in _shown(results, pairings.get(names, []))],
        words("", "model_id", "first", "second", "also_differs", show=_heading),
        stacked=True,
    )


def _shown(results: Results, rows: list[Row]) -> Iterator[Row]:
    """Yield a pairing's rows. Of the debt, only the leading metric is shown."""
    leading = labels_of(results.answers.metrics[:1])
    is_tested = any(row["n"] for row in where(rows, measure="passes"))
    for measure, label in _SHARES.items():
        if measure != ("compiles" if is_tested else "passes"):
            yield from (row | {"label": label} for row in where(rows, measure=measure) if row["n"])
    for (analyzer, metric), label in leading.items():
        yield from (row | {"label": label} for row in where(rows, analyzer=analyzer, metric=metric))
    for measure, label in _SPENT.items():
        yield from (row | {"label": label} for row in where(rows, measure=measure) if row["n"])


def _heading(model_id: str, first: str, second: str, also_differs: str | None) -> Cell:
    differing = (also_differs or "").split()
    caveats = [_CAVEATS[name] for name in differing if name in _CAVEATS]
    if keys := [name for name in differing if name not in _CAVEATS]:
        caveats.append(f"they also differ in {listed(keys)}")
    return Cell(f"{model_id}: first {first}, second {second}", "; ".join(caveats))


def _measure(label: str, basis: str | None, *_: str) -> Cell:
    return Cell(label, f"among {BASES[basis]}" if basis else "")


def _mean(value: float | None, measure: str) -> str:
    return numbers.percent(value) if measure in _SHARES else numbers.amount(value)


def _difference(measure: str, unlisted: int | None, *values: object) -> Cell:
    cell = paired_cell(dict(zip(PAIRED, values, strict=True)), measure in _SHARES, "one")
    return cell._replace(note=_UNLISTED) if unlisted else cell
