"""All that a class's header or member says by itself, so that each text is read only once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from agentdebt.code.analyzers.syntax.halstead import Halstead, halstead
from agentdebt.code.analyzers.syntax.smells import Signs
from agentdebt.code.languages.java.declaration import (
    UNKNOWN,
    items,
    listed_types,
    modifiers,
    text,
    type_name,
    variables,
)
from agentdebt.code.languages.java.measuring.complexity import complexity
from agentdebt.code.languages.java.measuring.nodes import find
from agentdebt.code.languages.java.measuring.usage import Usage, is_getter, lone_names, usage
from agentdebt.code.languages.java.syntax.lexer import KEYWORDS
from agentdebt.code.languages.java.tokens import ORDINARY_NUMBER, tokens
from agentdebt.code.languages.outline import ClassPart

# Java has no use for `const` and `goto`, and `_` stands for a variable.
_KEYWORDS = frozenset(map(str.encode, KEYWORDS - {"const", "goto", "_"}))
_STATEMENTS = "loop", "return", "switch", "other_statement"
# `permits` only closes a hierarchy, and would make a cycle of every sealed one.
_NO_USE = ("identifier", "permits")
_FIELDS = ("field_declaration", "constant_declaration")


class ClassHeader(NamedTuple):
    """What a class declares before its body."""

    kind: str  # the grammar's name for the declaration
    modifiers: frozenset[str]
    superclass: str | None
    interfaces: list[str]
    components: dict[str, str]  # of a record, with their types
    usage: Usage


@dataclass(frozen=True, eq=False)
class Member(Signs):
    """The facts of one member of a class."""

    modifiers: frozenset[str]
    fields: dict[str, str]  # that it declares, with their types
    result: str  # a method's type
    parameters: list[str]  # their types
    usage: Usage
    halstead: Halstead | None  # if it has a body
    counts: dict[str, int]  # by their names in the catalogue
    tokens: tuple[bytes, ...]

    @cached_property  # Only a class with variables asks.
    def words(self) -> set[str]:
        """The names that it neither declares nor calls, among them those of fields."""
        return lone_names(self.tokens).difference(self.usage.declared).union(self.usage.own_fields)


def read_header(declaration: Node) -> ClassHeader:
    """Read a class's declaration, leaving out its body."""
    body = declaration.child_by_field_name("body")
    components = items(declaration.child_by_field_name("parameters"))
    return ClassHeader(
        declaration.type,
        modifiers(declaration),
        next(listed_types(declaration, "superclass"), None),
        list(listed_types(declaration, "super_interfaces", "extends_interfaces")),
        dict(variable for node in components for variable in variables(node)),
        usage(find(n for n in items(declaration) if n != body and n.type not in _NO_USE)),
    )


def read_member(node: Node, part: ClassPart) -> Member:
    """Read the facts of a member from its node and from its part of the outline."""
    method, found, written = part.owner.method, find([node]), tokens(part.text)
    statements = sum([len(found[kind]) for kind in _STATEMENTS])
    has_body = bool(node.child_by_field_name("body") if method else statements)
    first = node.start_point.row
    used, scores = usage(found, method or ""), complexity(found, node)
    numbers = map(text, found["number"] if method or has_body else [])
    if scores.conditions:
        scores = scores._replace(conditions=[(row - first, n) for row, n in scores.conditions])
    # A chain's later getters are attributes of an unknown type.
    is_chained = any(name == UNKNOWN for (name, _), _ in used.attributes)
    chains = _chains(found["call"]) if is_chained else ()
    return Member(
        has_body,
        scores,
        sorted([own.start_point.row - first for own in found["catch"] if not items(own)]),
        sorted([own.start_point.row - first for own in found["switch"] if not _has_default(own)]),
        sorted([(call.start_point.row - first, n) for call, n in chains]),
        modifiers(node),
        dict(variables(node)) if node.type in _FIELDS else {},
        type_name(node.child_by_field_name("type")),
        [kind for p in items(node.child_by_field_name("parameters")) for _, kind in variables(p)],
        used,
        halstead(written, _KEYWORDS) if has_body else None,
        {
            "statements": statements,
            "loops": len(found["loop"]),
            "returns": len(found["return"]),
            "casts": len(found["cast"]),
            "local_variables": used.local_variables,
            "magic_numbers": sum([not ORDINARY_NUMBER.fullmatch(number) for number in numbers]),
            "assertions": used.assertions,
        },
        written,
    )


def _has_default(switch: Node) -> bool:
    labels = (
        label
        for group in items(switch.child_by_field_name("body"))
        for label in items(group)
        if label.type == "switch_label"
    )
    return any(text(part) == "default" for label in labels for part in label.children)


def _chains(calls: list[Node]) -> Iterator[tuple[Node, int]]:
    """Yield the last call and the length of each chain of two or more getters."""
    seen = set()
    for last in sorted(calls, key=lambda call: -call.end_byte):
        length, call = 0, last if last not in seen else None
        while call and call.type == "method_invocation" and _calls_getter(call):
            seen.add(call)
            length, call = length + 1, call.child_by_field_name("object")
        if length > 1:
            yield last, length


def _calls_getter(call: Node) -> bool:
    name, arguments = map(call.child_by_field_name, ("name", "arguments"))
    return is_getter(text(name)) and not items(arguments)
