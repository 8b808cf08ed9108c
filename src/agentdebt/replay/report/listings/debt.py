"""The tables behind RQ2's differences: mean changes, broken rules and the metrics' definitions."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Listing, count, numeric, prose, words
from agentdebt.core.report.rows import grouped, where
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.report.comparisons import label_of
from agentdebt.replay.report.listings.cells import METRIC, in_each_scope
from agentdebt.replay.report.results import SCOPES, Results

_MOST_RULES = 5


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of mean changes, of the most broken rules and of the primary metrics."""
    yield from (_changes(results), _rules(results), _definitions(results))


def _changes(results: Results) -> Listing:
    means = grouped(results.debt, "analyzer", "metric", "model")
    names = "n", "mean", "human_mean"
    rows = [
        {"label": label_of(metric), "worse": metric.worse}
        | own[0]
        | {f"{scope}_{name}": None for scope in SCOPES for name in names}
        | {f"{row['scope']}_{name}": row[name] for row in own for name in names}
        for metric in results.primary_metrics
        for model in results.models
        if (own := means.get((metric.analyzer, metric.name, model)))
    ]
    columns = in_each_scope(
        count("n", "n"),
        numeric("Model", numbers.signed, "mean"),
        numeric("Human", numbers.signed, "human_mean"),
    )
    return Listing(
        "changes",
        "The mean change per task",
        "In the whole repository, on the n tasks where both the model's and the human's patch are "
        "usable.",
        [words("Model", "model"), *columns],
        rows,
        METRIC,
    )


def _rules(results: Results) -> Listing:
    introduced = [row for row in where(results.findings, scope="all") if row["introduced"]]
    introduced.sort(key=_commonest)
    rows = [
        row
        for author in (HUMAN, *results.models)
        for own in grouped(where(introduced, model=author), "analyzer").values()
        for row in own[:_MOST_RULES]
    ]
    return Listing(
        "rules",
        "The rules that each author broke most",
        "Findings that applied patches introduced in production and test code: for each analyzer, "
        f"the {_MOST_RULES} rules that most patches broke. An author who broke none is not listed. "
        "Authors have different tasks with a usable patch, so these shares are neither paired nor "
        "tested.",
        [
            words("Rule", "rule"),
            words("Analyzer", "analyzer"),
            words("Priority", "priority"),
            numeric("Patches that introduce it", _patches, "introducing_patches", "patches"),
            count("Introduced", "introduced"),
            count("Removed", "removed"),
        ],
        rows,
        words("", "model"),
    )


def _definitions(results: Results) -> Listing:
    definition = prose("Definition", "definition", show=lambda markdown: markdown.replace("`", ""))
    return Listing(
        "metrics",
        "The primary metrics",
        "These make the verdicts and the figures. The name is the one in the result tables.",
        [METRIC, words("Name", "metric"), definition],
        [vars(m) | {"label": label_of(m), "metric": m.name} for m in results.primary_metrics],
    )


def _commonest(row: Row) -> tuple[str, int, int, str]:
    return row["analyzer"], -row["introducing_patches"], -row["introduced"], row["rule"]


def _patches(part: int, whole: int) -> Cell:
    return Cell(f"{part:,} of {whole:,}", f"({numbers.percent(numbers.ratio(part, whole))})")
