"""A file's lines, comments and tokens, from one stream of codes."""

import re
import struct
from collections.abc import Callable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

_CODE = np.dtype("<u4")
# A token's code is its checksum. These stand for a line's end, a comment's line, a comment that
# admits debt, code that is no token of a duplicate, and a semicolon, which is none either.
END, _COMMENT, _ADMISSION, UNCOMPARED, SEMICOLON = range(5)
_ADMITS_DEBT = re.compile(rb"\b(?:TODO|FIXME|XXX|HACK)\b")


class LexemeCodes(dict[bytes, bytes]):
    """The packed codes of each lexeme, worked out when it is first met."""

    def __init__(self, codes_of: Callable[[bytes], list[int]]) -> None:
        super().__init__({b"\n": packed([END]), b";": packed([SEMICOLON])})
        self._codes_of = codes_of

    def __missing__(self, lexeme: bytes) -> bytes:
        self[lexeme] = packed(self._codes_of(lexeme))
        return self[lexeme]


def packed(codes: list[int]) -> bytes:
    """Return codes as the bytes that `Lines` takes."""
    return struct.pack(f"<{len(codes)}I", *codes)


def comment_codes(comment: bytes) -> list[int]:
    """Return the codes of a comment of any number of lines."""
    admits = bool(_ADMITS_DEBT.search(comment))
    return [_ADMISSION] * admits + [_COMMENT] + [END, _COMMENT] * comment.count(b"\n")


def token_codes(token: bytes, later_lines: int) -> list[int]:
    """Return the codes of a token that goes on for so many lines after its first."""
    return [max(crc32(token), SEMICOLON + 1)] + [END, UNCOMPARED] * later_lines


class Lines:
    """Tells which lines of a file have code, and which have comments."""

    def __init__(self, source: bytes, codes: bytes) -> None:
        self._codes = np.frombuffer(codes, _CODE)
        ends = np.flatnonzero(self._codes == END)
        self._count = len(ends) + (source[-1:] not in (b"", b"\n"))
        starts = np.concatenate([[0], ends + 1])
        padded = np.append(self._codes, END)  # The last line may be empty.
        has_code = np.maximum.reduceat(padded, starts) >= UNCOMPARED
        self._comment_lines = np.count_nonzero(np.logical_or.reduceat(padded == _COMMENT, starts))
        self.code_lines_up_to: list[int] = [0, *np.cumsum(has_code).tolist()]

    def values(self) -> dict[str, int]:
        """Return the file's counts of lines, and of comments that admit debt."""
        return {
            "lines": self._count,
            "code_lines": self.code_lines_up_to[-1],
            "comment_lines": int(self._comment_lines),
            "admitted_debt": int(np.count_nonzero(self._codes == _ADMISSION)),
        }

    def of_code(self, lines: range) -> int:
        """Count those of the lines that have code."""
        return self.code_lines_up_to[lines.stop - 1] - self.code_lines_up_to[lines.start - 1]

    def packed_tokens(self, preamble: int = 0) -> str:
        """Return the codes of the tokens and line ends as text, for finding duplicates.

        Semicolons are left out, and so is all before the first `preamble` of them.
        """
        kept = self._codes > SEMICOLON
        if preamble:
            kept[: np.flatnonzero(self._codes == SEMICOLON)[preamble - 1]] = False
        return bytes(self._codes[kept | (self._codes == END)]).hex()


def unpack_tokens(packed: str) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """Return each token's code and its line, from what `Lines.packed_tokens` gave."""
    codes = np.frombuffer(bytes.fromhex(packed), _CODE)
    at = np.flatnonzero(codes != END)
    return codes[at], (at - np.arange(len(at)) + 1).astype(np.int32)
