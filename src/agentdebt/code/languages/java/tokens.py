"""Java as tokens: what is left without comments and formatting. It works on broken source too."""

import re
import textwrap
from codecs import BOM_UTF8
from functools import lru_cache
from itertools import takewhile

from agentdebt.code.languages.lines import with_line_feeds
from agentdebt.core.git.command import readable

# A block comment is searched for slashes, since Javadoc has a star on every line.
_COMMENT = rb"//[^\r\n]*+|/\*.?+[^/]*+(?:(?<!\*)/[^/]*+)*+/?+"
QUOTED = rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\.)*+"|' + rb"'(?:[^'\\\n]|\\.)*+'"
_NUMBER = rb"0[xX](?:[pP][+-]|[\w.])*|\.?\d(?:[eE][+-]|[\w.])*"
# `>>` is two tokens, since it closes the same type arguments as `> >`.
_OPERATOR = rb"\+\+|--|&&|\|\||->|::|\.\.\.|<<=?|>{1,3}=|[-+*/%&|^!=<]=|\S"
CODE = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*|[(),;{}]|%s|%s" % (_NUMBER, _OPERATOR)

# White space is taken with what follows it, which is faster than failing to match at each space.
_TOKEN = re.compile(rb"\s*+(?:%s|(%s|%s)|\Z)" % (_COMMENT, QUOTED, CODE), re.DOTALL)
_COMMENT_OR_LITERAL = re.compile(rb"%s|(%s)" % (_COMMENT, QUOTED), re.DOTALL)
_LEXEME = re.compile(rb"[^\S\n]*+(\n|%s|%s|%s|\Z)" % (_COMMENT, QUOTED, CODE), re.DOTALL)

ORDINARY_NUMBER = re.compile(r"(0[xXbB])?0*[012]?(\.0*)?[lL]?|[012](\.0*)?[fFdD]")  # not magic

_END_MARK = re.compile(rb"%s|%s|(\x1a)" % (_COMMENT, QUOTED), re.DOTALL)
# A backslash that is itself escaped starts nothing; one that is written as an escape goes on.
_ESCAPE = re.compile(rb"\\(?:\\|(u+005[cC]\\)?u+([0-9a-fA-F]{4}))")
# All else is passed over in one match, since a call for each comment would cost more than parsing.
_ESCAPES_IN_CODE = re.compile(
    rb"""(?:[^/"'\\]++|%s|%s)++|((?:\\u+[0-9a-fA-F]{4})+)""" % (_COMMENT, QUOTED), re.DOTALL
)
# These end a comment or a literal, or start one. An escaped line feed starts no new line.
_DELIMITERS = {ord(own): own.encode() for own in "\"'\\*/\r"} | {ord("\n"): b"\r"}
_RECENT_MEMBERS = 512  # A file's new members are measured, and then their terms are counted.


@lru_cache(_RECENT_MEMBERS)
def tokens(source: bytes) -> tuple[bytes, ...]:
    """Return the tokens of some code, with text blocks as the compiler reads them."""
    found = filter(None, _TOKEN.findall(source.removeprefix(BOM_UTF8)))
    if b'"""' not in source:
        return tuple(found)
    return tuple(_text_block(token) if token.startswith(b'"""') else token for token in found)


def declared_package(source: bytes) -> str:
    """Return the package that a file declares, or an empty string if it declares none."""
    found = filter(None, (match[1] for match in _TOKEN.finditer(source.removeprefix(BOM_UTF8))))
    if b"package" not in found:  # reads up to the keyword, and no further
        return ""
    return readable(b"".join(takewhile(lambda token: token != b";", found)))


def without_comments(source: bytes) -> bytes:
    """Return the source without its comments, with every line at its old number."""
    return _COMMENT_OR_LITERAL.sub(
        lambda match: match[1] or b"\n" * match[0].count(b"\n"), source.removeprefix(BOM_UTF8)
    )


def without_end_mark(source: bytes) -> bytes:
    """Cut the source at a Ctrl-Z in code. DOS ended a text so, and javac reads no further."""
    if b"\x1a" not in source:
        return source
    marks = (match.start() for match in _END_MARK.finditer(source) if match[1])
    return source[: next(marks, None)]


@lru_cache(4)  # A changed file is parsed and then judged, each on both sides.
def normalized(source: bytes) -> bytes:
    """Return the file as a compiler first reads it, except for Unicode escapes that are mere text.

    A carriage return that is left on its own stands for an escaped end of a line.
    """
    source = without_end_mark(with_line_feeds(source))
    if b"\\u" not in source:
        return source
    return _ESCAPES_IN_CODE.sub(_unescaped, _ESCAPE.sub(_delimiter, source))


def has_escaped_line_end(source: bytes) -> bool:
    """Tell whether a `normalized` file ended a line with a Unicode escape."""
    return with_line_feeds(source) != source


def lexemes(source: bytes) -> list[bytes]:
    """Return the tokens, comments and line ends, as they are written."""
    return list(filter(None, _LEXEME.findall(source)))


def _delimiter(escape: re.Match[bytes]) -> bytes:
    code = int(escape[2] or b"0", 16)
    if escape[1] and code < 128:
        return b"\\" + _DELIMITERS.get(code, bytes([code]))
    return escape[0] if escape[1] else _DELIMITERS.get(code, escape[0])


def _unescaped(match: re.Match[bytes]) -> bytes:
    if not match[1]:
        return match[0]
    units = bytes.fromhex(match[1].replace(b"\\", b"").replace(b"u", b"").decode())
    return units.decode("utf-16-be", "replace").encode()


def _text_block(literal: bytes) -> bytes:
    """Strip a text block of the indentation and line ends that the compiler removes."""
    lines = b"\n".join(line.rstrip() for line in literal.splitlines()[1:])
    return b'"""' + textwrap.dedent(lines.decode("latin-1")).encode("latin-1")
