"""Java as tokens: what is left without comments and formatting. Works on broken source too."""

import re
import textwrap
from codecs import BOM_UTF8
from itertools import takewhile

from agentdebt.git.command import readable

_COMMENT = rb"//[^\r\n]*|/\*.*?(?:\*/|\Z)"
_LITERAL = rb'"""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"|' + rb"'(?:[^'\\\n]|\\.)*+'"
_NUMBER = rb"0[xX](?:[pP][+-]|[\w.])*|\.?\d(?:[eE][+-]|[\w.])*"
# `>>` is two tokens, since it closes the same type arguments as `> >`.
_OPERATOR = rb"\+\+|--|&&|\|\||->|::|\.\.\.|<<=?|>{1,3}=|[-+*/%&|^!=<]=|\S"
_WORD_OR_OPERATOR = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*|[(),;{}]|%s|%s" % (_NUMBER, _OPERATOR)

_TOKEN = re.compile(rb"%s|(%s|%s)" % (_COMMENT, _LITERAL, _WORD_OR_OPERATOR), re.DOTALL)
_COMMENT_OR_LITERAL = re.compile(rb"%s|(%s)" % (_COMMENT, _LITERAL), re.DOTALL)
_LEXEME = re.compile(rb"\n|%s|%s|%s" % (_COMMENT, _LITERAL, _WORD_OR_OPERATOR), re.DOTALL)


def tokens(source: bytes) -> tuple[bytes, ...]:
    found = filter(None, _TOKEN.findall(source.removeprefix(BOM_UTF8)))
    if b'"""' not in source:
        return tuple(found)
    return tuple(_text_block(token) if token.startswith(b'"""') else token for token in found)


def declared_package(source: bytes) -> str:
    """Empty for the unnamed package."""
    found = filter(None, (match[1] for match in _TOKEN.finditer(source.removeprefix(BOM_UTF8))))
    if b"package" not in found:  # reads up to the keyword, and no further
        return ""
    return readable(b"".join(takewhile(lambda token: token != b";", found)))


def without_comments(source: bytes) -> bytes:
    """Every line keeps its number."""
    return _COMMENT_OR_LITERAL.sub(
        lambda match: match[1] or b"\n" * match[0].count(b"\n"), source.removeprefix(BOM_UTF8)
    )


def code_lines(source: bytes) -> set[int]:
    """The numbers, from 1, of the lines that hold a token."""
    lines = without_comments(source).split(b"\n")
    return {number for number, line in enumerate(lines, 1) if line.strip()}


def with_line_feeds(source: bytes) -> bytes:
    """The grammar ends a comment only at a line feed, and an old Mac's files have none."""
    return source if b"\n" in source else source.replace(b"\r", b"\n")


def lexemes(source: bytes) -> list[bytes]:
    """Tokens, comments and line ends, as they are written."""
    return _LEXEME.findall(source)


def _text_block(literal: bytes) -> bytes:
    """Without the indentation and line ends that the compiler removes as well."""
    lines = b"\n".join(line.rstrip() for line in literal.splitlines()[1:])
    return b'"""' + textwrap.dedent(lines.decode("latin-1")).encode("latin-1")
