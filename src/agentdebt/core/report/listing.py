"""A table for readers, defined once: its text goes to HTML and LaTeX, and its values to CSV."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import pyarrow as pa

from agentdebt.core.report import numbers
from agentdebt.core.tables.table import Row, write_csv


class Cell(NamedTuple):
    """What a reader sees in one cell of a listing."""

    text: str
    aside: str = ""  # in small print, such as an interval
    strong: bool = False
    tone: str = ""  # a colour on the page, which only repeats the text
    note: str | None = None  # goes below the table
    link: str = ""  # where its text leads, on the page


@dataclass(frozen=True)
class Column:
    """A listing's column: its heading, and how it shows a row's values."""

    heading: str
    fields: Sequence[str]  # the rows' values that it shows, which are its columns in CSV
    show: Callable[..., Cell | str]
    kind: str = "number"  # or `words`, set on the left, or `prose`, which also wraps
    group: str = ""  # a heading over adjacent columns

    def cell(self, row: Row) -> Cell:
        shown = self.show(*(row[name] for name in self.fields))
        return shown if isinstance(shown, Cell) else Cell(shown)


class ListingRow(NamedTuple):
    section: Cell | None
    cells: list[Cell]


@dataclass(frozen=True)
class Listing:
    """A table for readers, with its title and caption."""

    name: str  # of its files
    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    section: Column | None = None  # heads the runs of rows that share it
    stacked: bool = False  # whether each aside goes below its text, to save width

    @cached_property
    def lines(self) -> list[ListingRow]:
        heading = self.section.cell if self.section else lambda _: None
        return [ListingRow(heading(row), [c.cell(row) for c in self.columns]) for row in self.rows]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Return each heading over columns with how many it spans; nothing if none has one."""
        runs = groupby(column.group for column in self.columns)
        groups = [(group, len(list(own))) for group, own in runs]
        return groups if any(group for group, _ in groups) else []

    def write_csv(self, file: Path, synthetic: bool) -> None:
        """Write the unformatted values behind the cells, marked if they are synthetic."""
        columns = [self.section, *self.columns] if self.section else self.columns
        fields = dict.fromkeys(name for column in columns for name in column.fields)
        fields = {name: None for name in fields if not name.endswith("link")}  # the page's own
        label = {"data": ["synthetic"] * len(self.rows)} if synthetic else {}
        values = {name: [row[name] for row in self.rows] for name in fields}
        write_csv(pa.table(label | values), file)


def numeric(heading: str, show: Callable[..., Cell | str], *fields: str) -> Column:
    """Return a right-aligned column, whose cells `show` makes from the fields."""
    return Column(heading, fields, show)


def words(heading: str, *fields: str, show: Callable[..., Cell | str] | None = None) -> Column:
    """Return a left-aligned column of text. By default, it shows the first of the fields."""
    return Column(heading, fields, show or (lambda text, *_: text or ""), "words")


def prose(heading: str, *fields: str, show: Callable[..., Cell | str] | None = None) -> Column:
    """Return a column of text whose lines wrap."""
    return replace(words(heading, *fields, show=show), kind="prose")


def from_row(
    heading: str, prefix: str, fields: Sequence[str], show: Callable[[Row], Cell]
) -> Column:
    """Return a column whose `show` gets the fields with this prefix as one row, without it."""

    def cell(*values: object) -> Cell:
        return show(dict(zip(fields, values, strict=True)))

    return Column(heading, [prefix + field for field in fields], cell)


def count(heading: str, field: str) -> Column:
    """Return a column of whole numbers."""
    return numeric(heading, numbers.count, field)


def percent(heading: str, field: str) -> Column:
    """Return a column that shows a share as a percentage."""
    return numeric(heading, numbers.percent, field)


def share(heading: str, part: str, whole: str) -> Column:
    """Return a column of counts, each with its percentage of the field `whole`."""

    def show(part: int | None, whole: int) -> Cell:
        aside = f"({numbers.percent(part / whole)})" if whole and part is not None else ""
        return Cell(numbers.count(part), aside)

    return numeric(heading, show, part, whole)


def p_value(heading: str, field: str) -> Column:
    return numeric(heading, numbers.p_value, field)


def estimate(
    heading: str, field: str, show: numbers.Format = numbers.number, why: str | None = None
) -> Column:
    """Return a column of estimates with their intervals.

    `why` names the field that says why the estimate or its interval is missing.
    """

    def cell(
        value: float | None, low: float | None, high: float | None, reason: str | None = None
    ) -> Cell:
        return Cell(show(value), numbers.interval(low, high, show), note=reason)

    stem = field.removesuffix("_size")
    return numeric(heading, cell, field, f"{stem}_low", f"{stem}_high", *filter(None, [why]))


def day(heading: str, field: str) -> Column:
    return words(heading, field, show=lambda moment: f"{moment:%Y-%m-%d}" if moment else "")


def under(group: str, *columns: Column) -> list[Column]:
    """Return the columns under one common heading."""
    return [replace(column, group=group) for column in columns]


def sections(lines: Iterable[ListingRow]) -> Iterator[tuple[Cell | None, list[list[Cell]]]]:
    """Group consecutive rows by their section's heading."""
    for section, own in groupby(lines, lambda line: line.section):
        yield section, [line.cells for line in own]


def marks(lines: Iterable[ListingRow]) -> dict[str, str]:
    """Return the footnote letter of each note in these rows: a to z, then aa."""
    notes = dict.fromkeys(cell.note for line in lines for cell in line.cells if cell.note)
    return {note: _letters(at) for at, note in enumerate(notes)}


def _letters(at: int) -> str:
    before, last = divmod(at, len(ascii_lowercase))
    return (_letters(before - 1) if before else "") + ascii_lowercase[last]
