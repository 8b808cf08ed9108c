"""Python as tokens: what is left without comments, docstrings, imports and formatting."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from agentdebt.code.languages.python.brackets import without_needless
from agentdebt.code.languages.python.lexer import (
    CLOSING,
    COMMENT_OR_STRING,
    FIELD,
    OPENING,
    RECENT_LEXEMES,
    RECENT_LINES,
    is_string,
    logical_lines,
    normalized,
    prefix_of,
    unquoted,
)

END_OF_STATEMENT, END_OF_BLOCK = b";", b";;"  # A block starts with its colon.

_COMPOUND = frozenset(b"async class def elif else except finally for if try while with".split())
_IMPORTS = b"import", b"from"
_NUMBER = re.compile(rb"\.?\d")
_ESCAPE = re.compile(rb"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", re.DOTALL)
_ESCAPED = dict(zip(b"\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v", strict=True)) | {ord("\n"): ""}
_FIELD = re.compile(rb"\{\{|(%s)" % FIELD, re.DOTALL)


def tokens(source: bytes) -> tuple[bytes, ...]:
    """Return the tokens of some code, with marks for the ends of statements and blocks.

    Strings stand for their values, and needless parentheses and commas are left out.
    """
    found: list[bytes] = []
    blocks: list[int] = []  # the indentation of each open block
    opens = False
    for _, _, indentation, lexemes in logical_lines(normalized(source)):
        if opens:
            blocks.append(indentation)
        while blocks and indentation < blocks[-1]:
            blocks.pop()
            found.append(END_OF_BLOCK)
        found += _of_line(lexemes)
        opens = lexemes[-1] == b":"
    return (*found, *[END_OF_BLOCK] * len(blocks))


def without_comments(source: bytes) -> bytes:
    """Return the source without its comments and docstrings, with every line at its old number."""
    source = normalized(source)
    kept: list[bytes] = []
    end = 0
    for text, start, _, lexemes in logical_lines(source):
        if is_docstring(lexemes):
            kept += source[end:start], b"\n" * text.count(b"\n")
            end = start + len(text)
    return COMMENT_OR_STRING.sub(lambda match: match[1] or b"", b"".join([*kept, source[end:]]))


def code_lines(source: bytes) -> Iterator[bytes]:
    """Yield the lines of a file without its comments, docstrings and imports."""
    for text, _, _, lexemes in logical_lines(without_comments(source)):
        if lexemes[0] not in _IMPORTS:
            yield from text.split(b"\n")


def is_docstring(statement: Sequence[bytes]) -> bool:
    """Tell whether a statement is nothing but text, which does nothing wherever it stands."""
    if statement[0] == b"(" and statement[-1] == b")" and statement[2:]:
        statement = statement[1:-1]
    return all(is_string(own) and not prefix_of(own).strip(b"bru") for own in statement)


@lru_cache(RECENT_LINES)
def _of_line(lexemes: tuple[bytes, ...]) -> tuple[bytes, ...]:
    """Return the tokens of a logical line, as if each of its statements had a line of its own."""
    opens = lexemes[-1] == b":"
    body = len(lexemes) if opens else _start_of_body(lexemes)
    found = _plain(lexemes[:body]) if body else []
    for is_end, group in groupby(lexemes[body:], END_OF_STATEMENT.__eq__):
        statement = tuple(group)
        if not (is_end or statement[0] in _IMPORTS or is_docstring(statement)):
            found += *_plain(statement), END_OF_STATEMENT
    return (*found, END_OF_BLOCK) if body and not opens else tuple(found)


def _start_of_body(lexemes: Sequence[bytes]) -> int:
    """Return where a block starts that shares its header's line, or zero if there is none."""
    is_case = lexemes[0] == b"case" and lexemes[1:2] not in ((b":",), (b"=",), (b".",))
    if lexemes[0] not in _COMPOUND and not is_case:
        return 0
    depth = lambdas = 0
    for at, lexeme in enumerate(lexemes, 1):
        depth += (lexeme in OPENING) - (lexeme in CLOSING)
        if not depth:
            lambdas += (lexeme == b"lambda") - (lexeme == b":")
            if lambdas < 0:
                return at
    return 0


def _plain(statement: Sequence[bytes]) -> list[bytes]:
    """Return a statement's tokens, with one spelling for a number and for a run of strings."""
    values: list[bytes] = []
    for are_strings, group in groupby(statement, is_string):
        if are_strings:
            values.append(_joined(*group))
        else:
            values += map(_spelled, group)
    return without_needless(values)


@lru_cache(RECENT_LEXEMES)
def _spelled(lexeme: bytes) -> bytes:
    if not _NUMBER.match(lexeme):
        return lexeme
    try:
        is_whole = lexeme[1:2] in b"xXoObB" or lexeme.replace(b"_", b"").isdigit()
        return repr(int(lexeme, 0) if is_whole else float(lexeme)).encode()
    except ValueError:  # an imaginary number or one of Python 2
        return lexeme.lower()


@lru_cache(RECENT_LEXEMES)
def _joined(*strings: bytes) -> bytes:
    kinds = [prefix_of(string).replace(b"r", b"") for string in strings]
    kind = next((own for own in kinds if own in (b"f", b"t")), max(kinds))
    values = []
    for string, own in zip(strings, kinds, strict=True):
        value = _value(string)
        if kind in (b"f", b"t"):
            value = (
                _with_plain_fields(value) if own == kind else re.sub(rb"[{}]", rb"\g<0>" * 2, value)
            )
        values.append(value)
    return b'%s"%s"' % (kind, b"".join(values))


def _value(string: bytes) -> bytes:
    prefix, text = prefix_of(string), unquoted(string)

    def unescaped(escape: re.Match[bytes]) -> bytes:
        own = escape[1]
        if own[:1] in b"01234567":
            return chr(int(own, 8)).encode()
        if len(own) > 1 and not (own[:1] == b"u" and b"b" in prefix):
            return chr(int(own[1:], 16)).encode(errors="surrogatepass")
        return _ESCAPED[own[0]].encode() if own[0] in _ESCAPED else escape[0]

    return text if b"r" in prefix else _ESCAPE.sub(unescaped, text)


def _with_plain_fields(value: bytes) -> bytes:
    """Give the fields of an f-string one kind of quotes, since they follow the string's own."""

    def plain(match: re.Match[bytes]) -> bytes:
        return COMMENT_OR_STRING.sub(
            lambda own: b"'%s'" % _value(own[1]) if own[1] else own[0], match[0]
        )

    return _FIELD.sub(plain, value)
