"""Reading a CSV or TSV file of any size."""

import csv
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from agentdebt.core.io.records.header import HeaderLine, find_header, first_lines
from agentdebt.core.io.records.record import LONGEST_ROW, Record, field_name
from agentdebt.core.io.records.splitting import split_rows
from agentdebt.core.runtime.user_messages import UserError

_MOST_COLUMNS = 100_000
_MISSING = "nan"  # Python's spelling; `NaN` may be an issue's title


def read_delimited(stream: TextIO, file: Path, expected: Collection[str]) -> Iterator[Record]:
    """Yield the rows below the header. `file` only names the stream in records and errors."""
    layout = None
    for line, cells in split_rows(stream.buffer, file, _go_to_header(stream, expected)):
        if not any(map(str.strip, cells)):
            continue
        cells[0] = cells[0].removeprefix("\ufeff")  # where files were joined
        position = f"line {line}"
        if len(cells) > _MOST_COLUMNS:
            raise UserError(
                f"{file}, {position}: this row has over {_MOST_COLUMNS:,} cells; check that the "
                "file is CSV, with a line for each row"
            )
        if layout is None or layout.is_header(cells):
            layout = _Layout(cells)
        elif layout.fits(cells):
            yield Record(file, position, layout.fields(cells), layout.columns)
        else:
            raise UserError(
                f"{file}, {position}: this row does not fit the header (cells: {len(cells)}, "
                f"columns: {len(layout.names)}); look for a separator or line break outside "
                "quotes, or export the file again if it was cut off"
            )


class _Layout:
    """What a header says about the rows under it."""

    def __init__(self, header: list[str]) -> None:
        self.columns = list(dict.fromkeys(filter(None, map(str.strip, header))))
        self.names = [field_name(cell) for cell in header]
        self._blank: dict[str, Any] = dict.fromkeys(self.names, "")
        self._named = max((at for at, name in enumerate(self.names, 1) if name), default=0)
        places = defaultdict(list)
        for place, name in enumerate(self.names):
            places[name].append(place)
        self._repeated = {name: own for name, own in places.items() if own[1:]}

    def is_header(self, cells: list[str]) -> bool:
        """Return whether a row is another header.

        Jira exports 1,000 issues at a time, so people join files that each have their own.
        """
        if field_name(cells[0][:200]) not in self.names:
            return False
        known = set(self.names) - {""}
        shared = known.intersection(field_name(cell[:200]) for cell in cells)
        return 2 * len(shared) > len(known)

    def fits(self, cells: list[str]) -> bool:
        """Return whether a row has exactly the header's cells.

        Even one empty cell too many may mean that a stray separator shifted the others.
        """
        return len(cells) == len(self.names) and not "".join(cells[self._named :]).strip()

    def fields(self, cells: list[str]) -> dict[str, Any]:
        fields = self._blank.copy()
        for at, cell in enumerate(cells):
            if cell == _MISSING or cell.isspace():
                cells[at] = ""
            else:
                fields[self.names[at]] = cell
        for name, places in self._repeated.items():
            filled = tuple(dict.fromkeys(cells[at] for at in places if cells[at]))
            fields[name] = filled if len(filled) > 1 else "".join(filled)
        return fields


def _go_to_header(stream: TextIO, expected: Collection[str]) -> HeaderLine:
    """Find the header, and move the stream's bytes to its start."""
    csv.field_size_limit(LONGEST_ROW)
    lines = first_lines(stream)
    header = find_header(lines, expected)
    stream.buffer.seek(0)
    mark = len(BOM_UTF8) if stream.buffer.read(len(BOM_UTF8)) == BOM_UTF8 else 0
    stream.buffer.seek(mark + len("".join(lines[: header.lines_above]).encode()))
    return header
