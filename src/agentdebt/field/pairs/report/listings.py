"""The report's tables on build-verify pairs."""

from collections.abc import Iterator
from functools import partial

from agentdebt.code.pairs.states import NOT_APPLICABLE, STATES
from agentdebt.core.report import numbers
from agentdebt.core.report.listing import (
    Cell,
    Column,
    Listing,
    count,
    estimate,
    from_row,
    numeric,
    p_value,
    percent,
    share,
    under,
    words,
)
from agentdebt.core.report.rows import where
from agentdebt.core.tables.table import Row
from agentdebt.field.pairs.report.results import PairResults, by_pair
from agentdebt.field.pairs.tables import ALL, BANDS, ESTIMATES, JUDGE, PAIRS, SMALL
from agentdebt.field.report.answer_cells import FIELDS, answer_cell
from agentdebt.field.report.results import name_of
from agentdebt.field.tables import ALL_AGENTS

_PAIR = words("Pair", "pair", show=lambda name: PAIRS[name].label if name in PAIRS else "All")
_COHORT = words("Cohort", "cohort", show=name_of)
_FEW = f"Fewer than {SMALL}: shown, but not to be interpreted"


def pair_listings(results: PairResults) -> list[Listing]:
    """Return every table of the report's section on pairs."""
    listings = [own for variant in results.variants for own in _of_variant(results, variant)]
    listings += _missing(results), _stability(results), _criteria(results), _agreement(results)
    return listings


def points(gap: float | None) -> str:
    """Format a difference of two shares in percentage points, with its sign."""
    return ("+" if gap and gap > 0 else "") + numbers.number(gap and 100 * gap, 1)


def _marked(n: int, *_: object) -> Cell:
    return Cell(numbers.count(n), note=_FEW if n < SMALL else None)


def _of_variant(results: PairResults, variant: str) -> Iterator[Listing]:
    def listing(
        name: str, title: str, caption: str, columns: list[Column], rows: list[Row]
    ) -> Listing:
        own, title = by_pair(where(rows, variant=variant)), f"{title} ({results.mark(variant)})"
        section = None if _PAIR in columns else _PAIR
        return Listing(f"pairs-{variant}-{name}", title, caption, columns, own, section)

    size = numeric("n", _marked, "n", "small")
    states = [share(state.replace("_", " ").capitalize(), state, "n") for state in STATES]
    shares = percent("Matched", "matched_rate"), percent("Build only", "build_only_rate")
    applying = numeric("n", lambda n, others, _: _marked(n - others), "n", NOT_APPLICABLE, "small")
    rates = under("Where the pair applies", applying, *shares)
    flags = ("truncated", "overruled") if variant == JUDGE else ()
    distribution = [
        count("n", "n"),
        *states,
        *rates,
        *(share(f.capitalize(), f, "n") for f in flags),
    ]
    whom = "the judge's sample" if variant == JUDGE else "all pull requests, with a partner or not"
    everyone = [row for row in where(results.states, sample="all") if row["n"]]
    partners = where(results.states, sample="partners", band=ALL)
    yield listing(
        "answers",
        "Each agent against like pull requests",
        "The share that comes with its check, where the pair applies. The verdict compares with "
        f"{results.reference} pull requests of the same repository and size, with a "
        f"{results.confidence} interval that allows for changes to the same file.",
        [
            _COHORT,
            percent("The agent's", "mean"),
            percent("The like ones'", "mean_against"),
            from_row("Like for like", "", FIELDS, partial(answer_cell, is_share=True)),
        ],
        results.answers,
    )
    yield listing(
        "states",
        "States of the matched partners",
        "Of the couples in which both have a state.",
        [_COHORT, *distribution],
        [*where(partners, cohort=ALL_AGENTS), *where(partners, cohort=results.reference)],
    )
    yield listing(
        "gaps",
        "The agents' matched rate against their partners'",
        f"Gaps are in percentage points, with {results.confidence} intervals from a bootstrap of "
        "repositories, which takes five and some variation. Standardising drops the strata that "
        "have only one side.",
        [
            words("Estimate", "estimate", show=ESTIMATES.__getitem__),
            *under("Agents", size, percent("Rate", "rate")),
            *under("Partners", numeric("n", _marked, "n_against"), percent("Rate", "rate_against")),
            estimate("Gap", "gap", points),
            count("Dropped", "dropped"),
            count("Repositories", "repositories"),
        ],
        [row for name in ESTIMATES for row in where(results.gaps, estimate=name)],
    )
    yield listing(
        "tests",
        "Tests among the matched partners",
        "The sign test is on the couples in which just one is matched. The logistic model is of "
        "build-only, with an intercept for each repository.",
        [
            words("Test", "test"),
            count("n", "n"),
            *under(
                "Only this one is matched", count("Agent's", "higher"), count("Partner", "lower")
            ),
            estimate("Odds ratio", "effect_size"),
            numeric("p", lambda p, why: Cell(numbers.p_value(p), note=why), "p", "not_testable"),
            p_value("p (BH)", "p_bh"),
        ],
        results.tests,
    )
    yield listing(
        "ranks",
        "Which pair the agents leave open",
        "The build-only rate where the pair applies, and how often a bootstrap of repositories "
        "keeps its rank, or the whole order.",
        [
            _PAIR,
            size,
            estimate("Build only", "rate", numbers.percent),
            count("Rank", "rank"),
            percent("Rank held", "rank_held"),
            percent("Order held", "order_held"),
        ],
        results.ranks,
    )
    any_size = where(everyone, band=ALL)
    yield listing("cohorts", "By agent", f"Of {whom}.", [_COHORT, *distribution], any_size)
    yield listing(
        "bands",
        "By size",
        f"The agents' part of {whom}. Bands end at 50, 200, 1,000 and 5,000 changed lines.",
        [words("Band", "band"), *distribution],
        [row for band in BANDS for row in where(everyone, cohort=ALL_AGENTS, band=band)],
    )


