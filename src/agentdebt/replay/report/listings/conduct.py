"""The tables of how often each model fails, whether it ships tests, and what it costs."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import Cell, Column, Listing, count, numeric, prose, share, words
from agentdebt.core.report.rows import where
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import chained_name
from agentdebt.replay.report.results import Results
from agentdebt.replay.report.summaries import summarise_attempts
from agentdebt.replay.tables.findings import CHAINED_ATTEMPTS


def listings(results: Results) -> Iterator[Listing]:
    """Yield the tables of failures, of shipped tests and of cost."""
    yield from (_failures(results), _unit_tests(results), _cost(results))


def failures(results: Results) -> list[Row]:
    """Return each author's row of patches.csv, with the sums that its rates are made of."""
    return [
        row
        | {
            "patches": row["tasks"] - row["missing"],
            "failed": row["empty"] + row["broken"] + row["unappliable"],
            "parsable": row["applied"] + row["empty"],
            "appliable": row["applied"] + row["empty"] + row["broken"],
            "building": row["ships_test"] + row["test_not_updated"] + row["build_only"],
        }
        for author in results.authors
        for row in where(results.conduct, model=author)
    ]


def _failures(results: Results) -> Listing:
    two_samples = len({row["sampled_by"] for row in results.sample}) > 1
    return Listing(
        "failures",
        "Failure rates" + (", in the sample by issues" if two_samples else ""),
        "A patch fails if it is empty, breaks a file's syntax or does not apply; one that does not "
        "fail may still be wrong. Missing patches are not counted. “No production code” is among "
        "applied and empty patches, “litters” (adds a scratch file) among all that apply, and "
        "scratch lines among added lines of source.",
        [
            words("Author", "model"),
            count("Patches", "patches"),
            *(
                share(name.capitalize(), name, "patches")
                for name in ("failed", "empty", "broken", "unappliable")
            ),
            share("No production code", "no_production", "parsable"),
            share("Litters", "littering", "appliable"),
            share("Scratch lines", "scratch_lines", "added_lines"),
        ],
        failures(results),
    )


def _unit_tests(results: Results) -> Listing:
    return Listing(
        "tests",
        "Patches that ship a test",
        "Of the patches that change production code, broken ones too. A test is shipped if a line "
        "is added to one; a scratch file is no test. Only the diff is read.",
        [
            words("Author", "model"),
            count("Patches", "building"),
            share("Ships a test", "ships_test", "building"),
            share("Has one, not updated", "test_not_updated", "building"),
            share("Build only", "build_only", "building"),
        ],
        [row for row in failures(results) if row["building"]],
    )


def _cost(results: Results) -> Listing:
    rows = [row for author in results.authors for row in where(results.attempts, model=author)]
    if results.tables.has(CHAINED_ATTEMPTS):
        chained = summarise_attempts(results.tables.folder, CHAINED_ATTEMPTS)
        rows += (row | {"model": chained_name(row["model"])} for row in chained)
    return Listing(
        "cost",
        "Live attempts and their cost",
        "Every outcome is the agent's own result, and is scored with whatever patch was left. "
        "Requests, tokens and cost are totals, in which an attempt that several tasks share counts "
        "once. The cost is at the prices of the time, and missing if there were none.",
        [
            words("Model", "model"),
            count("Attempts", "attempts"),
            prose("Outcomes", "outcomes"),
            count("Requests", "requests"),
            _estimable("Input tokens", "input_tokens", numbers.count),
            count("Of them cached", "cached_tokens"),
            _estimable("Output tokens", "output_tokens", numbers.count),
            numeric("Cost", _total_cost, "cost", "estimated", "priced", "paid"),
            _estimable("Per attempt", "cost_per_attempt", numbers.amount),
            numeric("Median minutes", lambda value: numbers.number(value, 1), "median_minutes"),
        ],
        [
            row
            | {
                "outcomes": ", ".join(f"{n:,} {name}" for name, n in row["outcomes"].items()),
                "cost_per_attempt": numbers.ratio(row["cost"], row["priced"]),
            }
            for row in rows
        ],
    )


def _estimable(heading: str, field: str, show: numbers.Format) -> Column:
    return numeric(heading, lambda *own: _estimated(show, *own), field, "estimated")


def _total_cost(cost: float | None, estimated: int, priced: int, paid: int) -> Cell:
    cell = _estimated(numbers.number, cost, estimated)
    return cell._replace(aside=f"for the {priced:,} priced") if 0 < priced < paid else cell


def _estimated(show: numbers.Format, value: float | None, estimated: int) -> Cell:
    if value is None or not estimated:
        return Cell(show(value))
    why = f"Tokens are estimated in {estimated:,} of the attempts, since the endpoint gave no count"
    return Cell(f"≈{show(value)}", note=why)
