"""A patch's diff, shortened to what a page can show."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from agentdebt.core.git.diffs import DiffLine, FileDiff

MOST_FILES = 50
MOST_LINES = 1_500
MOST_LINES_OF_A_FILE = 500
LONGEST_LINE = 500


class ShownFile(NamedTuple):
    """One file of a shortened diff. `cut` tells the reader what was left out, if anything."""

    path: str
    remarks: list[str]
    lines: list[DiffLine]
    cut: str | None


class Diff(NamedTuple):
    """A diff as a page shows it. `cut` tells the reader how many files were left out."""

    files: list[ShownFile]
    cut: str | None


def excerpt(files: Sequence[FileDiff]) -> Diff:
    """Shorten a diff to the limits of a page. The first files get their lines first."""
    shown, room = [], MOST_LINES
    for file in files[:MOST_FILES]:
        rest = iter(file.lines)
        lines = list(map(_shortened, islice(rest, min(room, MOST_LINES_OF_A_FILE))))
        room -= len(lines)
        more = sum(1 for _ in rest)
        cut = (
            f"{more:,} more lines are not shown. The limit is {MOST_LINES_OF_A_FILE:,} for a file "
            f"and {MOST_LINES:,} for a patch."
        )
        shown.append(ShownFile(file.path, file.remarks, lines, cut if more else None))
    more = len(files) - len(shown)
    cut = f"{more:,} more files are not shown. The limit is {MOST_FILES}."
    return Diff(shown, cut if more else None)


def _shortened(line: DiffLine) -> DiffLine:
    if len(line.text) <= LONGEST_LINE:
        return line
    return line._replace(text=f"{line.text[:LONGEST_LINE]} ⟨cut at {LONGEST_LINE} characters⟩")
