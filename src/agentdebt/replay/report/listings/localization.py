"""The tables of RQ1's mean scores."""

from collections.abc import Iterator

from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Column, Listing, count, estimate, under, words
from agentdebt.core.tables.columns import BM25
from agentdebt.core.tables.table import Row
from agentdebt.replay.report.comparisons import score_name
from agentdebt.replay.report.results import SCOPES, Results
from agentdebt.replay.tables.variants import REGISTERED, VARIANTS

REFERENCE = "BM25 (reference, no model)"
SCORINGS = (REGISTERED, "by_lines")
_MODEL = words("Model", "model", show=lambda model: REFERENCE if model == BM25 else model)


def listings(results: Results) -> Iterator[Listing]:
    """Yield the table of F1, and that of the other scores."""
    intervals = f"with {results.confidence} intervals that allow for the projects"
    yield Listing(
        "localization",
        "Mean F1 against the human's patch",
        f"Over the n tasks on which it is defined, {intervals}. An empty patch is a miss.",
        [_MODEL, *_levels(2)],
        [row for s in SCOPES for v in SCORINGS for row in _rows(results, s, v, "f1")],
        words("", "scope", "variant", show=lambda s, v: f"{SCOPES[s]}; {VARIANTS[v].lower()}"),
    )
    yield Listing(
        "localization-other",
        "Precision, recall, MCC and accuracy",
        f"Means as registered, over the n tasks on which each is defined, {intervals}. Accuracy is "
        "near 1 for any small patch, since nearly all entities are touched by no one.",
        [_MODEL, *_levels(3)],
        [
            row
            for scope in SCOPES
            for score in ("precision", "recall", "mcc", "accuracy")
            for row in _rows(results, scope, REGISTERED, score)
        ],
        words("", "scope", "score", show=lambda s, score: f"{SCOPES[s]}; {score_name(score)}"),
    )


def _levels(digits: int) -> Iterator[Column]:
    for level in LEVELS:
        mean = estimate("Mean", f"{level}_mean", lambda value: numbers.number(value, digits))
        yield from under(level.capitalize(), mean, count("n", f"{level}_n"))


def _rows(results: Results, scope: str, variant: str, score: str) -> Iterator[Row]:
    for model in (*results.models, BM25):
        levels = results.by_level(model, scope, variant, score)
        yield {"model": model, "scope": scope, "variant": variant, "score": score} | {
            f"{level}_{name}": row[name]
            for level, row in levels.items()
            for name in ("mean", "mean_low", "mean_high", "n")
        }
