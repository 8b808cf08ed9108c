"""The report's section on the Field study, and its files for a paper."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from agentdebt.core.report import numbers
from agentdebt.core.report.macros import Entry
from agentdebt.core.report.rows import total
from agentdebt.core.report.section import Exhibits, write_section
from agentdebt.field.explorer.change_list import PAGE
from agentdebt.field.report.answer_cells import gap
from agentdebt.field.report.debt import debt_drawings, debt_listings
from agentdebt.field.report.first_screen import first_listings
from agentdebt.field.report.forest import drawings, figure_name
from agentdebt.field.report.listings import field_listings
from agentdebt.field.report.results import FieldResults, name_of
from agentdebt.field.report.sentences import sentences
from agentdebt.field.report.verdicts import verdicts


def write_field_section(results: FieldResults, section: Path, top: Path) -> None:
    """Write the section's HTML, its figures and its files for a paper."""
    listings = *first_listings(results), *debt_listings(results), *field_listings(results)
    exhibits = Exhibits(
        listings, chain(debt_drawings(results), drawings(results)), _entries(results)
    )
    helpers: dict[str, Any] = {"name_of": name_of, "figure_name": figure_name}
    helpers |= {"sentences": sentences(results), "verdicts": partial(verdicts, results)}
    helpers["explorer"] = PAGE
    write_section(
        results, exhibits, "agentdebt.field.report", "field.html", section, top, **helpers
    )


def _entries(results: FieldResults) -> Iterator[Entry]:
    yield ("study",), {"pull_requests": numbers.count(total(results.provenance, "count"))}
    yield ("study",), {"repositories": numbers.count(len(results.repositories))}
    for row in (row for row in results.answers if row["difference"] is not None):
        values = {"verdict": row["verdict"], "n": numbers.count(row["n"])}
        values["difference"] = gap(row, row["is_share"])
        yield ("answer", *filter(None, [row["analyzer"]]), row["measure"], row["cohort"]), values
    for row in results.summary:
        values = {
            name: numbers.amount(row[name]) for name in ("mean", "median") if row[name] is not None
        }
        if row["events"] is not None:
            values["percent"] = numbers.number(100 * row["mean"], 1)
        values["n"] = numbers.count(row["n"])
        yield (row["measure"], row["cohort"], row["sample"]), values
    for row in (row for row in results.tests if row["against"] and row["p"] is not None):
        values = {name: numbers.p_value(row[name]) for name in ("p", "p_bh")}
        values["effect"] = numbers.number(row["effect_size"])
        values["interval"] = numbers.interval(row["effect_low"], row["effect_high"])
        yield (row["measure"], row["cohort"], row["against"], row["variant"]), values
