"""Outlining a file's next version without parsing the parts that it shares with the last.

A *run* is a row of members that both versions have, byte for byte, on lines of their own. The
parser skips all of it but the last member, the *witness*. If it finds the witness in the same
*place* as before, such as the body of the same class, then the others would have stood there too.
If not, the whole file is parsed.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Range

from agentdebt.code.languages.outline import ClassPart

# A part with its place, or with None if it may never be skipped.
Placed = tuple[ClassPart, Hashable]

_SEARCHED = 16_000  # bytes on either side of where a member is expected
_END = 2**32 - 1


class _Run(NamedTuple):
    parts: list[ClassPart]  # as the last version has them
    place: Hashable
    shift: int  # of their offsets, to the new version
    lead: bytes  # the line end and the margin before each


class Skipped:
    """The parts of a file that need no parsing, and the `ranges` of the file that do."""

    def __init__(self, source: bytes = b"", last: bytes = b"", parts: Sequence[Placed] = ()):
        """Compare the source with its `last` version, which has these parts, from top to bottom."""
        self.ranges: list[Range] = []
        self._before: dict[tuple[int, Hashable], list[ClassPart]] = {}
        start = row = 0
        for (*own, witness), place, shift, lead in _runs(source, last, parts):
            margin = len(lead) - 1
            end = own[0].start + shift - margin
            end_row = row + source.count(b"\n", start, end)
            self.ranges.append(Range((row, 0), (end_row, 0), start, end))
            down = end_row + 1 - own[0].lines.start
            self._before[witness.start + shift, place] = _moved(own, shift, down)
            start, row = witness.start + shift - margin, witness.lines.start + down - 1
        if self.ranges:
            self.ranges.append(Range((row, 0), (_END, _END), start, _END))

    def take(self, start: int, place: Hashable) -> Sequence[ClassPart]:
        """Return the parts that were skipped just before the one at this offset and place."""
        return self._before.pop((start, place), ())

    @property
    def is_taken(self) -> bool:
        """Whether every witness was found in its place."""
        return not self._before


def _runs(source: bytes, last: bytes, parts: Sequence[Placed]) -> Iterator[_Run]:
    run, shift, free = None, 0, 0
    for (part, place), (following, next_place) in pairwise(parts):
        if place is None or place != next_place:
            continue
        both = last[part.start : following.start + len(following.text)]
        expected = part.start + shift
        if not (run and run.parts[-1] is part):
            lead = last[last.rfind(b"\n", 0, part.start) : part.start]
            if not (lead.isspace() and last.endswith(lead, 0, following.start)):
                continue
            within = max(free, expected - _SEARCHED), expected + len(both) + _SEARCHED
            found = source.find(lead + both, *within)
            # A backslash would join the line before to whatever comes first.
            if found < 1 or source[found - 1] == ord("\\"):
                continue
            if run:
                yield run
            shift = found + len(lead) - part.start
            run = _Run([part], place, shift, lead)
        elif not (
            source.startswith(both, expected) and last.endswith(run.lead, 0, following.start)
        ):
            continue
        run.parts.append(following)
        free = part.start + shift + len(both)
    if run:
        yield run


def _moved(parts: list[ClassPart], shift: int, down: int) -> list[ClassPart]:
    if not shift and not down:
        return parts
    return [
        ClassPart(
            owner, text, start + shift, range(lines.start + down, lines.stop + down), position
        )
        for owner, text, start, lines, position in parts
    ]
