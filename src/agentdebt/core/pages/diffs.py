"""The difference between two trees, cut to what a page can show."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agentdebt.core.git.command import first_bytes, readable
from agentdebt.core.git.limits import LARGEST_CHANGE, LARGEST_SOURCE, MB, TooLargeError
from agentdebt.core.git.store import Store

MOST_FILES = 50
MOST_LINES = 1_500
MOST_LINES_OF_A_FILE = 500
LONGEST_LINE = 500

_FILE_START = re.compile(rb"^diff --git ", re.MULTILINE)
_HUNK_START = re.compile(r"@@ -\S+ \+(\d{1,9})")
_KINDS = {"+": "added", "-": "removed", " ": "kept"}
_REMARKS = {
    b"new file": "new",
    b"deleted file": "deleted",
    b"new mode": "permissions changed",
    b"Binary files": f"binary or over {LARGEST_SOURCE // MB} MB, not shown",
}


class DiffLine(NamedTuple):
    kind: str  # `added`, `removed`, `kept` or `marker`
    number: int | None  # after the patch
    text: str


class FileDiff(NamedTuple):
    path: str
    remarks: list[str]
    lines: Iterable[DiffLine]


class ShownFile(NamedTuple):
    path: str
    remarks: list[str]
    lines: list[DiffLine]
    cut: str | None


class Diff(NamedTuple):
    files: list[ShownFile]
    cut: str | None


def file_diffs(store: Store, old: str, new: str) -> list[FileDiff]:
    """Line endings aside: an agent that converts them would bury its change."""
    patch = first_bytes(
        *("-C", store.path, "-c", f"core.bigFileThreshold={LARGEST_SOURCE}", "diff-tree", "-r"),
        *("--no-prefix", "--patch", "--find-renames", "--ignore-cr-at-eol", old, new),
        most=LARGEST_CHANGE + 1,
    )
    if len(patch) > LARGEST_CHANGE:
        raise TooLargeError
    return [_file_diff(section) for section in _FILE_START.split(patch)[1:]]


def excerpt(files: Sequence[FileDiff]) -> Diff:
    """The first files get the room."""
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


def _file_diff(section: bytes) -> FileDiff:
    header, first_hunk, rest = section.partition(b"\n@@")
    both_names, *lines = header.split(b"\n")
    remarks = [word for start, word in _REMARKS.items() if any(x.startswith(start) for x in lines)]
    renamed = [unquoted(line.split(b" ", 2)[2]) for line in lines if line.startswith(b"rename ")]
    if renamed:
        remarks.append(f"was {renamed[0]}")
    path = renamed[1] if renamed else unquoted(both_names[: len(both_names) // 2])
    return FileDiff(path, remarks, lines_of(first_hunk[1:] + rest))


def unquoted(name: bytes) -> str:
    """Git quotes unusual names as C does."""
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return readable(name)


def lines_of(hunks: bytes) -> Iterator[DiffLine]:
    number = 0
    for raw in hunks.split(b"\n")[:-1]:
        text = readable(raw.removesuffix(b"\r"))
        if start := _HUNK_START.match(text):
            number = int(start[1]) - 1
        kind = _KINDS.get(text[:1], "marker")
        stays = kind in ("added", "kept")
        number += stays
        yield DiffLine(kind, number if stays else None, text)
