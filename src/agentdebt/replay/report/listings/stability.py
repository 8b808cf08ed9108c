"""The tables of how far a model's repetitions agree."""

from collections.abc import Iterator

from agentdebt.code.languages.outline import LEVELS
from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Listing, count, numeric, words
from agentdebt.core.report.rows import grouped, where
from agentdebt.core.tables.table import Row
from agentdebt.replay.report.comparisons import label_of
from agentdebt.replay.report.listings.cells import in_each_scope
from agentdebt.replay.report.results import SCOPES, Results
from agentdebt.replay.tables.variants import REGISTERED

_SPREAD = {"mean": "Mean", "sd": "SD", "lowest": "Lowest", "highest": "Highest"}
_AGREEMENTS: dict[str, tuple[str, Row]] = {
    "same_status": ("Same status", {"measure": "same_status"}),
    "same_tree": ("Identical tree", {"measure": "same_tree"}),
} | {
    level: (f"{level.capitalize()} overlap", {"measure": "jaccard", "scope": "all", "level": level})
    for level in LEVELS
}


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of the repetitions' agreement and of their spread."""
    repeated = grouped(results.stability, "model")
    yield Listing(
        "repetitions",
        "How far two repetitions of a task agree",
        "From 0 to 1. Two patches that change nothing are identical. Overlap is the Jaccard index "
        "of the touched production and test entities, where either touches any.",
        [
            words("Model", "model"),
            count("Repetitions", "repetitions"),
            *(
                numeric(heading, _agreement, f"{name}_mean", f"{name}_n")
                for name, (heading, _) in _AGREEMENTS.items()
            ),
        ],
        [
            own[0] | _side_by_side(own, {name: key for name, (_, key) in _AGREEMENTS.items()})
            for own in repeated.values()
        ],
    )
    measures: dict[str, Row] = {
        f"{level.capitalize()} F1": {"measure": "f1", "variant": REGISTERED, "level": level}
        for level in LEVELS
    } | {
        label_of(metric): {"measure": "change", "analyzer": metric.analyzer, "metric": metric.name}
        for metric in results.primary_metrics
    }
    columns = in_each_scope(
        *(numeric(heading, numbers.amount, field) for field, heading in _SPREAD.items()),
        count("n", "n"),
    )
    yield Listing(
        "repetitions-spread",
        "The spread of the repetitions' means",
        "Of F1 as registered, and of the change per task where every patch is usable.",
        [words("Result", "result"), *columns],
        [
            {"model": model, "result": name}
            | _side_by_side(own, {scope: key | {"scope": scope} for scope in SCOPES})
            for model, own in repeated.items()
            for name, key in measures.items()
        ],
        words("", "model"),
    )


def _side_by_side(rows: list[Row], keys: dict[str, Row]) -> Row:
    """Merge the rows that the keys pick into one, prefixing each field with its key's name."""
    picked = {name: next(iter(where(rows, **key)), {}) for name, key in keys.items()}
    return {f"{name}_{f}": row.get(f) for name, row in picked.items() for f in (*_SPREAD, "n")}


def _agreement(mean: float | None, n: int | None) -> Cell:
    return Cell(numbers.number(mean), f"(n = {numbers.count(n)})")
