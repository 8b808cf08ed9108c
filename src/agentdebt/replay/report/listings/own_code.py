"""The tables on how a model fares on its own code, and how soon people rewrite that code."""

from collections.abc import Iterator

from agentdebt.code.analyzers.catalogue import labels_of
from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Column, Listing, count, numeric, percent, words
from agentdebt.core.report.rows import grouped, where
from agentdebt.replay.report.answers import BASES
from agentdebt.replay.report.growth import TRAJECTORIES
from agentdebt.replay.report.listings.answer_cells import PAIRED, paired_cell
from agentdebt.replay.report.results import Results
from agentdebt.replay.tables.compounding import CHAINED_PAIRS
from agentdebt.replay.tables.rewrites import ALL_PROJECTS, HORIZONS, OF_THE_MODEL, REWRITES

_SHARES = {"passes": "Passes the tests", "compiles": "Compiles"}
_MEASURES = _SHARES | {"tokens": "Tokens", "requests": "Requests", "cost": "Cost"}
_PARTS = {"all": "Chained minus independent", "meets_own_code": "Where it meets its own code"}


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of the paired attempts and of the rewritten lines."""
    yield from (_pairs(results), _rewrites(results))


def _pairs(results: Results) -> Listing:
    tests = grouped(results.tables.rows(CHAINED_PAIRS), "model", "measure", "analyzer", "metric")
    debt = labels_of(results.answers.metrics)
    labels = {(name, None, None): label for name, label in _MEASURES.items()}
    named = [*labels.items(), *((("debt", *key), label) for key, label in debt.items())]
    rows = [
        own[0] | {"label": label} | {f"{r['part']}_{n}": r[n] for r in own for n in PAIRED}
        for model in results.models
        for key, label in named
        if (own := tests.get((model, *key))) and own[0]["n"]
    ]

    def heading(model: str, steps: int, reused: int) -> Cell:
        return Cell(model, f"{steps:,} steps, {reused:,} of them with the independent attempt")

    def measure(label: str, basis: str | None, *_: str) -> Cell:
        return Cell(label, f"among {BASES[basis]}" if basis else "")

    return Listing(
        "pairs",
        "The same issues, on its own code and on the human's",
        "Means per attempt. A step that reuses the independent attempt is no pair. Debt is what a "
        "patch adds to production code, where both patches change it. The last column has only the "
        "pairs whose chained patch changes a file that the model had changed before.",
        [
            words("Measure", "label", "basis", "analyzer", "metric", show=measure),
            numeric("Independent", _mean, "independent", "measure"),
            numeric("Chained", _mean, "chained", "measure"),
            *(_difference(heading, part) for part, heading in _PARTS.items()),
        ],
        rows,
        words("", "model", "steps", "reused", show=heading),
        stacked=True,
    )


def _mean(value: float, measure: str) -> str:
    return numbers.percent(value) if measure in _SHARES else numbers.amount(value)


def _difference(heading: str, part: str) -> Column:
    def show(measure: str, *values: object) -> Cell:
        return paired_cell(dict(zip(PAIRED, values, strict=True)), measure in _SHARES)

    return numeric(heading, show, "measure", *(f"{part}_{name}" for name in PAIRED))


def _rewrites(results: Results) -> Listing:
    def whose(trajectory: str, side: str) -> str:
        lines = "the model's" if side == OF_THE_MODEL else "the human's, in the same fixes"
        return f"{TRAJECTORIES[trajectory]}: {lines}"

    pooled = where(results.tables.rows(REWRITES), project=ALL_PROJECTS)
    pooled.sort(key=lambda row: (row["trajectory"], row["side"] != OF_THE_MODEL))
    return Listing(
        "rewrites",
        "How soon people rewrite the lines",
        "The share of the added lines that people's later commits rewrite, by Kaplan and Meier's "
        "estimate over all projects. People wrote those commits for their own code, so this is "
        "where they went on to work, and no judgement of the model's lines.",
        [
            words("Lines", "trajectory", "side", show=whose),
            count("Fixes", "tasks"),
            count("Lines followed", "lines"),
            *(percent(f"Within {days} days", f"rewritten_{days}") for days in HORIZONS),
            count("Median days", "median_days"),
        ],
        [row for model in results.models for row in where(pooled, model=model) if row["tasks"]],
        words("Model", "model"),
    )
