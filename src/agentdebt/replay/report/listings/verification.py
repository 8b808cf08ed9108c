"""The tables of how many patches compile, pass and regress."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Listing, count, estimate, numeric, prose, under, words
from agentdebt.core.report.rows import where
from agentdebt.core.tables.table import Row
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.verification import DISAGREEMENTS
from agentdebt.replay.verification.imported import CAUSES, IMPORTED, RUN
from agentdebt.replay.verification.rates import RATED
from agentdebt.replay.verification.verdicts import VERDICTS

MOST_DISAGREEMENTS = 200

_SOURCES = {RUN: "Compiled and tested here", IMPORTED: "Imported results"}


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of the rates, of the verdicts, and of disagreements with imported ones."""
    yield from (_rates(results), _verdicts(results), _disagreements(results))


def _of_source(results: Results, source: str) -> list[Row]:
    return [
        row for own in results.authors for row in where(results.rates, model=own, source=source)
    ]


def _rates(results: Results) -> Listing:
    columns = [words("Author", "model")]
    for name in RATED:
        patches = numeric("Patches", _fraction, name, f"{name}_of")
        rate = estimate("Rate", f"{name}_rate", numbers.percent)
        empty = [count("Empty", "compiling_empty")] if name == "compiling" else []
        columns += under(name.capitalize(), patches, *empty, rate)
    return Listing(
        "working",
        "Patches that compile, pass and regress",
        "Compiling is among the patches of which that is known. An empty patch counts as any "
        "other, so it compiles and seldom passes; “empty” counts those among the compiling. "
        "Passing is among the judged patches for tasks with a deciding test. Regressing is among "
        "those that pass these tests and ran the suite. A missing patch is in no rate. The "
        f"{results.confidence} intervals are Wilson's, and speak of these projects alone.",
        columns,
        _of_source(results, RUN),
        stacked=True,
    )


def _fraction(part: int | None, whole: int | None) -> str:
    return f"{part:,} of {whole:,}" if whole else numbers.MISSING


def _verdicts(results: Results) -> Listing:
    return Listing(
        "working-verdicts",
        "The verdicts on the patches",
        "The verdicts add up to the tasks. “Compiles” means that no test decides, and “unknown” is "
        "never a failure; it includes the tasks with no patch. An imported result says only "
        "whether a patch is resolved. A file may list only those that are, so it gives no rate.",
        [
            words("Author", "model"),
            count("Tasks", "tasks"),
            *(count(name.replace("_", " ").capitalize(), name) for name in VERDICTS),
            count("No patch", "no_patch"),
        ],
        [row for source in _SOURCES for row in _of_source(results, source)],
        words("", "source", show=_SOURCES.__getitem__),
    )


def _disagreements(results: Results) -> Listing:
    rows = results.tables.rows(DISAGREEMENTS)
    # The unexplained ones come first, since they are those to look into.
    rows.sort(key=lambda row: -list(CAUSES).index(row["cause"]))
    cut = f" These are the first {MOST_DISAGREEMENTS}." if rows[MOST_DISAGREEMENTS:] else ""
    return Listing(
        "disagreements",
        f"Disagreements with the imported results ({len(rows):,})",
        f"By their likely cause. The verdict that was run is the one that counts.{cut}",
        [
            words("Project", "project"),
            prose("Issue", "issue"),
            words("Model", "model"),
            words("Here", "verdict", show=lambda verdict: verdict.replace("_", " ")),
            words("Imported", "resolved", show=lambda own: "resolved" if own else "unresolved"),
        ],
        rows[:MOST_DISAGREEMENTS],
        words("", "cause", show=CAUSES.__getitem__),
    )
