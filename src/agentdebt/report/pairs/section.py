"""The report's section on pairs, and its files for a paper."""

from collections.abc import Iterator
from pathlib import Path

from agentdebt.report import numbers
from agentdebt.report.lookup import Entry
from agentdebt.report.pairs.figures import drawings
from agentdebt.report.pairs.listings import pair_listings, points
from agentdebt.report.pairs.results import PairResults
from agentdebt.report.section import Exhibits, write_section


def write_pairs_section(results: PairResults, section: Path, top: Path) -> None:
    exhibits = Exhibits(pair_listings(results), drawings(results), _entries(results))
    write_section(results, exhibits, "pairs.html", section, top)


def _entries(results: PairResults) -> Iterator[Entry]:
    for variant in results.variants:
        yield (variant,), {"mark": results.mark(variant)}
    for row in results.gaps:
        values = {
            "gap": points(row["gap"]),
            "interval": numbers.interval(row["gap_low"], row["gap_high"], points),
        }
        values |= {name: numbers.percent(row[name]) for name in ("rate", "rate_against")}
        yield (row["variant"], row["pair"], row["estimate"]), values
    for row in (row for row in results.tests if row["p"] is not None):
        values = {name: numbers.p_value(row[name]) for name in ("p", "p_bh")}
        if row["effect_size"] is not None:
            values["effect"] = numbers.number(row["effect_size"])
        yield (row["variant"], row["pair"], row["test"]), values
