"""The numbers and smells of one member of a Java class."""

from functools import lru_cache

from agentdebt.code.analyzers.syntax.scores import MethodScores, with_body
from agentdebt.code.analyzers.syntax.smells import Smell, member_smells
from agentdebt.code.languages.java.measuring.member import Member

_RECENT_MEMBERS = 4096
_TEST_ANNOTATIONS = {"@Test", "@ParameterizedTest", "@RepeatedTest", "@TestFactory"}


@lru_cache(_RECENT_MEMBERS)
def assess(
    member: Member,
    method: str | None,
    code_lines: int,
    in_interface: bool,
    documented: bool,
    recursive_calls: int,
    envy: tuple[int, int],
) -> tuple[MethodScores, list[Smell]]:
    """Return a member's scores and smells, given all that they depend on besides its own text.

    `method` is None for a field, an initializer or an enum constant.
    """
    decisions, cognitive, nesting, _ = member.complexity
    counts = member.counts
    if method:
        decisions, cognitive = decisions + 1, cognitive + recursive_calls
        counts = counts | _as_method(member, method, is_public(member, in_interface), documented)
    scores = MethodScores(decisions, cognitive, nesting, **counts)
    if member.halstead:
        scores = with_body(scores, member.halstead, code_lines)
    return scores, list(member_smells(member, scores, *envy))


def is_public(method: Member, in_interface: bool) -> bool:
    return "public" in method.modifiers or (in_interface and "private" not in method.modifiers)


def _as_method(member: Member, name: str, public: bool, documented: bool) -> dict[str, int]:
    is_test = not _TEST_ANNOTATIONS.isdisjoint(member.modifiers) or (
        public and name.startswith("test") and _takes_and_returns_nothing(member)
    )
    excused = documented or is_test or "@Override" in member.modifiers
    return {
        "methods": 1,
        "parameters": len(member.parameters),
        "public_methods": int(public),
        "static_methods": int("static" in member.modifiers),
        "test_methods": int(is_test),
        "undocumented_api": int(public and not excused),
        "method_hiding_sum": int("private" in member.modifiers),
        "method_hiding_count": 1,
    }


def _takes_and_returns_nothing(member: Member) -> bool:
    return not member.parameters and member.result == "void"
