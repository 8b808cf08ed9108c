"""Halstead's measures of a piece of code, and the maintainability index."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import compress
from math import log, log2
from typing import NamedTuple

_RECENT_TOKENS = 50_000
_NAME_OR_LITERAL = re.compile(rb"""[\w$"'\x80-\xff]|\.\d""")
_CLOSING = (b")", b"]", b"}")  # A pair of brackets is one operator.


class Halstead(NamedTuple):
    length: int
    vocabulary: int
    volume: float
    difficulty: float


def halstead(tokens: Iterable[bytes], keywords: frozenset[bytes]) -> Halstead:
    """Measure some tokens. Names and literals are operands; keywords and symbols are operators."""
    counts = Counter(tokens)
    for bracket in _CLOSING:
        counts.pop(bracket, 0)
    operands = list(compress(counts.values(), map(_operand_test(keywords), counts)))
    length, vocabulary = counts.total(), len(counts)
    difficulty = (vocabulary - len(operands)) / 2 * sum(operands) / max(len(operands), 1)
    return Halstead(length, vocabulary, length * log2(vocabulary), difficulty)


@cache
def _operand_test(keywords: frozenset[bytes]) -> Callable[[bytes], bool]:
    @lru_cache(_RECENT_TOKENS)
    def is_operand(token: bytes) -> bool:
        return token not in keywords and bool(_NAME_OR_LITERAL.match(token))

    return is_operand


def maintainability_index(volume: float, cyclomatic: int, code_lines: int) -> float:
    """Return the three-metric maintainability index, whose scale ends at 171."""
    return 171 - 5.2 * log(volume) - 0.23 * cyclomatic - 16.2 * log(code_lines)
