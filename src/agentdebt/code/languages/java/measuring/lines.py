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


class Codes(dict[bytes, tuple[Coded, bool]]):
    """The codes of each piece of source that has been read, and whether it ends with Javadoc.

    A file's versions share most pieces.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lexemes = LexemeCodes(_codes)

    def __missing__(self, piece: bytes) -> tuple[Coded, bool]:
        found = lexemes(piece)
        last = next(filter(b"\n".__ne__, reversed(found)), b"")
        codes = "".join(map(self._lexemes.__getitem__, found))
        self[piece] = Coded.of(codes), last.startswith(b"/**")
        return self[piece]


class JavaLines(Lines):
    """The lines of a Java file, and the offsets of the members that are `documented` by Javadoc."""

    def __init__(self, source: bytes, parts: Iterable[ClassPart], codes: Codes) -> None:
        self.documented = set()
        pieces = []
        for end, piece in cut(source, parts, len(BOM_UTF8) * source.startswith(BOM_UTF8)):
            own, is_javadoc = codes[piece]
            pieces.append(own)
            if is_javadoc:
                self.documented.add(end)
        super().__init__(source, pieces)


def _codes(lexeme: bytes) -> str:
    if lexeme.startswith((b"//", b"/*")):
        return comment_codes(lexeme)
    later_lines = lexeme.count(b"\n")
    return token_codes(tokens(lexeme)[0] if later_lines else lexeme, later_lines)
