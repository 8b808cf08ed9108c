"""All that a function, a statement or a class's header says by itself, so that it is read once."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from agentdebt.code.analyzers.syntax.complexity import Complexity
from agentdebt.code.analyzers.syntax.halstead import Halstead, halstead
from agentdebt.code.analyzers.syntax.scores import MethodScores, with_body
from agentdebt.code.analyzers.syntax.smells import Signs, Smell, member_smells
from agentdebt.code.languages.python.measuring.complexity import complexity, has_default
from agentdebt.code.languages.python.measuring.imports import STAR
from agentdebt.code.languages.python.measuring.lines import Piece
from agentdebt.code.languages.python.measuring.nodes import Found, fields, find, items, text
from agentdebt.code.languages.python.measuring.usage import (
    SELF,
    Usage,
    is_getter,
    parameters,
    usage,
)

_KEYWORDS = frozenset(
    b"and as assert async await break class continue def del elif else except finally for from "
    b"global if import in is lambda nonlocal not or pass raise return try while with yield".split()
)
_ORDINARY_NUMBER = re.compile(r"(0[xob])?0*[012]?(\.0*)?l?", re.IGNORECASE)
_ASSERTION = re.compile(r"assert.*|fail|raises")
_COMPOUND = ("if", "loop", "try", "match")
_IDLE = ("string", "concatenated_string", "ellipsis")
_STATIC, _DECLARING = {"staticmethod", "classmethod"}, {"abstractmethod", "overload"}
_PROPERTIES = {"property", "cached_property", "setter"}
_RECENT_MEMBERS = 4096


@dataclass(frozen=True, eq=False)
class Member(Signs):
    """The facts of a function, or of a statement or class's header outside any function."""

    method: str | None  # a function's name
    decorators: frozenset[str]  # each by its last name
    is_accessor: bool
    usage: Usage
    halstead: Halstead | None  # if it has a body
    scores: MethodScores  # without those that depend on its lines


class Header(NamedTuple):
    """What a class declares before its body."""

    member: Member
    bases: list[str]  # as references
    markers: frozenset[str]  # the last names of its bases, its metaclass and its decorators


def read_function(node: Node, piece: Piece, in_class: bool) -> Member:
    """Read a function's definition, with its decorators."""
    whole, name = decorated(node), text(node.child_by_field_name("name"))
    decorators, taken = _decorators(whole), parameters(node)
    me = taken.pop(0) if in_class and taken and "staticmethod" not in decorators else None
    found = find([whole])
    used = usage(
        found, node, me, {own.name: own.bound for own in piece.imports if own.name != STAR}
    )
    is_test = name.startswith("test")
    scores, signs = _read(found, whole, node, used)
    itself = (SELF, name) if in_class else (name,)
    # A function may import another of its own name, or call a variable of that name.
    recurs = in_class or f":{name}" in used.references
    checks = sum(own.type == "assert_statement" for own in found["statement"]) if is_test else 0
    scores = scores._replace(
        cyclomatic=scores.cyclomatic + 1,
        cognitive=scores.cognitive + used.calls[itself] * recurs,
        assertions=scores.assertions + checks,
        methods=1,
        parameters=len(taken),
        public_methods=int(not is_private(name)),
        static_methods=int(not in_class or bool(decorators & _STATIC)),
        test_methods=int(is_test),
        method_hiding_sum=int(is_private(name)),
        method_hiding_count=1,
    )
    has_body = bool(scores.statements) or not decorators & _DECLARING
    named = is_getter(name) if not taken else len(taken) == 1 and name.startswith("set")
    is_accessor = scores.statements == 1 and (named or bool(decorators & _PROPERTIES))
    size = halstead(piece.lexemes, _KEYWORDS) if has_body else None
    return Member(has_body, *signs, name, decorators, is_accessor, used, size, scores)


def read_statement(node: Node, pieces: Iterable[Piece], definitions: Sequence[Node]) -> Member:
    """Read a statement of a module or a class, without the `definitions` that it holds.

    An assignment declares a field, and a compound statement has a body, as a method has.
    """
    found = find([node], definitions)
    used = usage(found, None, None, {})
    scores, signs = _read(found, node, None, used)
    has_body = any(child.type == "block" for child in node.named_children)
    if used.assigned and not has_body:
        scores = scores._replace(statements=0, magic_numbers=0)
    size = halstead(chain(*(own.lexemes for own in pieces)), _KEYWORDS) if has_body else None
    return Member(has_body, *signs, None, frozenset(), False, used, size, scores)


