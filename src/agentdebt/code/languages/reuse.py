"""Outlining a file's next version without parsing the members that it shares with the last.

A *run* is a row of such members, with the same bytes between them. In its stead the parser reads a
*stand-in*, the language's shortest member. If that turns out to be a whole member in the same
*place* as before, such as the body of the same class, then so would all of the run have been. If
not, the whole file is parsed.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Range

from agentdebt.code.languages.outline import ClassPart

# A part with its place, or with None if it may never be skipped.
Placed = tuple[ClassPart, Hashable]

_SEARCHED = 16_000  # bytes on either side of where a member is expected
_END = 2**32 - 1
# The rest of a member's last line, any lines without code, and the next line's margin.
_AFTER = re.compile(rb"(?:[ \t]*+(?:#.*+)?+(?:\n|\Z))++([ \t]*+)(?![\\\f])")


class StandIn(NamedTuple):
    """The member that a language's parser reads in place of a run."""

    text: bytes
    indentation_counts: bool = False  # If so, the next line tells whether a member has ended.


class _Run(NamedTuple):
    parts: list[ClassPart]  # as the last version has them
    place: Hashable
    shift: int  # of their offsets, to the new version
    lead: bytes  # the line end and the margin before each


class Skipped:
    """The parts of a file that need no parsing, and the `ranges` of the `text` that do."""

    def __init__(self) -> None:
        self.text, self.ranges = b"", list[Range]()
        self._runs: dict[tuple[int, int, Hashable], list[ClassPart]] = {}

    def take(self, start: int, end: int, place: Hashable) -> Sequence[ClassPart]:
        """Return the parts for which the member at these offsets and this place stands in."""
        return self._runs.pop((start, end, place), ())

    @property
    def is_taken(self) -> bool:
        """Whether every stand-in was found in its place."""
        return not self._runs

    @classmethod
    def since(
        cls, last: bytes, parts: Sequence[Placed], source: bytes, stand_in: StandIn
    ) -> "Skipped":
        """Compare the source with its `last` version, which has these parts from top to bottom."""
        skipped, text = cls(), bytearray(source)
        read_from = row = 0
        for own, place, shift, lead in _runs(last, parts, source):
            if stand_in.indentation_counts and not _ends(source, _end(own[-1]) + shift, lead):
                own.pop()
                if not own or not _ends(source, _end(own[-1]) + shift, lead):
                    continue
            start, end = own[0].start + shift, _end(own[-1]) + shift
            # It goes at the run's end, since that may be the end of a class too.
            if (resumed := end - len(stand_in.text)) < start:
                continue
            text[resumed:end] = stand_in.text
            first_row = row + text.count(b"\n", read_from, start)
            skipped.ranges.append(Range((row, 0), (first_row, len(lead) - 1), read_from, start))
            down = first_row + 1 - own[0].lines.start
            skipped._runs[resumed, end, place] = _moved(own, shift, down)
            read_from, row = resumed, own[-1].lines.stop + down - 2
        if skipped.ranges:
            skipped.ranges.append(Range((row, 0), (_END, _END), read_from, _END))
            skipped.text = bytes(text)
        return skipped


def _runs(last: bytes, parts: Sequence[Placed], source: bytes) -> Iterator[_Run]:
    """Yield the runs from top to bottom. Each of their members starts a line, at one margin."""
    run, shift, free = None, 0, 0
    for part, place in parts:
        start, end = part.start, part.start + len(part.text)
        if run:
            if (
                place == run.place
                and last.endswith(run.lead, 0, start)
                and source.startswith(last[free - shift : end], free)
            ):
                run.parts.append(part)
                free = end + shift
                continue
            yield run
        run = None
        if place is not None and (lead := last[last.rfind(b"\n", 0, start) : start]).isspace():
            within = max(free, start + shift - _SEARCHED), end + shift + _SEARCHED
            found = source.find(lead + part.text, *within)
            # A backslash would make the member a part of the line before.
            if found > 0 and source[found - 1] != ord("\\"):
                shift = found + len(lead) - start
                run, free = _Run([part], place, shift, lead), end + shift
    if run:
        yield run


def _end(part: ClassPart) -> int:
    return part.start + len(part.text)


def _ends(source: bytes, at: int, lead: bytes) -> bool:
    """Tell whether the next code after this offset is on a later line, and indented no further."""
    after = _AFTER.match(source, at)
    return bool(after and lead.startswith(after[1], 1))


def _moved(parts: list[ClassPart], shift: int, down: int) -> list[ClassPart]:
    if not shift and not down:
        return parts
    return [
        ClassPart(owner, text, start + shift, range(rows.start + down, rows.stop + down), position)
        for owner, text, start, rows, position in parts
    ]
