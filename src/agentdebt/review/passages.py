"""Cutting a diff into passages that resemble the hunks of past reviews."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from agentdebt.core.git.command import readable
from agentdebt.core.git.diffs import LINE_KINDS, DiffLine, FileDiff, unquoted
from agentdebt.core.git.limits import LARGEST_CHANGE, TooLargeError
from agentdebt.core.runtime.user_messages import UserError

_SPAN, _CONTEXT = 30, 3  # lines
_LONGEST_LINE = 1000
_WRITTEN_BY_TOOLS = re.compile(
    r"(?:\.lock|-lock\.(?:json|yaml)|\bgo\.sum|\.min\.(?:js|css)|\.svg)$"
)
# unidiff would cut this header at the wrong " b/". The lines after it name the file again.
_AMBIGUOUS_HEADER = re.compile(
    r"^diff --git (?>.*? b/){2}.*\n(?:(?:index|new|deleted|old|similarity|rename|copy) .*\n)*",
    re.MULTILINE,
)


class Passage(NamedTuple):
    path: str
    hunk: str  # It ends at a changed line, as a past review's ends at the line that it is on.
    lines: Sequence[DiffLine]  # the lines that a comment can stand on, which are not removed

    def line_of(self, quote: str) -> int:
        """Return the number of the line that a model quotes, or else of the last added line.

        An exact match comes first, then an added line. The result is always a line of the diff.
        """
        wanted = " ".join(quote.partition("\n")[0].split()).removeprefix("+").strip()

        def merit(line: DiffLine) -> tuple[bool, bool, bool, int]:
            code = " ".join(line.text[1:].split())
            is_quoted = bool(wanted) and wanted in code
            return is_quoted and wanted == code, is_quoted, line.kind == "added", line.number or 0

        return merit(max(self.lines, key=merit))[-1]


def passages(files: Iterable[FileDiff]) -> Iterator[Passage]:
    """Yield the passages of the files, except for generated ones such as lock files."""
    for file in (file for file in files if not _WRITTEN_BY_TOOLS.search(file.path)):
        hunks: list[list[DiffLine]] = []
        for line in file.lines:
            if line.text.startswith("@@"):
                hunks.append([line])
            elif hunks and line.kind != "marker":
                hunks[-1].append(line._replace(text=line.text[:_LONGEST_LINE]))
        for header, *lines in hunks:
            yield from _of_hunk(file.path, header.text, lines)


def _of_hunk(path: str, header: str, lines: list[DiffLine]) -> Iterator[Passage]:
    spans: list[list[int]] = []
    for at in (at for at, line in enumerate(lines) if line.kind != "kept"):
        if spans and at - spans[-1][0] < _SPAN:
            spans[-1][1] = at
        else:
            spans.append([at, at])
    for first, last in spans:
        shown = lines[max(first - _CONTEXT, 0) : last + 1]
        # A comment on removed lines stands on one beside them.
        beside = [own for own in shown if own.number] or lines[last + 1 : last + 2]
        if anchors := [own for own in beside if own.number]:
            yield Passage(path, "\n".join([header, *(own.text for own in shown)]), anchors)


def files_of(diff: bytes) -> list[FileDiff]:
    """Parse a unified diff that a user pipes in, as git or diff writes it."""
    if len(diff) > LARGEST_CHANGE:
        raise TooLargeError
    text = re.sub(r"\x1b\[[\d;]*m", "", readable(diff)).removeprefix("\ufeff").replace("\r\n", "\n")
    text = _AMBIGUOUS_HEADER.sub("", text)
    try:
        patch = PatchSet(text)
        paths = [readable(unquoted(own.path.strip().encode())) for own in patch]
    except (UnidiffParseError, ValueError) as error:
        raise UserError(
            f"this diff is cut short, or lacks git's a/ and b/ before names ({str(error)[:100]!a})"
        ) from None
    if (text.strip() and not patch) or ("@@ -" in text and not any(map(len, patch))):
        raise UserError("standard input holds no unified diff; pipe in `git diff`, as UTF-8")
    return [FileDiff(path, [], list(_lines(own))) for path, own in zip(paths, patch, strict=True)]


def _lines(file: PatchedFile) -> Iterator[DiffLine]:
    for hunk in file:
        header = str(hunk).partition("\n")[0]
        yield DiffLine("marker", None, re.sub(r"(?<=\d),1(?= [+@])", "", header))  # as git has it
        for own in (own for own in hunk if own.line_type in LINE_KINDS):
            text = own.line_type + own.value.removesuffix("\n")
            yield DiffLine(LINE_KINDS[own.line_type], own.target_line_no, text)
