"""The report's section on pairs, and its files for a paper."""

from collections.abc import Iterator
from pathlib import Path

from agentdebt.core.report import numbers
from agentdebt.core.report.macros import Entry
from agentdebt.core.report.section import Exhibits, write_section
from agentdebt.field.pairs.report.figures import drawings
from agentdebt.field.pairs.report.listings import pair_listings, points
from agentdebt.field.pairs.report.results import PairResults
from agentdebt.field.pairs.report.sentences import sentences


def write_pairs_section(results: PairResults, section: Path, top: Path) -> None:
    """Write the section's HTML, its figures and its files for a paper."""
    exhibits = Exhibits(pair_listings(results), drawings(results), _entries(results))
    template = "agentdebt.field.pairs.report", "pairs.html"
    write_section(results, exhibits, *template, section, top, sentences=list(sentences(results)))


def _entries(results: PairResults) -> Iterator[Entry]:
    for variant in results.variants:
        yield (variant,), {"mark": results.mark(variant)}
    for row in results.gaps:
        values = {"gap": points(row["gap"])}
        values["interval"] = numbers.interval(row["gap_low"], row["gap_high"], points)
        values |= {name: numbers.percent(row[name]) for name in ("rate", "rate_against")}
        yield (row["variant"], row["pair"], row["estimate"]), values
    for row in (row for row in results.tests if row["p"] is not None):
        values = {name: numbers.p_value(row[name]) for name in ("p", "p_bh")}
        if row["effect_size"] is not None:
            values["effect"] = numbers.number(row["effect_size"])
        yield (row["variant"], row["pair"], row["test"]), values
