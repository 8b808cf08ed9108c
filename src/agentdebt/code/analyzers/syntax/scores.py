"""The numbers of one member, and how those of many add up."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from agentdebt.code.languages.java.halstead import maintainability_index
from agentdebt.code.languages.java.member import Member

_DIGITS = 6
_RECENT_MEMBERS = 4096
_TEST_ANNOTATIONS = {"@Test", "@ParameterizedTest", "@RepeatedTest", "@TestFactory"}
_MAXIMA = {
    "max_cyclomatic": "cyclomatic",
    "max_cognitive": "cognitive",
    "max_nesting": "nesting",
    "max_method_lines": "method_lines_sum",
}


class MethodScores(NamedTuple):
    """The metrics of one member, named as in the catalogue.

    A file's facts have one for each method, so they are stored as a plain row.
    """

    cyclomatic: int
    cognitive: int
    nesting: int
    statements: int
    loops: int
    returns: int
    casts: int
    local_variables: int
    magic_numbers: int
    assertions: int
    methods: int = 0
    parameters: int = 0
    public_methods: int = 0
    static_methods: int = 0
    test_methods: int = 0
    undocumented_api: int = 0
    method_hiding_sum: int = 0
    method_hiding_count: int = 0
    method_lines_sum: int = 0
    method_lines_count: int = 0
    halstead_length: int = 0
    halstead_vocabulary: int = 0
    halstead_volume: float = 0
    halstead_effort: float = 0
    halstead_difficulty_sum: float = 0
    halstead_difficulty_count: int = 0
    maintainability_index_sum: float = 0
    maintainability_index_count: int = 0


class MethodContext(NamedTuple):
    """What a method's scores depend on, besides its own text."""

    name: str
    public: bool
    documented: bool
    recursive_calls: int


@lru_cache(_RECENT_MEMBERS)
def score(member: Member, code_lines: int, method: MethodContext | None) -> MethodScores:
    """Score a member. `method` is None for a field, an initializer or an enum constant."""
    decisions, cognitive, nesting, _ = member.complexity
    scores = MethodScores(decisions, cognitive, nesting, **member.counts)
    if method:
        scores = _as_method(scores, member, method)
    if not member.halstead:
        return scores
    length, vocabulary, volume, difficulty = member.halstead
    index = maintainability_index(volume, scores.cyclomatic, code_lines)
    return scores._replace(
        method_lines_sum=code_lines,
        method_lines_count=1,
        halstead_length=length,
        halstead_vocabulary=vocabulary,
        halstead_volume=round(volume, _DIGITS),
        halstead_effort=round(volume * difficulty, _DIGITS),
        halstead_difficulty_sum=round(difficulty, _DIGITS),
        halstead_difficulty_count=1,
        maintainability_index_sum=round(index, _DIGITS),
        maintainability_index_count=1,
    )


def added_up(rows: Sequence[Sequence[float]]) -> dict[str, float]:
    """Return the sums and the maxima of several members' scores."""
    if not rows:
        return dict.fromkeys((*MethodScores._fields, *_MAXIMA), 0)
    if len(rows) == 1:  # Most methods, and worth the shortcut.
        only = dict(zip(MethodScores._fields, rows[0], strict=True))
        return only | {name: only[source] for name, source in _MAXIMA.items()}
    columns = dict(zip(MethodScores._fields, zip(*rows, strict=True), strict=True))
    sums = {name: round(sum(column), _DIGITS) for name, column in columns.items()}
    return sums | {name: max(columns[source]) for name, source in _MAXIMA.items()}


def _as_method(scores: MethodScores, member: Member, method: MethodContext) -> MethodScores:
    is_test = not _TEST_ANNOTATIONS.isdisjoint(member.modifiers) or (
        method.public and method.name.startswith("test") and _takes_and_returns_nothing(member)
    )
    excused = method.documented or is_test or "@Override" in member.modifiers
    return scores._replace(
        cyclomatic=scores.cyclomatic + 1,
        cognitive=scores.cognitive + method.recursive_calls,
        methods=1,
        parameters=len(member.parameters),
        public_methods=int(method.public),
        static_methods=int("static" in member.modifiers),
        test_methods=int(is_test),
        undocumented_api=int(method.public and not excused),
        method_hiding_sum=int("private" in member.modifiers),
        method_hiding_count=1,
    )


def _takes_and_returns_nothing(member: Member) -> bool:
    return not member.parameters and member.result == "void"
