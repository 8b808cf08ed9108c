"""Reading well-formed diffs, as git and GitHub write them. `patch_parser` reads those of agents.

unidiff would not do: it refuses a name with a space unless it has git's prefix, a name with ` b/`
in it, and a hunk that ends early, as that of a review comment does.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentdebt.core.git.command import readable
from agentdebt.core.git.limits import LARGEST_SOURCE, MB

FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
# Its groups are the first line and the number of lines, before and after.
HUNK_HEADER = re.compile(rb"(?m)^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
LINE_KINDS = {"+": "added", "-": "removed", " ": "kept"}

_REMARKS = {
    b"new file": "new",
    b"deleted file": "deleted",
    b"new mode": "permissions changed",
    b"Binary files": f"binary or over {LARGEST_SOURCE // MB} MB, not shown",
}


class LineEdit(NamedTuple):
    """The line numbers, from 1, that one hunk without context removes and adds.

    An empty range starts at the line that follows the gap.
    """

    removed: range
    added: range


class DiffLine(NamedTuple):
    kind: str  # `added`, `removed`, `kept`, or `marker` for any other, such as a hunk's header
    number: int | None  # in the file after the change
    text: str  # with its sign


class FileDiff(NamedTuple):
    path: str
    remarks: list[str]  # for a reader, such as `new` or `was OLD-PATH`
    lines: Iterable[DiffLine]


def hunks_in(diff: bytes) -> list[LineEdit]:
    """Return the line ranges that the hunks' headers state."""
    return [LineEdit(_range(*found[:2]), _range(*found[2:])) for found in HUNK_HEADER.findall(diff)]


def lines_of(hunks: bytes) -> Iterator[DiffLine]:
    """Yield the lines of one file's hunks, numbered. The hunks must end with a line break."""
    number = 0
    for raw in hunks.split(b"\n")[:-1]:
        text = readable(raw.removesuffix(b"\r"))
        if header := HUNK_HEADER.match(raw):
            number = int(header[3]) - 1
        kind = LINE_KINDS.get(text[:1], "marker")
        stays = kind in ("added", "kept")
        number += stays
        yield DiffLine(kind, number if stays else None, text)


def file_diff(section: bytes) -> FileDiff:
    """Parse one file's part of a diff that git wrote with `--no-prefix`."""
    header, first_hunk, rest = section.removeprefix(b"diff --git ").partition(b"\n@@")
    both_names, *lines = header.split(b"\n")
    remarks = [word for start, word in _REMARKS.items() if any(x.startswith(start) for x in lines)]
    renamed = [line.split(b" ", 2)[2] for line in lines if line.startswith(b"rename ")]
    if renamed:
        remarks.append(f"was {readable(unquoted(renamed[0]))}")
    name = renamed[1] if renamed else both_names[: len(both_names) // 2]
    return FileDiff(readable(unquoted(name)), remarks, lines_of(first_hunk[1:] + rest))


def unquoted(name: bytes) -> bytes:
    """Return the path that a name in a diff stands for. Git quotes an unusual one as C does."""
    return name[1:-1].decode("unicode_escape").encode("latin-1") if name[:1] == b'"' else name


def _range(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    first = int(start) + (length == 0)
    return range(first, first + length)
