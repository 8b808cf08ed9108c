"""The lines, comments, tokens and imports of the pieces of a Python file."""

from itertools import chain
from typing import NamedTuple

from agentdebt.code.analyzers.syntax.lines import (
    END,
    UNCOMPARED,
    Coded,
    LexemeCodes,
    comment_codes,
    token_codes,
)
from agentdebt.code.languages.python.lexer import as_written, is_string, logical_lines
from agentdebt.code.languages.python.measuring.imports import Import, imports_in
from agentdebt.code.languages.python.tokens import is_docstring


class Piece(NamedTuple):
    """What some statements hold, or what lies between them."""

    codes: Coded
    lexemes: tuple[bytes, ...]  # without comments and docstrings
    imports: tuple[Import, ...]


_Line = tuple[str, tuple[bytes, ...], tuple[Import, ...]]  # as a piece, with plain codes


class Pieces(dict[bytes, Piece]):
    """The pieces of source that have been read, by their text. A file's versions share most."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: dict[bytes, _Line] = {}
        self._in_code = LexemeCodes(_codes)
        self._in_import = LexemeCodes(_codes_in_import)
        self._in_docstring = LexemeCodes(_codes_in_docstring)

    def __missing__(self, text: bytes) -> Piece:
        lines, end = [], 0
        for line in logical_lines(text):
            start, end = end, line.start + len(line.text)
            lines.append(self._line(text[start:end], line.lexemes))
        codes, lexemes, imports = zip(*lines, self._line(text[end:], ()), strict=True)
        self[text] = Piece(Coded.of("".join(codes)), (*chain(*lexemes),), (*chain(*imports),))
        return self[text]

    def _line(self, text: bytes, lexemes: tuple[bytes, ...]) -> _Line:
        """Read a logical line, with the blank lines and comments before it."""
        if text not in self._lines:
            codes = self._in_code
            imports = tuple(imports_in(lexemes)) if b"import" in lexemes else ()
            if imports and {b";", b":"}.isdisjoint(lexemes[:-1]):
                codes = self._in_import
            elif lexemes and is_docstring(lexemes):
                codes, lexemes = self._in_docstring, ()
            written = "".join(map(codes.__getitem__, as_written(text)))
            self._lines[text] = written, lexemes, imports
        return self._lines[text]


def _codes(lexeme: bytes) -> str:
    if lexeme.startswith(b"#"):
        return comment_codes(lexeme)
    return END if lexeme == b"\\\n" else token_codes(lexeme, lexeme.count(b"\n"))


def _codes_in_import(lexeme: bytes) -> str:
    return _codes(lexeme) if lexeme.startswith((b"#", b"\\")) else UNCOMPARED


def _codes_in_docstring(lexeme: bytes) -> str:
    if lexeme.startswith(b"#") or is_string(lexeme):
        return comment_codes(lexeme)
    return END * lexeme.count(b"\n")
