"""Finding a CSV file's header, and with it the separator."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple, TextIO

from agentdebt.core.io.records.record import field_name

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 30
_CHARACTERS_SEARCHED = 1_000_000
_DECLARATION = re.compile(r'"?sep=([^"\r])"?[,;\t]*\r?\n', re.IGNORECASE)


class HeaderLine(NamedTuple):
    lines_above: int
    separator: str
    is_spaced: bool  # as in `key, title`


class _Candidate(NamedTuple):
    header: HeaderLine
    names: set[str]
    fits_next_row: bool


def first_lines(stream: TextIO) -> list[str]:
    """Read the lines among which the header is sought. The last may be cut off."""
    return io.StringIO(stream.read(_CHARACTERS_SEARCHED), newline="").readlines()


def find_header(lines: Sequence[str], expected: Collection[str]) -> HeaderLine:
    """Find the first row with two expected names, or else the first that heads a table."""
    declared = _DECLARATION.match(lines[0]) if lines else None
    separators = declared[1] if declared else _SEPARATORS
    start = 1 if declared else 0
    wanted = set(map(field_name, expected))

    def merit(row: _Candidate) -> tuple[bool, bool, int, int]:
        is_expected = len(row.names & wanted) > 1
        heads_table = len(row.names) > 1 and row.fits_next_row
        return is_expected, is_expected or heads_table, -row.header.lines_above, len(row.names)

    candidates = (row for each in separators for row in _candidates(lines, start, each))
    best = max(candidates, key=merit, default=None)
    return best.header if best else HeaderLine(start, separators[0], False)


def _candidates(lines: Sequence[str], start: int, separator: str) -> Iterator[_Candidate]:
    rows = list(islice(_filled_rows(lines, start, separator), _ROWS_SEARCHED))
    for (above, cells), (_, below) in zip_longest(rows, rows[1:], fillvalue=(0, list[str]())):
        is_spaced = len(cells) > 1 and lines[above].count(f"{separator} ") >= len(cells) - 1
        names = set(map(field_name, cells)) - {""}
        yield _Candidate(HeaderLine(above, separator, is_spaced), names, len(below) == len(cells))


def _filled_rows(
    lines: Sequence[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    above = start
    for cells in reader:
        if "".join(cells).strip(f" {_SEPARATORS}"):
            yield above, cells
        above = start + reader.line_num
