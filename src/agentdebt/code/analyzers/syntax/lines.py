"""A file's lines, comments and tokens, from one text of codes.

A token's code is its checksum, in eight hexadecimal digits. The other codes are single characters.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# These stand for a line's end, a comment's line, a comment that admits debt, code that is no token
# of a duplicate, and a semicolon, which is none either.
END, _COMMENT, _ADMISSION, UNCOMPARED, _SEMICOLON = "\n", "#", "!", "_", ";"
_ADMITS_DEBT = re.compile(rb"\b(?:TODO|FIXME|XXX|HACK)\b")
_CODE = re.compile(rf"[0-9a-f{UNCOMPARED}{_SEMICOLON}]+")
_NO_TOKENS = str.maketrans("", "", _COMMENT + _ADMISSION + UNCOMPARED + _SEMICOLON)
_CHECKSUM = np.dtype("<u4")
_PACKED_END, _LEAST_CHECKSUM = "00000000", 5


class LexemeCodes(dict[bytes, str]):
    """The codes of each lexeme, worked out when it is first met."""

    def __init__(self, codes_of: Callable[[bytes], str]) -> None:
        super().__init__({b"\n": END, b";": _SEMICOLON})
        self._codes_of = codes_of

    def __missing__(self, lexeme: bytes) -> str:
        self[lexeme] = self._codes_of(lexeme)
        return self[lexeme]


def comment_codes(comment: bytes) -> str:
    """Return the codes of a comment of any number of lines."""
    admits = bool(_ADMITS_DEBT.search(comment))
    return _ADMISSION * admits + _COMMENT + (END + _COMMENT) * comment.count(b"\n")


def token_codes(token: bytes, later_lines: int) -> str:
    """Return the codes of a token that goes on for so many lines after its first."""
    checksum = max(crc32(token), _LEAST_CHECKSUM).to_bytes(_CHECKSUM.itemsize, "little")
    return checksum.hex() + (END + UNCOMPARED) * later_lines


class Coded(NamedTuple):
    """The codes of a piece of source, in two forms that are quick to put together into a file."""

    marks: str  # with one `UNCOMPARED` for each stretch of code
    tokens: bytes  # their checksums, with 0 for a line's end

    @classmethod
    def of(cls, codes: str, preamble: int = 0) -> "Coded":
        """Put codes into both forms. The first `preamble` statements give no tokens."""
        *before, rest = codes.split(_SEMICOLON, preamble)
        kept = (END * "".join(before).count(END) + rest).translate(_NO_TOKENS)
        return cls(_CODE.sub(UNCOMPARED, codes), bytes.fromhex(kept.replace(END, _PACKED_END)))


class Lines:
    """Tells which lines of a file have code, and which have comments."""

    def __init__(self, source: bytes, pieces: Sequence[Coded]) -> None:
        self._marks = "".join([piece.marks for piece in pieces])
        self.tokens = b"".join([piece.tokens for piece in pieces])  # for finding duplicates
        self._count = self._marks.count(END) + (source[-1:] not in (b"", b"\n"))
        code = _only(UNCOMPARED, self._marks) + END
        while UNCOMPARED * 2 in code:
            code = code.replace(UNCOMPARED * 2, UNCOMPARED)
        self._has_code = code.replace(UNCOMPARED + END, UNCOMPARED)  # one character for each line

    def values(self) -> dict[str, int]:
        """Return the file's counts of lines, and of comments that admit debt."""
        return {
            "lines": self._count,
            "code_lines": self._has_code.count(UNCOMPARED),
            "comment_lines": (_only(_COMMENT, self._marks) + END).count(_COMMENT + END),
            "admitted_debt": self._marks.count(_ADMISSION),
        }

    def of_code(self, lines: range) -> int:
        """Count those of the lines that have code."""
        return self._has_code.count(UNCOMPARED, lines.start - 1, lines.stop - 1)


def unpack_tokens(packed: bytes) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Return each token's code and its line, from `Lines.tokens`."""
    codes = np.frombuffer(packed, _CHECKSUM)
    at = np.flatnonzero(codes != 0)  # which is several times faster than on the numbers
    return codes[at], (at - np.arange(len(at)) + 1).astype(np.int32)


def _only(mark: str, marks: str) -> str:
    """Return the line ends, and the marks of one kind."""
    others = {_COMMENT, _ADMISSION, UNCOMPARED} - {mark}
    return marks.translate(dict.fromkeys(map(ord, others)))
