"""Python's text as it is written: its encoding, its lexemes and its logical lines.

This reads every version of Python, and also a part of a file or a broken one.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from agentdebt.code.languages.lines import with_line_feeds

OPENING, CLOSING = frozenset((b"(", b"[", b"{")), frozenset((b")", b"]", b"}"))

_QUOTES = b'"', b"'"
_QUOTED = b"|".join(
    rb"Q{3}(?:[^Q\\]++|\\.|Q(?!QQ))*+Q{3}|Q(?!QQ)(?:[^Q\\\n]++|\\.)*+Q".replace(b"Q", quote)
    for quote in _QUOTES
)
_FIELD_DEPTH = 4


def _formatted() -> tuple[bytes, bytes]:
    """Return the patterns of an f-string's field and of an f-string without its prefix.

    Since Python 3.12, a field may hold the string's own quotes, comments and line ends.
    """
    field = rb"(?!)"
    for _ in range(_FIELD_DEPTH):
        field = rb"""\{(?:[^{}'"#]++|(?<=\s)#[^\n]*+|#|%s|%s)*+\}""" % (_QUOTED, field)
    shapes = rb"Q{3}(?:[^Q\\{]++|M|Q(?!QQ))*+Q{3}", rb"Q(?!QQ)(?:[^Q\\{\n]++|M)*+Q"
    marked = rb"\\[^{]|\\|\{\{|" + field
    return field, b"|".join(
        shape.replace(b"Q", quote).replace(b"M", marked) for quote in _QUOTES for shape in shapes
    )


FIELD, _FORMATTED = _formatted()
_STRING = rb"(?i:[ft]r?|r[ft])(?:%s)|(?i:[bfrtu]{0,2})(?:%s)" % (_FORMATTED, _QUOTED)
_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_NUMBER = rb"0[xXoObB]\w*+|(?:\d[\d_]*+\.?|\.\d)[\d_]*+(?:[eE][+-]?\d[\d_]*+)?[jJlL]?"
_OPERATOR = rb"\.\.\.|->|<>|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=|\*\*|//|<<|>>|\S"
_COMMENT = rb"#[^\n]*+"
_CODE = rb"""%s(?!['"])|[(),]|%s|%s|%s|%s""" % (_NAME, _STRING, _NAME, _NUMBER, _OPERATOR)
LEXEME = re.compile(rb"%s|\\\n|(%s)" % (_COMMENT, _CODE), re.DOTALL)
# These take white space with what follows it, which is faster than failing to match at each space.
_SPACED = re.compile(rb"\s*+(?:%s|\Z)" % LEXEME.pattern, re.DOTALL)
_WRITTEN = re.compile(rb"[^\S\n]*+(\n|%s|\\\n|%s|\Z)" % (_COMMENT, _CODE), re.DOTALL)
# Where a string is met at its quote, its prefix lies behind.
_AT_QUOTE = rb"(?:(?<=\b[fFtT])|(?<=\b[fFtT][rR])|(?<=\b[rR][fFtT]))(?:%s)|%s" % (
    _FORMATTED,
    _QUOTED,
)
# A line, which goes on where a string or a backslash makes it.
_LINE = re.compile(rb"""(?:[^\n'"#\\]++|%s|%s|\\.|[^\n])*+\n?""" % (_AT_QUOTE, _COMMENT), re.DOTALL)
COMMENT_OR_STRING = re.compile(rb"%s|(%s)" % (_COMMENT, _AT_QUOTE), re.DOTALL)
_CODING = re.compile(rb"(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")
RECENT_LINES = 60_000  # Versions of a file share nearly all their lines.
RECENT_LEXEMES = 50_000


class Line(NamedTuple):
    """A logical line that is not blank."""

    text: bytes  # with its indentation, comments and line ends
    start: int  # byte offset
    indentation: int  # A tab goes to the next multiple of eight.
    lexemes: tuple[bytes, ...]


def normalized(source: bytes) -> bytes:
    """Return a file in UTF-8 with line feeds, and with every line at its old number."""
    source = source.removeprefix(BOM_UTF8)
    if b"\r" in source:
        source = re.sub(rb"\r+\n", b"\n", with_line_feeds(source))
    try:
        source.decode()
    except UnicodeDecodeError:
        declared = _CODING.match(source)
        try:
            return source.decode(declared[1].decode() if declared else "latin-1").encode()
        except (LookupError, ValueError):
            return source.decode("latin-1").encode()
    return source


def logical_lines(source: bytes) -> Iterator[Line]:
    """Yield the logical lines of a `normalized` text."""
    start = end = depth = first = 0
    held: list[bytes] = []
    for text in _LINE.findall(source):  # The last one is empty.
        indentation, found, opened = _lexed(text)
        end += len(text)
        depth += opened
        if not held and depth <= 0:
            if found:
                yield Line(text, start, indentation, found)
            start, depth = end, 0
            continue
        first = first if held else indentation
        held += found
        if depth <= 0 or not text:
            yield Line(source[start:end], start, first, tuple(held))
            start, depth, held = end, 0, []


def as_written(text: bytes) -> Iterator[bytes]:
    """Yield the lexemes of a text, with its comments and line ends."""
    return filter(None, _WRITTEN.findall(text))


@lru_cache(RECENT_LEXEMES)
def is_string(lexeme: bytes) -> bool:
    return lexeme.endswith(_QUOTES) and len(lexeme) > 1


def prefix_of(string: bytes) -> bytes:
    """Return the letters before a string's quotes, in lower case."""
    return string[: string.index(string[-1:])].lower()


def unquoted(string: bytes) -> bytes:
    """Return what stands between a string's quotes."""
    start = len(prefix_of(string))
    quotes = 3 if string.startswith(string[-1:] * 3, start) else 1
    return string[start + quotes : -quotes]


@lru_cache(RECENT_LINES)
def _lexed(line: bytes) -> tuple[int, tuple[bytes, ...], int]:
    """Return a line's indentation, its lexemes, and how many brackets it leaves open."""
    found = tuple(filter(None, _SPACED.findall(line)))
    margin = line[: len(line) - len(line.lstrip())].rpartition(b"\f")[2]
    opened = sum(map(OPENING.__contains__, found)) - sum(map(CLOSING.__contains__, found))
    return len(margin.expandtabs()), found, opened
