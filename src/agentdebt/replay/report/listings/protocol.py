"""The table of where the study departs from its frozen protocol."""

from collections.abc import Iterator
from itertools import zip_longest

from agentdebt.core.report.listing import Listing, prose, words
from agentdebt.replay.report.results import Results

_LONGEST = 160
_CONTEXT = 30


def listings(results: Results) -> Iterator[Listing]:
    """Yield the table of deviations."""
    yield Listing(
        "deviations",
        "Deviations from the frozen protocol",
        "A long value is shown from just before its first difference.",
        [
            prose("Item", "item"),
            prose("Frozen", "frozen", "value", show=_excerpt),
            prose("Now", "value", "frozen", show=_excerpt),
        ],
        results.deviations,
        words("", "part", show=str.capitalize),
    )


def _excerpt(text: str | None, other: str | None) -> str:
    if text is None:
        return "(none)"
    if len(text) <= _LONGEST:
        return text
    pairs = enumerate(zip_longest(text, other or ""))
    start = max(0, next((at for at, (one, two) in pairs if one != two), 0) - _CONTEXT)
    end = start + _LONGEST
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
