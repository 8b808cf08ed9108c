"""A Java file's lines, comments and tokens."""

from codecs import BOM_UTF8
from collections.abc import Iterable

from agentdebt.code.analyzers.syntax.lines import (
    Coded,
    LexemeCodes,
    Lines,
    comment_codes,
    token_codes,
)
from agentdebt.code.languages.java.tokens import lexemes, tokens
from agentdebt.code.languages.outline import ClassPart, cut


class Codes(dict[tuple[bytes, int], tuple[Coded, bool]]):
    """The codes of each piece of source that has been read, and whether it ends with Javadoc.

    A file's versions share most pieces. Each comes with its number of package and import
    declarations, which are no part of a duplicate.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lexemes = LexemeCodes(_codes)

    def __missing__(self, key: tuple[bytes, int]) -> tuple[Coded, bool]:
        piece, preamble = key
        found = lexemes(piece)
        last = next(filter(b"\n".__ne__, reversed(found)), b"")
        codes = "".join(map(self._lexemes.__getitem__, found))
        self[key] = Coded.of(codes, preamble), last.startswith(b"/**")
        return self[key]


class JavaLines(Lines):
    """The lines of a Java file, and the offsets of the members that are `documented` by Javadoc."""

    def __init__(
        self, source: bytes, parts: Iterable[ClassPart], preamble: int, codes: Codes
    ) -> None:
        self.documented = set()
        pieces = []
        for end, piece in cut(source, parts, len(BOM_UTF8) * source.startswith(BOM_UTF8)):
            own, is_javadoc = codes[piece, preamble]
            preamble = 0  # All of it lies before the first class.
            pieces.append(own)
            if is_javadoc:
                self.documented.add(end)
        super().__init__(source, pieces)


def _codes(lexeme: bytes) -> str:
    if lexeme.startswith((b"//", b"/*")):
        return comment_codes(lexeme)
    later_lines = lexeme.count(b"\n")
    return token_codes(tokens(lexeme)[0] if later_lines else lexeme, later_lines)