def read_header(node: Node) -> Header:
    """Read a class's definition, with its decorators and without its body."""
    whole, listed = decorated(node), fields([node], "superclasses")
    found = find([*(own for own in items(whole) if own.type == "decorator"), *listed])
    used = usage(found, None, None, {})
    scores, signs = _read(found, whole, None, used)
    member = Member(False, *signs, None, _decorators(whole), False, used, None, scores)
    arguments = [own for each in listed for own in items(each)]
    bases = [name for own in arguments if (name := _dotted(own))]
    keywords = (_dotted(own.children[-1]) for own in arguments if own.type == "keyword_argument")
    markers = member.decorators.union(name.rpartition(".")[2] for name in (*bases, *keywords))
    return Header(member, [f":{name}" for name in bases], markers)


@lru_cache(_RECENT_MEMBERS)
def assess(member: Member, code_lines: int) -> tuple[MethodScores, list[Smell]]:
    """Return all scores and the smells of a member that has so many lines of code."""
    scores = member.scores
    if member.halstead:
        scores = with_body(scores, member.halstead, code_lines)
    return scores, list(member_smells(member, scores, *_envy(member.usage)))


def is_private(name: str) -> bool:
    """Tell whether a name is private by convention. Those like `__init__` are not."""
    return name.startswith("_") and not is_special(name)


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def decorated(definition: Node) -> Node:
    """Return a definition with its decorators, if it has any."""
    parent = definition.parent
    return parent if parent and parent.type == "decorated_definition" else definition


def _envy(used: Usage) -> tuple[int, int]:
    """Return the most attributes that are read of one other object, and how many of its own."""
    if not used.foreign_attributes:
        return 0, 0
    called = {call[1] for call in used.calls if len(call) == 2 and call[0] == SELF}
    own = used.own_attributes - {name for name in called if not is_getter(name)}
    return max(Counter(holder for holder, _ in used.foreign_attributes).values()), len(own)


def _read(
    found: Found, whole: Node, own: Node | None, used: Usage
) -> tuple[MethodScores, tuple[Complexity, list[int], list[int], list[tuple[int, int]]]]:
    """Return the scores that every member has, and its `Signs` other than `has_body`."""
    first, measured = whole.start_point.row, complexity(found, own)
    simple = sum(not _is_idle(node) for node in found["expression"])
    others = sum(len(found[kind]) for kind in ("statement", "return", "elif", *_COMPOUND))
    scores = MethodScores(
        *measured[:3],
        statements=simple + others,
        loops=len(found["loop"]),
        returns=len(found["return"]),
        casts=0,
        local_variables=used.local_variables,
        magic_numbers=sum(not _ORDINARY_NUMBER.fullmatch(text(node)) for node in found["number"]),
        assertions=sum(n for call, n in used.calls.items() if _ASSERTION.fullmatch(call[-1])),
    )
    empty = (node for node in found["except"] if all(map(_is_idle, items(items(node)[-1]))))
    return scores, (
        measured._replace(conditions=[(row - first, n) for row, n in measured.conditions]),
        sorted(node.start_point.row - first for node in empty),
        sorted(node.start_point.row - first for node in found["match"] if not has_default(node)),
        [(row - first, n) for row, n in used.getter_chains],
    )


def _is_idle(statement: Node) -> bool:
    """Tell whether a statement is a `pass`, a docstring or an ellipsis."""
    if statement.type == "expression_statement":
        return statement.child_count == 1 and statement.children[0].type in _IDLE
    return statement.type == "pass_statement"


def _decorators(whole: Node) -> frozenset[str]:
    written = (items(own)[0] for own in items(whole) if own.type == "decorator")
    named = (own.children[0] if own.type == "call" else own for own in written)
    return frozenset(_dotted(own).rpartition(".")[2] for own in named)


def _dotted(expression: Node) -> str:
    """Return a dotted name without any type arguments, or nothing for another expression."""
    name = "".join(text(expression).partition("[")[0].split())
    return name if all(map(str.isidentifier, name.split("."))) else ""
