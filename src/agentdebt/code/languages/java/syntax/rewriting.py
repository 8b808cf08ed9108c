"""A file rewritten for the grammar, with the same lines, declarations, names and decisions."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from agentdebt.code.languages.java.syntax.lexer import Tokens
from agentdebt.code.languages.java.tokens import ORDINARY_NUMBER

# A name that no file can declare, for a class whose members count as those of its outer class.
WRAPPER = "(wrapper)"

_MARK = "ǂǂ".encode()  # Letters, to the grammar.
_DISGUISED = re.compile(_MARK + rb"([0-9a-f]+)")
_NUMBER = re.compile(r"\.?[0-9]")


class TokenEdit(NamedTuple):
    token: int
    text: str  # in which `{}` is the token's text so far
    moved_to: int | None = None  # the token before which that text goes instead


class Rewritten:
    """The rewritten text of a file, with a map from its offsets back to the file's."""

    def __init__(self, tokens: Tokens, edits: Iterable[TokenEdit]) -> None:
        gaps = ["\n" * gap.count("\n") or " " * bool(gap) for gap in tokens.gaps]
        words, moved = list(map(_plain, tokens.words)), defaultdict[int, str](str)
        for token, text, moved_to in edits:
            if moved_to is not None:
                moved[moved_to] += (gaps[token] + words[token]).replace("\n", " ")
            words[token] = text.replace("{}", words[token]) or " " + "\n" * words[token].count("\n")
        for token, text in moved.items():
            words[token] = f"{text} {words[token]}"
        pieces = [piece for pair in zip(gaps, words, strict=True) for piece in pair]
        written = (piece for pair in zip(tokens.gaps, tokens.words, strict=True) for piece in pair)
        self.text = "".join(pieces).encode("latin-1")
        new, old = (list(accumulate(map(len, own))) for own in (pieces, written))
        self._starts, self._ends = (new[::2], old[::2]), (new[1::2], old[1::2])

    def start(self, offset: int) -> int:
        """Return the offset in the file at which the token with this byte of `text` starts."""
        new, old = self._starts
        return old[bisect_right(new, offset) - 1]

    def end(self, offset: int) -> int:
        """Return the offset in the file at which the token before this offset of `text` ends."""
        new, old = self._ends
        return old[bisect_left(new, offset)]


def disguised(name: str) -> str:
    """Encode a name so that the grammar cannot take it for a keyword. `revealed` decodes it."""
    return _MARK.decode("latin-1") + name.encode("latin-1").hex()


def revealed(text: bytes) -> bytes:
    if text.isascii():
        return text
    return _DISGUISED.sub(lambda match: bytes.fromhex(match[1].decode()), text)


def _plain(word: str) -> str:
    """Replace a literal by the simplest that is measured alike. Only a few numbers matter."""
    if word.startswith(('"', "'")):
        return '"""' + "\n" * word.count("\n") + '"""' if "\n" in word else '""'
    return "9" if _NUMBER.match(word) and not ORDINARY_NUMBER.fullmatch(word) else word
