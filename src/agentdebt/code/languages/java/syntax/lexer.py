"""A file's tokens, each with its kind. Unlike `java.tokens`, this detects malformed tokens."""

import re
import unicodedata
from codecs import BOM_UTF8
from math import inf
from typing import NamedTuple

from agentdebt.code.languages.java.tokens import CODE, QUOTED

NAME, LITERAL, ILLEGAL, END = "a name", "a literal", "no token", "the end"
NEGATIVE = "a number that fits only after a minus"

PRIMITIVES = frozenset(("boolean", "byte", "char", "short", "int", "long", "float", "double"))
KEYWORDS = PRIMITIVES | frozenset(
    "abstract assert break case catch class const continue default do else enum extends final "  # noqa: SIM905
    "finally for goto if implements import instanceof interface native new package private "
    "protected public return static strictfp super switch synchronized this throw throws "
    "transient try void volatile while _".split()
)

# What opens a comment or a literal and does not close it takes the rest of the file.
_GAP_AND_TOKEN = re.compile(
    r"((?:[ \t\f\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+)"
    rf"""({QUOTED.decode()}|(?:/\*|["']).*|{CODE.decode()}|.|\Z)""",
    re.DOTALL | re.ASCII,
)
_SYMBOL = re.compile(r"(?!/\*)[-+*/%&|^!=<>~?:;,.@(){}\[\]]+")
_ESCAPE = r"""\\(?:[btnfrs"'\\]|[0-3][0-7]{2}|[0-7]{1,2}|u+[0-9a-fA-F]{4})"""
_QUOTED = re.compile(
    rf'"(?:[^"\\\r\n]|{_ESCAPE})*+"'
    rf'|"""[ \t\f]*[\r\n](?:[^"\\]|"(?!"")|{_ESCAPE}|\\[\r\n])*+"""'
    # Bytes that are not UTF-8 are of an unknown encoding, in which a letter may take two.
    rf"|'(?:[^'\\\r\n\U00010000-\U0010ffff]|{_ESCAPE}|[\udc80-\udcff][^'])'"
)
_DIGITS, _HEX = r"[0-9](?:[0-9_]*[0-9])?", r"[0-9a-f](?:[0-9a-f_]*[0-9a-f])?"
_INTEGER = re.compile(
    rf"(?:(?P<b16>0x{_HEX})|(?P<b2>0b[01](?:[01_]*[01])?)|(?P<b8>0[0-7_]*[0-7])"
    r"|(?P<b10>0|[1-9](?:[0-9_]*[0-9])?))l?"
)
_REAL = re.compile(
    rf"(?P<hex>0x(?:{_HEX}\.?|(?:{_HEX})?\.{_HEX}))p[+-]?{_DIGITS}[fd]?"
    rf"|(?=.*[.efd])(?P<decimal>{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:e[+-]?{_DIGITS})?[fd]?"
)
_FLOAT_RANGE = 2.0**-150, 2.0**128 - 2.0**103  # what rounds to neither zero nor infinity
# Unicode's categories. Cs stands for a byte that is not UTF-8, Cn for a letter newer than Python.
_LETTERS = frozenset(("Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "Sc", "Pc", "Cs", "Cn"))
_IN_NAMES = _LETTERS | {"Nd", "Mn", "Mc", "Cf"}


class Tokens(NamedTuple):
    """A file's tokens, of which the last is `END`. Their text has one character for each byte."""

    gaps: tuple[str, ...]  # the white space and comments before each
    words: tuple[str, ...]
    kinds: list[str]  # a keyword or a symbol is its own

    def line(self, index: int) -> int:
        return 1 + "".join(self.gaps[: index + 1] + self.words[:index]).count("\n")


def scan(source: bytes) -> Tokens:
    """Split a `normalized` file into tokens. A malformed one has the kind `ILLEGAL`."""
    marked = len(BOM_UTF8) * source.startswith(BOM_UTF8)
    text = " " * marked + source[marked:].decode("latin-1")
    gaps, words = zip(*_GAP_AND_TOKEN.findall(text), strict=True)
    kinds = {word: _kind(word) for word in set(words)}
    return Tokens(gaps, words, [kinds[word] for word in words])


def _kind(word: str) -> str:
    if not word:
        return END
    if word in KEYWORDS or _SYMBOL.fullmatch(word):
        return word
    if word in ("true", "false", "null"):
        return LITERAL
    text = word.encode("latin-1").decode(errors="surrogateescape")
    if text[0] in "\"'":
        return LITERAL if _QUOTED.fullmatch(text) else ILLEGAL
    if text[0] in ".0123456789":
        return _number(text.lower())
    first, *others = map(unicodedata.category, text)
    return NAME if first in _LETTERS and _IN_NAMES.issuperset(others) else ILLEGAL


def _number(text: str) -> str:
    plain = text.replace("_", "")
    if (whole := _INTEGER.fullmatch(text)) and whole.lastgroup:
        base, bits = int(whole.lastgroup[1:]), 64 if text.endswith("l") else 32
        if base == 10 and len(plain) > 20:  # Python refuses to convert thousands of digits.
            return ILLEGAL
        value, limit = int(plain.removesuffix("l"), base), 1 << bits - (base == 10)
        return LITERAL if value < limit else NEGATIVE if (value, base) == (limit, 10) else ILLEGAL
    if not (real := _REAL.fullmatch(text)):
        return ILLEGAL
    if not (real["hex"] or real["decimal"]).strip("0x._"):
        return LITERAL
    least, most = _FLOAT_RANGE if text.endswith("f") else (0, inf)
    try:
        size = (float.fromhex if real["hex"] else float)(plain.rstrip("fd"))
    except OverflowError:
        return ILLEGAL
    return LITERAL if least < size < most else ILLEGAL
