"""A file's lines, comments and tokens, from one stream of codes."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from agentdebt.code.languages.java.tokens import lexemes, tokens
from agentdebt.code.languages.outline import ClassPart

_CODE = np.dtype("<u4")
# A token's code is its checksum. These stand for a line's end, a comment's line, a comment that
# admits debt, a later line of a text block, and a semicolon.
_END, _COMMENT, _ADMISSION, _TEXT, _SEMICOLON = range(5)
_MARKS = {b"\n": [_END], b";": [_SEMICOLON]}
_ADMITS_DEBT = re.compile(rb"\b(?:TODO|FIXME|XXX|HACK)\b")


class Codes:
    """Turns pieces of source into codes, and caches them: a file's versions share most pieces."""

    def __init__(self) -> None:
        self._lexemes = _Lexemes()
        self._pieces: dict[bytes, tuple[bytes, bool]] = {}

    def of(self, piece: bytes) -> tuple[bytes, bool]:
        """Return the piece's codes, and whether it ends with Javadoc."""
        if piece not in self._pieces:
            found = lexemes(piece)
            last = next((lexeme for lexeme in reversed(found) if lexeme != b"\n"), b"")
            codes = b"".join(map(self._lexemes.__getitem__, found))
            self._pieces[piece] = codes, last.startswith(b"/**")
        return self._pieces[piece]


class Lines:
    """Tells which lines of a file have code, and which have comments."""

    def __init__(self, source: bytes, parts: Iterable[ClassPart], codes: Codes) -> None:
        cuts = {at for part in parts for at in (part.start, part.start + len(part.text))}
        cuts |= {len(BOM_UTF8) * source.startswith(BOM_UTF8), len(source)}
        pieces = {end: codes.of(source[start:end]) for start, end in pairwise(sorted(cuts))}
        self._documented = {end for end, (_, javadoc) in pieces.items() if javadoc}
        self._codes = np.frombuffer(b"".join(piece for piece, _ in pieces.values()), _CODE)
        ends = np.flatnonzero(self._codes == _END)
        self._count = len(ends) + (source[-1:] not in (b"", b"\n"))
        starts = np.concatenate([[0], ends + 1])
        padded = np.append(self._codes, _END)  # The last line may be empty.
        has_code = np.maximum.reduceat(padded, starts) >= _TEXT
        self._comment_lines = np.count_nonzero(np.logical_or.reduceat(padded == _COMMENT, starts))
        self._code_lines_up_to: list[int] = [0, *np.cumsum(has_code).tolist()]

    def values(self) -> dict[str, int]:
        """Return the file's counts of lines, and of comments that admit debt."""
        return {
            "lines": self._count,
            "code_lines": self._code_lines_up_to[-1],
            "comment_lines": int(self._comment_lines),
            "admitted_debt": int(np.count_nonzero(self._codes == _ADMISSION)),
        }

    def of_code(self, lines: range) -> int:
        """Count those of the lines that have code."""
        return self._code_lines_up_to[lines.stop - 1] - self._code_lines_up_to[lines.start - 1]

    def follows_javadoc(self, offset: int) -> bool:
        """Return whether Javadoc comes directly before the member at this byte offset."""
        return offset in self._documented

    def packed_tokens(self, preamble: int) -> str:
        """Return the codes of the tokens and line ends as text, for finding duplicates.

        Semicolons are left out, and so are the first `preamble` statements.
        """
        kept = self._codes > _SEMICOLON
        if preamble:
            kept[: np.flatnonzero(self._codes == _SEMICOLON)[preamble - 1]] = False
        return bytes(self._codes[kept | (self._codes == _END)]).hex()


def unpack_tokens(packed: str) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Return each token's code and its line, from what `Lines.packed_tokens` gave."""
    codes = np.frombuffer(bytes.fromhex(packed), _CODE)
    at = np.flatnonzero(codes != _END)
    return codes[at], (at - np.arange(len(at)) + 1).astype(np.int32)


class _Lexemes(dict[bytes, bytes]):
    def __missing__(self, lexeme: bytes) -> bytes:
        self[lexeme] = np.array(_MARKS.get(lexeme) or _codes(lexeme), _CODE).tobytes()
        return self[lexeme]


def _codes(lexeme: bytes) -> list[int]:
    later_lines = lexeme.count(b"\n")
    if lexeme.startswith((b"//", b"/*")):
        admits = bool(_ADMITS_DEBT.search(lexeme))
        return [_ADMISSION] * admits + [_COMMENT] + [_END, _COMMENT] * later_lines
    token = tokens(lexeme)[0] if later_lines else lexeme
    return [max(crc32(token), _SEMICOLON + 1)] + [_END, _TEXT] * later_lines
