"""Parsing a patch as leniently as GNU patch does: unified or context diffs, amid any other text.

unidiff would not do: it reads no context diff, and refuses a hunk whose end was stripped.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from io import BytesIO
from itertools import takewhile
from typing import NamedTuple, Self

from agentdebt.core.git.command import readable
from agentdebt.core.git.diffs import unquoted

CONTEXT, REMOVED, ADDED = b" ", b"-", b"+"

_UNIFIED = re.compile(rb"@@ -(\d{1,18})(?:,(\d{1,18}))? ?\+(\d{1,18})(?:,(\d{1,18}))? ?@")
_CONTEXT_START = b"*" * 8
_CONTEXT_RANGE = re.compile(rb"(?:\*\*\*|---) (\d{1,18})(?:,(\d{1,18}))?(?!\S)")
_CONTEXT_LINE = re.compile(rb"[-+! ][ \t]|[-+! ]?\n")
_NAMED = re.compile(rb"(\*\*\* |--- |\+\+\+ |Index:)\s*(.*)")
_QUOTED = rb'"(?:[ !#-\[\]-~]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*"'
_GIT_NAMES = re.compile(rb"diff --git (%s|\S+)\s+(%s|\S+)\s*$" % (_QUOTED, _QUOTED))
_GIT_HEADER = re.compile(
    rb"(?:old|new|(new|deleted) file) mode (\d{6})|(rename|copy) (?:from|to) |index \w+\.\.\w+"
)
_EPOCH = re.compile(rb"\s(?:1970-01-01|1969-12-31) \d\d:|Jan +1 [\d:]+ 1970|Dec 31 [\d:]+ 1969")
_MOST_STRIPPED = 3  # blank lines that may be missing from a patch's end


class UnappliableError(Exception):
    """A patch cannot be applied. The message says why."""


class Hunk(NamedTuple):
    old_start: int  # as the header says
    new_start: int
    lines: list[tuple[bytes, bytes]]  # each with its mark

    @property
    def old(self) -> list[bytes]:
        """The lines that the hunk expects in the file."""
        return [text for mark, text in self.lines if mark != ADDED]

    @property
    def leading(self) -> int:
        """The number of lines of context before the first change."""
        return len(list(takewhile(lambda line: line[0] == CONTEXT, self.lines)))

    @property
    def trailing(self) -> int:
        return len(list(takewhile(lambda line: line[0] == CONTEXT, reversed(self.lines))))

    def reversed(self) -> Self:
        opposite = {CONTEXT: CONTEXT, REMOVED: ADDED, ADDED: REMOVED}
        lines = [(opposite[mark], text) for mark, text in self.lines]
        return type(self)(self.new_start, self.old_start, lines)


@dataclass
class FileSection:
    """What a patch says about one file. Its names still have their prefixes, such as `a/`."""

    old: bytes | None = None
    new: bytes | None = None
    index: bytes | None = None  # the name on Subversion's `Index:` line
    creates: bool = False
    deletes: bool = False
    moves: bytes | None = None  # `rename` or `copy`
    mode: bytes | None = None
    from_git: bool = False
    extended: bool = False  # whether git's own headers follow, which may be all there is
    hunks: list[Hunk] = field(default_factory=list)


def parse_patch(patch: bytes, whole: bool) -> tuple[list[FileSection], list[str]]:
    """Return the section of each file, and a description of what was forgiven.

    With `whole`, a hunk that belongs to no file is an error. Without, it is left out.
    """
    reader = _Reader(patch)
    sections = []
    while reader.lines:
        if (section := reader.section()).hunks or section.extended:
            sections.append(section)
    if not sections:
        raise UnappliableError("there is no diff in it")
    strays = [f"other text stands between {quoted_line(own)} and its file" for own in reader.strays]
    if strays and whole:
        raise UnappliableError(strays[0])
    cut = ["the last hunk is cut short"] * reader.is_cut
    return sections, cut + [f"left out: {stray}" for stray in strays[:1]]


class _Reader:
    def __init__(self, patch: bytes) -> None:
        # GNU patch takes `#` for a comment, and drops a last line that has no end.
        whole = (line for line in BytesIO(patch) if line.endswith(b"\n") or line[:1] == b"\\")
        self.lines = deque(line for line in whole if not line.startswith(b"#"))
        self.strays: list[bytes] = []  # the headers of hunks that belong to no file
        self.is_cut = False
        self._indent, self._is_crlf = 0, False

    def section(self) -> FileSection:
        """Consume the lines up to the end of the next file's hunks, and return what they say."""
        section, is_named, after_stars = FileSection(), False, False
        self._is_crlf = False
        while self.lines:
            line = self.lines[0].lstrip(b" \t")
            if is_named and self._starts_hunk(line):
                self._indent = len(self.lines[0]) - len(line)
                section.hunks = self._hunks()
                break
            if line.startswith(b"diff --git "):
                if section.extended:
                    break
                names = _GIT_NAMES.match(line)
                old, new = map(_name, names.groups()) if names else (None, None)
                section, is_named = FileSection(old, new, from_git=True), True
            elif named := _NAMED.match(line):
                _note_name(section, named[1], named[2], after_stars)
                is_named, self._is_crlf = True, line.endswith(b"\r\n")
            elif section.from_git and (said := _GIT_HEADER.match(line)):
                section.extended = True
                section.creates |= said[1] == b"new"
                section.deletes |= said[1] == b"deleted"
                section.mode = said[2] if line.startswith(b"new") else section.mode
                section.moves = said[3] or section.moves
            elif line.startswith(b"@@ -"):
                self.strays.append(line)
            after_stars = line.startswith(b"*** ")
            self.lines.popleft()
        return section

    def _starts_hunk(self, line: bytes) -> bool:
        if line.startswith(_CONTEXT_START) and len(self.lines) > 1:
            return self.lines[1].lstrip().startswith(b"*** ")
        return line.startswith(b"@@ -")

    def _hunks(self) -> list[Hunk]:
        hunks = []
        while self._starts_hunk(start := self._peek()):
            self.lines.popleft()
            hunk = self._unified(start) if start.startswith(b"@") else self._context()
            if hunk.leading == len(hunk.lines):
                raise UnappliableError(f"{quoted_line(start)} changes nothing")
            hunks.append(hunk)
        return hunks

    def _unified(self, header: bytes) -> Hunk:
        """Read the body of a unified hunk."""
        if not (said := _UNIFIED.match(header)):
            raise UnappliableError(f"{quoted_line(header)} is no header of a hunk")
        old_start, old_left, new_start, new_left = (int(n or 1) for n in said.groups())
        lines = []
        while old_left or new_left:
            if self.lines:
                line = self._take()
            elif new_left <= _MOST_STRIPPED:
                line, self.is_cut = b"\n", True
            else:
                raise UnappliableError(f"the patch ends in the middle of {quoted_line(header)}")
            # Editors strip the mark from a line that is blank or starts with a tab.
            mark, text = (CONTEXT, line) if line[:1] in b"\t\n" else (line[:1], line[1:])
            old_left -= mark != ADDED
            new_left -= mark != REMOVED
            if mark not in (CONTEXT, REMOVED, ADDED) or min(old_left, new_left) < 0:
                raise UnappliableError(
                    f"{quoted_line(line)} does not fit the counts of {quoted_line(header)}"
                )
            lines.append((mark, self._ended(text)))
        return Hunk(old_start, new_start, lines)

    def _context(self) -> Hunk:
        """Read a hunk of `diff -c`, in which a side without changes has only its range."""
        (old_start, old), (new_start, new) = self._side(), self._side()
        lines = []
        while old or new:
            if old and old[0][0] != CONTEXT:
                lines.append((REMOVED, old.popleft()[1]))
            elif new and new[0][0] != CONTEXT:
                lines.append((ADDED, new.popleft()[1]))
            else:
                lines += [side.popleft() for side in (old, new) if side][:1]
        return Hunk(old_start, new_start, lines)

    def _side(self) -> tuple[int, deque[tuple[bytes, bytes]]]:
        if not (said := _CONTEXT_RANGE.match(self._peek())):
            raise UnappliableError(f"{quoted_line(self._peek())} is no range of a context diff")
        self.lines.popleft()
        first, last = int(said[1]), int(said[2] or said[1])
        lines: deque[tuple[bytes, bytes]] = deque()
        while len(lines) <= last - first and _CONTEXT_LINE.match(self._peek()):
            line = self._take()
            lines.append((line[:1].strip() or CONTEXT, self._ended(line[2:] or b"\n")))
        return first, lines

    def _ended(self, text: bytes) -> bytes:
        """Return the text, without its line end if `\\ No newline at end of file` follows."""
        if not (self.lines and self.lines[0].startswith(b"\\")):
            return text
        self.lines.popleft()
        return text.removesuffix(b"\n")

    def _peek(self) -> bytes:
        """Return the next line, without any indentation or CRLF that the whole patch was given."""
        line = self.lines[0] if self.lines else b""
        line = line[: self._indent].lstrip(b" \t") + line[self._indent :]
        return line[:-2] + b"\n" if self._is_crlf and line.endswith(b"\r\n") else line

    def _take(self) -> bytes:
        line = self._peek()
        self.lines.popleft()
        return line


def quoted_line(line: bytes) -> str:
    """Return a line of a patch, shortened and quoted for a message."""
    return f"`{readable(line[:200]).strip()}`".replace("\0", " ")


def _note_name(section: FileSection, mark: bytes, said: bytes, after_stars: bool) -> None:
    """Record in the section what a `---`, `+++`, `***` or `Index:` line says."""
    name, is_absent = _name(said), bool(_EPOCH.search(said))
    if name == b"/dev/null":
        name, is_absent = None, True
    if mark == b"Index:":
        section.index = name
    elif mark == b"+++ " or (mark == b"--- " and after_stars):
        section.new, section.deletes = name, section.deletes or is_absent
    else:
        section.old, section.creates = name, section.creates or is_absent


def _name(said: bytes) -> bytes | None:
    """Return the file's name in a header. It ends at a tab if there is one, or else at a space."""
    if quoted := re.match(_QUOTED, said):
        return unquoted(quoted[0])
    return next(iter(said.split(b"\t" if b"\t" in said else None)), b"").rstrip() or None
