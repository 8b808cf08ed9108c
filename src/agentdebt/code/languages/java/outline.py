"""Parsing a Java file into its outline: its classes, cut into the parts that a change can touch."""

from collections.abc import Iterator

from tree_sitter import Node

from agentdebt.code.languages.java.declaration import text
from agentdebt.code.languages.java.parser import TYPES, Reparser
from agentdebt.code.languages.java.syntax.recognizer import rewritten
from agentdebt.code.languages.java.syntax.rewriting import WRAPPER, Rewritten
from agentdebt.code.languages.java.tokens import declared_package, has_escaped_line_end, normalized
from agentdebt.code.languages.outline import DEFAULT_PACKAGE, ClassPart, Outline, Owner
from agentdebt.code.languages.reuse import Skipped
from agentdebt.code.languages.trees import Parsed

_METHODS = {"method_declaration", "annotation_type_element_declaration"}
_CONSTRUCTORS = {"constructor_declaration", "compact_constructor_declaration"}


def parse(source: bytes, parser: Reparser | None = None) -> Parsed | None:
    """Parse the source, or return None if it cannot be read. Every stage asks here, and so agrees.

    The grammar also reads some files that are not Java; `faulty_line` finds those.

    A header's node is its whole class. The nodes of a rewritten file have the source's rows, but
    not its bytes.
    """
    source, parser = normalized(source), parser or Reparser()
    if not has_escaped_line_end(source) and (parsed := parser.parse(source, _outlined)):
        return parsed
    plain = rewritten(source)
    root = parser.syntax_tree(plain.text) if plain else None
    return _outlined(source, root, Skipped(), plain) if root else None


def _outlined(
    source: bytes, root: Node, skipped: Skipped, plain: Rewritten | None = None
) -> Parsed | None:
    """Outline a syntax tree. `plain` is the rewritten text, if the tree is of that."""
    start_of, end_of = (plain.start, plain.end) if plain else (int, int)
    package = declared_package(source) or DEFAULT_PACKAGE
    found = Outline(package, [], [])
    parsed = Parsed(source, root, found, [], [], bool(plain))
    nodes, places = parsed.nodes, parsed.places
    prefix = "" if package == DEFAULT_PACKAGE else f"{package}."
    pending = [(prefix, node) for node in root.named_children if node.type in TYPES]
    for prefix, declaration in pending:  # grows as nested classes are met
        name = _name(declaration)
        owner = Owner(package, prefix + name)
        body = declaration.child_by_field_name("body")
        assert body
        found.classes.append((owner, _lines(declaration)))
        header_lines = range(declaration.start_point.row + 1, body.start_point.row + 2)
        start = start_of(declaration.start_byte)
        found.parts.append(
            ClassPart(owner, source[start : start_of(body.start_byte)], start, header_lines)
        )
        nodes.append(declaration)
        places.append(None)
        for member in _members(body):
            if member.type in TYPES:
                pending.append((f"{owner.type}.", member))
            elif member.type in _CONSTRUCTORS and _name(member) != name:
                return None  # The grammar takes a method without a return type for a constructor.
            else:
                start, end = start_of(member.start_byte), end_of(member.end_byte)
                # An enum's constants follow other rules than the members after them.
                place = None if member.type == "enum_constant" else (owner, declaration.type)
                if run := skipped.take(start, end, place):
                    found.parts.extend(run)
                    nodes += [None] * len(run)
                    places += [place] * len(run)
                    continue
                holder = Owner(package, owner.type, _method_name(member))
                found.parts.append(ClassPart(holder, source[start:end], start, _lines(member)))
                nodes.append(member)
                places.append(place)
    return parsed


def _members(body: Node) -> Iterator[Node]:
    for child in body.named_children:
        if child.type == "enum_body_declarations":
            yield from _members(child)
        elif child.type in TYPES and _name(child) == WRAPPER:
            yield from _members(child.children[-1])
        elif not child.is_extra:
            yield child


def _method_name(member: Node) -> str | None:
    if member.type in _CONSTRUCTORS:
        return "<init>"
    return _name(member) if member.type in _METHODS else None


def _name(declaration: Node) -> str:
    return text(declaration.child_by_field_name("name"))


def _lines(node: Node) -> range:
    return range(node.start_point.row + 1, node.end_point.row + 2)
