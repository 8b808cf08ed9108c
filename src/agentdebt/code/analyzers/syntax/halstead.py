"""Halstead's measures of a piece of code, and the maintainability index."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from math import log, log2
from typing import NamedTuple

_is_name_or_literal = lru_cache(50_000)(re.compile(rb"""[\w$"'\x80-\xff]|\.\d""").match)
_CLOSING = (b")", b"]", b"}")  # A pair of brackets is one operator.


class Halstead(NamedTuple):
    length: int
    vocabulary: int
    volume: float
    difficulty: float


def halstead(tokens: Iterable[bytes], keywords: Collection[bytes]) -> Halstead:
    """Measure some tokens. Names and literals are operands; keywords and symbols are operators."""
    counts = Counter(tokens)
    for bracket in _CLOSING:
        counts.pop(bracket, 0)
    operands = [n for t, n in counts.items() if t not in keywords and _is_name_or_literal(t)]
    length, vocabulary = counts.total(), len(counts)
    difficulty = (vocabulary - len(operands)) / 2 * sum(operands) / max(len(operands), 1)
    return Halstead(length, vocabulary, length * log2(vocabulary), difficulty)


def maintainability_index(volume: float, cyclomatic: int, code_lines: int) -> float:
    """Return the three-metric maintainability index, whose scale ends at 171."""
    return 171 - 5.2 * log(volume) - 0.23 * cyclomatic - 16.2 * log(code_lines)
