"""The Field study's tables of cohorts, measures and tests, for readers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import (
    Cell,
    Column,
    Listing,
    count,
    day,
    estimate,
    numeric,
    p_value,
    percent,
    under,
    words,
)
from agentdebt.core.report.rows import grouped, total, where
from agentdebt.core.tables.table import Row
from agentdebt.field.report.results import FieldResults, name_of
from agentdebt.field.tables import ALL_COHORTS, BASES, MEASURES, STAGES, VARIANTS

_MOST_REPOSITORIES = 40
_PAPER = "Kraishan (arXiv 2609.17598)"
_COHORT = words("Cohort", "cohort", show=name_of)
_MEASURE = words("Measure", "measure", show=lambda name: MEASURES[name].label)
_EFFECT = "effect_size", "effect_low", "effect_high", "p_bh", "not_testable", "published_effect"
_P = p_value("p", "p"), p_value("p (BH)", "p_bh")


def field_listings(results: FieldResults) -> list[Listing]:
    """Return the tables of the pull requests, their measures and the published comparisons."""
    single = _cohorts, _repositories, _attrition, _effects, _across, _between, _balance
    return [*(make(results) for make in single), *_summaries(results)]


def _cohorts(results: FieldResults) -> Listing:
    rows = [
        {"cohort": cohort, "pull_requests": total(own, "count")}
        | {basis or "none": total(where(own, basis=basis), "count") for basis in (*BASES, None)}
        for cohort, own in sorted(grouped(results.provenance, "cohort").items())
    ]
    bases = [count(basis, basis) for basis in (*BASES, "none") if total(rows, basis)]
    return Listing(
        "field-cohorts",
        "Cohorts",
        "Each pull request counts under the strongest sign of who wrote it. An author or a "
        "trailer shows only that the agent had a part in one of its commits.",
        [_COHORT, count("Pull requests", "pull_requests"), *under("Decided by", *bases)],
        rows,
    )


def _repositories(results: FieldResults) -> Listing:
    rows = sorted(results.repositories, key=lambda row: -row["pull_requests"])
    is_cut = len(rows) > _MOST_REPOSITORIES
    cut = f"The {_MOST_REPOSITORIES} with the most pull requests. " if is_cut else ""
    return Listing(
        "field-repositories",
        "Repositories",
        f"{cut}Other commits are on the main line, and in no pull request.",
        [
            words("Repository", "repository"),
            words("Status", "status"),
            count("Pull requests", "pull_requests"),
            count("Other commits", "other_commits"),
            count("Of those, agents'", "agent_commits"),
            day("Observed until", "observed"),
        ],
        rows[:_MOST_REPOSITORIES],
    )


def _attrition(results: FieldResults) -> Listing:
    cohorts = sorted({row["cohort"] for row in results.attrition} - {ALL_COHORTS})
    # These two keys have brackets, which no cohort's name can have.
    rows = [
        {"(stage)": stage, "(reason)": reason, ALL_COHORTS: total(own, "count")}
        | {
            c: total(where(own, cohort=c), "count") if stage != "repository" else None
            for c in cohorts
        }
        for stage in STAGES
        for reason, own in sorted(grouped(where(results.attrition, stage=stage), "reason").items())
    ]
    return Listing(
        "field-attrition",
        "Where the pull requests went",
        f"A censored one has fewer than {results.window} days of history after its merge, and "
        "counts neither as reverted nor as clean.",
        [words("Status", "(reason)"), *(count(name_of(c), c) for c in (ALL_COHORTS, *cohorts))],
        rows,
        words("Stage", "(stage)", show=STAGES.__getitem__),
    )


def _summaries(results: FieldResults) -> Iterator[Listing]:
    def cohort(name: str, sample: str) -> Cell:
        return Cell(name_of(name), "baseline" * (sample == "baseline"))

    def value(measure: str, mean: float | None) -> str:
        is_rate = MEASURES[measure].is_rate and mean is not None
        return f"{numbers.number(100 * (mean or 0), 1)}%" if is_rate else numbers.amount(mean)

    for stage in ("lines", "merge", "review"):
        names = [name for name, measure in MEASURES.items() if measure.stage == stage]
        rows = [row for name in names for row in where(results.summary, measure=name)]
        columns = [
            words("Cohort", "cohort", "sample", show=cohort),
            count("Pull requests", "n"),
            count("Repositories", "repositories"),
            numeric("Rate or mean", value, "measure", "mean"),
            numeric("Median", numbers.amount, "median"),
        ]
        caption = "Of the pull requests that have a value."
        if any(row["published_mean"] or row["published_median"] for row in rows):
            caption += (
                f" The published values are those of {_PAPER}, from 37,623 pull requests in 2,807 "
                "repositories between December 2024 and July 2025. Unless this study has the "
                "same ones, they are no replication."
            )
            columns += under(
                "Published",
                numeric("Rate or mean", value, "measure", "published_mean"),
                numeric("Median", numbers.amount, "published_median"),
            )
        yield Listing(f"field-{stage}", STAGES[stage], caption, columns, rows, _MEASURE)


def _effects(results: FieldResults) -> Listing:
    rows = [
        {"cohort": cohort, "measure": measure}
        | {f"{variant}_{name}": test[name] for variant, test in own.items() for name in _EFFECT}
        for cohort in results.agents
        for measure, own in results.contrasts(cohort).items()
        if any(test["p"] is not None for test in own.values())
    ]
    show = partial(_effect, results)
    columns = (Column(title, [f"{v}_{n}" for n in _EFFECT], show) for v, title in VARIANTS.items())
    return Listing(
        "field-effects",
        f"Each agent against {results.reference} pull requests",
        "Odds ratios for smells and reverts, and Cliff's delta for the rest, with "
        f"{results.confidence} intervals. Bold: significant after Benjamini and Hochberg's "
        "adjustment within the column.",
        [_MEASURE, *columns],
        rows,
        _COHORT,
        stacked=True,
    )


def _effect(results: FieldResults, *values: Any) -> Cell:
    size, low, high, p_bh, not_testable, published = values  # as in _EFFECT
    note = f"{_PAPER}, on other data: {published:.2f}" if published else not_testable
    is_found = results.is_found({"p_bh": p_bh})
    return Cell(numbers.number(size), numbers.interval(low, high), is_found, note=note)


def _across(results: FieldResults) -> Listing:
    return Listing(
        "field-across",
        "Across all cohorts",
        "As published: whether the agents and the baseline differ at all.",
        [
            _MEASURE,
            words("Test", "test", show=lambda test: test.replace("_", "-")),
            count("Pull requests", "n"),
            numeric("Statistic", numbers.number, "statistic"),
            *_P,
        ],
        _tested(where(results.tests, cohort=ALL_COHORTS)),
    )


def _between(results: FieldResults) -> Listing:
    return Listing(
        "field-between",
        "Reviews: one agent against another",
        "As published: Mann and Whitney's test. Above zero, the first has more.",
        [
            _COHORT,
            words("Against", "against", show=name_of),
            estimate("Cliff's delta", "effect_size"),
            *_P,
        ],
        _tested([row for row in results.tests if row["against"] in results.agents]),
        _MEASURE,
    )


def _balance(results: FieldResults) -> Listing:
    covariates = {"log_lines": "Size: ln(1 + lines)", "days": "Time, in days"}
    mean = partial(numeric, "Mean", numbers.number)
    return Listing(
        "field-balance",
        "Balance of the matched pairs",
        "The difference is in standard deviations before matching; within 0.1 is commonly "
        "taken as balanced.",
        [
            _COHORT,
            words("Measured in", "stage", show=STAGES.__getitem__),
            words("Sample", "sample"),
            *under("Agent", count("n", "n"), mean("mean")),
            *under(results.reference.capitalize(), count("n", "n_against"), mean("mean_against")),
            numeric("Difference", numbers.number, "standardised"),
            percent("In one band of size", "same_band"),
        ],
        [row for name in covariates for row in where(results.balance, covariate=name)],
        words("Covariate", "covariate", show=covariates.__getitem__),
    )


def _tested(tests: list[Row]) -> list[Row]:
    return [t for name in MEASURES for t in where(tests, measure=name) if t["p"] is not None]