def _missing(results: PairResults) -> Listing:
    columns = [words("Reason", "missing"), count("Pull requests", "count")]
    caption = "These count in no rate."
    return Listing(
        "pairs-missing", "Without a state", caption, columns, by_pair(results.missing), _PAIR
    )


def _stability(results: PairResults) -> Listing:
    return Listing(
        "pairs-stability",
        "The judge against itself and the rules",
        "A state has changed if it is not the same in every repetition.",
        [
            _PAIR,
            count("n", "n"),
            count("Repetitions", "repetitions"),
            percent("Changed", "changed"),
            percent("Same as by rule", "as_by_rule"),
        ],
        by_pair(results.stability),
    )


def _criteria(results: PairResults) -> Listing:
    return Listing(
        "pairs-criteria",
        "Criteria of calibration",
        "Agreement is the lowest of any pair, with the raters' common or adjudicated label.",
        [
            words("Criterion", "criterion", show=lambda name: name.replace("_", " ")),
            numeric("Found", numbers.amount, "value"),
            words("Required", "required"),
            words("Passed", "passed", show=lambda ok: "yes" if ok else Cell("no", strong=True)),
        ],
        results.criteria if results.calibration else [],
        words("Variant", "variant", show=results.mark),
    )


def _agreement(results: PairResults) -> Listing:
    return Listing(
        "pairs-agreement",
        "Agreement with the raters",
        "Awarded: only the first says matched. Withheld: only the second does. Drift is how "
        "far the two differ on the gap between agents and partners, in percentage points.",
        [
            words("Labels", "rater"),
            words("Against", "against"),
            count("n", "n"),
            percent("Agreement", "agreement"),
            estimate("Kappa", "kappa", why="missing"),
            count("Awarded", "awarded"),
            count("Withheld", "withheld"),
            numeric("Drift", points, "drift"),
        ],
        by_pair(results.calibration),
        _PAIR,
    )
