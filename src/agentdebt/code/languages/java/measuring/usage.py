"""The types, variables and methods that a piece of code uses, as far as its own text tells."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from agentdebt.code.languages.java.declaration import (
    UNKNOWN,
    evident_type,
    items,
    text,
    type_name,
    variables,
)
from agentdebt.code.languages.java.measuring.nodes import Found
from agentdebt.core.git.command import readable

SELF = "this"
_GETTER = re.compile(r"(get|is)[A-Z]")
_NAME = re.compile(r"[\w$]+")
_ASSERTION = re.compile(r"assert.*|fail")
_RECENT_NAMES = 50_000

# What is before the dot of a call or of a field access. That is a type's name; or, if the second is
# true, it is *free*: the name of a field or of a type.
Receiver = tuple[str, bool]
# The receiver's two values, the method (`<init>` for a constructor) and the number of arguments.
Call = tuple[str, bool, str, int]


class Usage(NamedTuple):
    """The types, fields and methods that a piece of code refers to."""

    types: frozenset[str]
    type_parameters: frozenset[str]  # that it declares
    # Dotted names before a method, and before a field. Each may start with a type's name.
    called_on: frozenset[str]
    read_from: frozenset[str]
    declared: Collection[str]  # the names of its variables
    own_fields: list[str]  # that it names after `this`
    calls: frozenset[Call]
    namesakes: list[tuple[Receiver, ...]]  # the receiver and arguments of calls to its own name
    attributes: frozenset[tuple[Receiver, str]]  # read directly, or by getter
    local_variables: int
    assertions: int


def usage(found: Found, name: str = "") -> Usage:
    """Find what some nodes use. `name` is that of the method, if they are one.

    A local variable hides a field of its name in the whole member, not just in its block.
    """
    in_order = sorted(found["declaration"], key=attrgetter("start_byte"))
    declared = {node: list(variables(node)) for node in in_order}
    scope = _Scope(dict.fromkeys(map(text, found["untyped"]), UNKNOWN))
    scope.types |= chain.from_iterable(declared.values())
    calls, namesakes, called_on = [], [], [node.children[0] for node in found["reference"]]
    has_comments, outer = bool(found["comment"]), set()
    for node in found["call"] + found["creation"]:
        listed = node.child_by_field_name("arguments")
        count = len(items(listed)) if has_comments or not listed else listed.named_child_count
        if named := node.child_by_field_name("name"):
            holder = node.child_by_field_name("object")
            (to, is_free), method = scope.receiver(holder), text(named)
            if holder and holder.type == "field_access":
                called_on.append(holder)
            elif is_free:
                outer.add(to)
        else:
            (to, is_free), method = scope.receiver(node), "<init>"
        calls.append((to, is_free, method, count))
        if method == name:
            namesakes.append(((to, is_free), *map(scope.receiver, items(listed))))
    distinct = frozenset(calls)
    attributes = [((to, free), m) for to, free, m, count in distinct if not count and is_getter(m)]
    own_fields, read_from = [], []
    for node in found["access"]:
        read_from.append(holder := node.children[0])
        field = text(node.child_by_field_name("field"))
        if holder.type == "this":
            own_fields.append(field)
        if field[:1].islower():  # No constant, and no nested class.
            attributes.append((scope.receiver(holder), field))
    type_parameters = frozenset(map(text, found["type_parameter"]))
    types = set(map(type_name, set(found["type"]).difference(found["type_part"])))
    return Usage(
        frozenset(types.difference(type_parameters, ["var"], map(text, found["local_class"]))),
        type_parameters,
        scope.qualifiers(called_on).union(outer),
        scope.qualifiers(read_from),
        scope.types.keys(),
        own_fields,
        distinct,
        namesakes,
        frozenset(attributes),
        sum([len(declared[node]) for node in found["local"]]),
        sum([_is_assertion(call[2]) for call in calls]),
    )


@lru_cache(_RECENT_NAMES)
def is_getter(method: str) -> bool:
    return bool(_GETTER.match(method))


@lru_cache(_RECENT_NAMES)
def _is_assertion(method: str) -> bool:
    return bool(_ASSERTION.fullmatch(method))


def lone_names(tokens: Sequence[bytes]) -> set[str]:
    """Return the names that have no dot before them, and no parenthesis after."""
    around = zip((b"", *tokens), tokens, (*tokens[1:], b""), strict=False)
    alone = {own for before, own, after in around if after != b"(" and before not in {b".", b"::"}}
    return set(filter(None, map(_name, alone)))


@lru_cache(_RECENT_NAMES)
def _name(token: bytes) -> str | None:
    return name if _NAME.fullmatch(name := readable(token)) else None


class _Scope:
    def __init__(self, types: dict[str, str]) -> None:
        self.types = types  # of the local variables

    def qualifiers(self, before_dots: list[Node]) -> frozenset[str]:
        """Return those of the expressions that are dotted names, except local variables."""
        if not before_dots:
            return frozenset()
        names = set(filter(None, _dotted(before_dots)))
        return frozenset([name for name in names if name.partition(".")[0] not in self.types])

    def receiver(self, node: Node | None) -> Receiver:
        if not node:
            return SELF, False
        kind = node.type
        if kind == "identifier":
            name = text(node)
            return (self.types[name], False) if name in self.types else (name, True)
        if kind in ("this", "super"):
            return kind, False
        field = kind == "field_access" and _own_field(node)
        return (field, True) if field else (evident_type(node), False)


def _own_field(access: Node) -> str | None:
    holder = access.child_by_field_name("object")
    return text(access.child_by_field_name("field")) if holder and holder.type == "this" else None


def _dotted(expressions: list[Node]) -> list[str | None]:
    """Return those of the expressions that are dotted names such as `a.b.c`, among some Nones.

    The shortest come first, so that a chain is walked once.
    """
    plain: list[str | None] = [text(node) for node in expressions if node.type == "identifier"]
    accesses = [node for node in expressions if node.type == "field_access"]
    known: dict[Node, str | None] = {}
    for expression in sorted(accesses, key=attrgetter("end_byte")):
        names, node = [], expression
        while node.type == "field_access" and node not in known:
            names.append(text(node.child_by_field_name("field")))
            node = node.children[0]
        start = text(node) if node.type == "identifier" else known.get(node)
        known[expression] = start and ".".join([start, *names[::-1]])
    return [*plain, *known.values()]
