"""Splitting the bytes of a CSV file into rows and cells, as Python's strict reader does.

That reader takes a step for each character, and most characters of an export are in quoted texts.
So these are lifted out whole, it reads and checks the outline that remains, and they are put back.

Arrow's reader could not replace it: it gives no line numbers, lets a misplaced quote pass, cannot
skip the space after a separator, and allows one number of cells, which joined exports do not have.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from agentdebt.core.io.records.header import HeaderLine
from agentdebt.core.io.records.record import LONGEST_ROW, too_long
from agentdebt.core.runtime.user_messages import UserError

_BLOCK_BYTES = 1 << 16
# In the outline, each quoted cell holds one doubled quote. No unquoted cell is read like that.
_STAND_IN, _LIFTED = b'""', '"'
_CR = ord("\r")


def split_rows(stream: BinaryIO, file: Path, header: HeaderLine) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line and its cells. The stream must stand at the header."""
    csv.field_size_limit(LONGEST_ROW)
    quoted_cell, line = _quoted_cell(header), header.lines_above + 1
    block, goes_on = b"", True
    while goes_on:
        if (room := LONGEST_ROW - len(block.decode(errors="replace"))) < 0:
            raise too_long(file, f"line {line}", "remove it, or look for a quote left open")
        held = len(block)
        # It doubles what is held, so that a long row is searched only a few times.
        block += stream.read(min(max(held, _BLOCK_BYTES), room + 1))
        goes_on = len(block) > held
        outline, quoted = _lift(block, quoted_cell)
        unread = len(outline.pop()) if goes_on else 0  # The last row may not be whole yet.
        reader = csv.reader(
            map(bytes.decode, outline),
            delimiter=header.separator,
            skipinitialspace=header.is_spaced,
            strict=True,
        )
        try:
            for cells in reader:
                breaks = _put_back(cells, quoted)
                yield line, cells
                line += 1 + breaks
        except csv.Error as error:
            raise UserError(
                f"{file}, line {line}: a quoted cell of this row does not end properly ({error}); "
                "export the file again if it was cut off, or double each quote inside a cell"
            ) from None
        unread += sum(len(text) - len(_STAND_IN) for text in quoted)
        block = block[len(block) - unread :]


def _quoted_cell(header: HeaderLine) -> re.Pattern[bytes]:
    """Return the pattern of a quoted cell's opening, its text, and its closing quote, if any.

    A quote opens a cell only at the cell's start. Anywhere else it is a plain character.
    """
    separator = re.escape(header.separator)
    if header.is_spaced:
        opening = rf'(?:(?<={separator})|(?<![^\r\n])) *+"'
    else:  # A pattern that starts with the quote itself is found faster.
        opening = rf'"(?:(?<={separator}")|(?<![^\r\n]"))'
    return re.compile(f'({opening})([^"]*+(?:""[^"]*+)*+)("?)'.encode())


def _lift(block: bytes, quoted_cell: re.Pattern[bytes]) -> tuple[list[bytes], Iterator[bytes]]:
    """Return the outline, which has one line for each row, and the texts that it lacks.

    The quotes around a text stay in the outline, so the reader sees one missing or misplaced.
    """
    parts = quoted_cell.split(block)
    quoted = parts[2::4]
    parts[2::4] = [_STAND_IN] * len(quoted)
    return b"".join(parts).splitlines(keepends=True), iter(quoted)


def _put_back(cells: list[str], quoted: Iterator[bytes]) -> int:
    """Put a row's quoted texts into their cells, and return how many line breaks they hold."""
    breaks = 0
    for at, cell in enumerate(cells):
        if cell == _LIFTED:
            text = next(quoted)
            # These two take a third of the time of `replace('""', '"')` and of `count`.
            cells[at] = b'"'.join(text.split(b'"')[::2]).decode()
            breaks += len(text) - len(text.replace(b"\n", b""))
            if _CR in text:
                breaks += text.count(b"\r") - text.count(b"\r\n")
    return breaks
