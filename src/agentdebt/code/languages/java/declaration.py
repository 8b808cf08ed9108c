"""What the head of a declaration says: its modifiers, variables and supertypes."""

from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from agentdebt.code.languages.java.syntax.rewriting import revealed
from agentdebt.core.git.command import readable

UNKNOWN = "?"

_RECENT_TEXTS = 50_000
_WRAPPERS = ("generic_type", "scoped_type_identifier", "scoped_identifier", "annotated_type")


def text(node: Node | None) -> str:
    """Return a node's text as the file spells it, undoing any rewriting of names."""
    return _spelled(node.text) if node else ""


@lru_cache(_RECENT_TEXTS)
def _spelled(written: bytes | None) -> str:
    return readable(revealed(written or b""))


def items(node: Node | None) -> list[Node]:
    """Return the elements of a list, such as parameters or arguments, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child(node: Node, *kinds: str) -> Node | None:
    """Return the first child of one of these kinds, or None."""
    return next((found for found in node.named_children if found.type in kinds), None)


def modifiers(declaration: Node) -> frozenset[str]:
    """Return a declaration's modifiers, and its annotations by simple name, as in `@Test`."""
    found = child(declaration, "modifiers")
    return frozenset(
        "@" + text(name).rpartition(".")[2]
        if (name := modifier.child_by_field_name("name"))
        else modifier.type
        for modifier in (found.children if found else ())
    )


def type_name(node: Node | None) -> str:
    """Return a type as written, without type arguments or annotations; `int[]` for an array."""
    if not node:
        return ""
    if (kind := node.type) == "array_type":
        return type_name(node.child_by_field_name("element")) + "[]"
    if kind not in _WRAPPERS:
        return text(node)
    kept = (part for part in items(node) if "annotation" not in part.type)
    return ".".join(type_name(part) for part in kept if part.type != "type_arguments")


def variables(declaration: Node) -> Iterator[tuple[str, str]]:
    """Yield the name and type of each variable of a field, parameter or local declaration."""
    declared = declaration.child_by_field_name("type") or declaration.child_by_field_name("right")
    if declaration.type == "spread_parameter":
        kind = type_name(next(n for n in items(declaration) if n.type != "modifiers")) + "[]"
    else:
        kind = type_name(declared) or next(listed_types(declaration, "catch_type"), "")
    declarators = [node for node in items(declaration) if node.type == "variable_declarator"]
    for node in declarators or [declaration]:
        if name := node.child_by_field_name("name"):
            own = evident_type(node.child_by_field_name("value")) if kind == "var" else kind
            yield text(name), own + "[]" * bool(node.child_by_field_name("dimensions"))


def evident_type(expression: Node | None) -> str:
    """Return the type of a `new` or a cast, or `UNKNOWN` for any other expression."""
    if expression and expression.type == "parenthesized_expression":
        expression = child(expression, "cast_expression")
    if expression and expression.type in ("object_creation_expression", "cast_expression"):
        return type_name(expression.child_by_field_name("type"))
    return UNKNOWN


def listed_types(declaration: Node, *clauses: str) -> Iterator[str]:
    """Yield the types that a clause of a declaration lists, such as `superclass`."""
    for node in items(child(declaration, *clauses)):
        yield from map(type_name, items(node) if node.type == "type_list" else [node])
