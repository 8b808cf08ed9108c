"""The facts of one Python file, for both built-in analyzers."""

from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.analyzers.syntax.lines import Lines
from agentdebt.code.languages.outline import IMPLICIT, ClassPart, Outline, cut
from agentdebt.code.languages.python.measuring.classes import ClassMeasurer, DeclaredClass, Placed
from agentdebt.code.languages.python.measuring.imports import STAR, Import
from agentdebt.code.languages.python.measuring.lines import Pieces
from agentdebt.code.languages.python.measuring.member import (
    Header,
    Member,
    decorated,
    read_function,
    read_header,
    read_statement,
)
from agentdebt.code.languages.python.outline import parse
from agentdebt.code.languages.python.parser import Reparser
from agentdebt.code.languages.trees import Parsed

# What a module's name may stand for, besides a reference.
CLASS, FUNCTION, VARIABLE = "class", "function", "variable"

Part = tuple[ClassPart, Node | None]


class PythonReader:
    """Measures files, reading each member only once: a file's versions share nearly all of them."""

    def __init__(self) -> None:
        self._parser, self._pieces = Reparser(), Pieces()
        self._functions: dict[tuple[bytes, bool], Member] = {}
        self._statements: dict[bytes, Member] = {}
        self._headers: dict[bytes, Header] = {}

    def read(self, source: bytes) -> tuple[Facts, Outline] | None:
        """Return the file's facts and its outline, or None if it cannot be parsed."""
        parsed = parse(source, self._parser)
        return (self._facts(parsed), parsed.outline) if parsed else None

    def _facts(self, parsed: Parsed) -> Facts:
        source, parts = parsed.source, parsed.outline.parts
        pieces = {end: self._pieces[text] for end, text in cut(source, parts)}
        lines = Lines(source, [piece.codes for piece in pieces.values()])
        importing = {end: piece.imports for end, piece in pieces.items() if piece.imports}
        imports = [own for found in importing.values() for own in found]
        functions = {part.start + len(part.text) for part in parts if part.owner.method}
        outer = [own for end, found in importing.items() if end not in functions for own in found]
        declared = self._declared(parsed, lines)
        names = _names(declared, outer)
        stars = list(dict.fromkeys(own.bound for own in imports if own.name == STAR))
        classes = [ClassMeasurer(each).facts() for each in declared if each.members]
        for each in classes:
            each["references"] = _followable(each["references"], names, bool(stars))
        return {
            "values": lines.values() | {"files": 1, "imports": len(imports)},
            "imported": sorted({own.imported for own in imports}),
            "names": names,
            "stars": stars,
            "classes": classes,
            "tokens": lines.tokens,
        }

    def _declared(self, parsed: Parsed, lines: Lines) -> list[DeclaredClass]:
        """Return the module and its classes, with their members."""
        declared: dict[str, DeclaredClass] = {}
        for owner, span in parsed.outline.classes:
            each = declared.setdefault(owner.type, DeclaredClass(owner.type, span.start))
            each.code_lines += lines.of_code(span)
        for (part, node), inside in _members(parsed):
            holder, code_lines = declared[part.owner.type], lines.of_code(part.lines)
            if part.owner.method:
                key = part.text, holder.name != IMPLICIT
                if key not in self._functions:
                    assert node, "Only what was read before is skipped."
                    self._functions[key] = read_function(node, self._pieces[part.text], key[1])
                member = self._functions[key]
            elif not node:
                member = self._statements[part.text]
            elif node.type == "class_definition":
                if part.text not in self._headers:
                    self._headers[part.text] = read_header(node)
                holder.headers.append(self._headers[part.text])
                member = self._headers[part.text].member
            else:
                own = [part, *(each for each, _ in inside if each.owner == part.owner)]
                written = parsed.source[node.start_byte : node.end_byte]
                if written not in self._statements:
                    holes = [
                        decorated(n) for _, n in inside if n and n.type.endswith("_definition")
                    ]
                    pieces = (self._pieces[each.text] for each in own)
                    self._statements[written] = read_statement(node, pieces, holes)
                member = self._statements[written]
                if inside:
                    rows = {row for each in own for row in each.lines}
                    code_lines = sum(lines.of_code(range(row, row + 1)) for row in rows)
            holder.members.append(Placed(member, part.lines.start, code_lines))
        module = declared[IMPLICIT]
        module.code_lines = sum(placed.code_lines for placed in module.members)
        return list(declared.values())


def _members(parsed: Parsed) -> Iterator[tuple[Part, list[Part]]]:
    """Yield the part that starts each member, with the later parts that a compound statement holds.

    The statements among those are no members themselves, but the functions and classes are.
    """
    parts = list(zip(parsed.outline.parts, parsed.nodes, strict=True))
    ends: dict[str, int] = {}  # of each class's last statement
    for at, (part, node) in enumerate(parts):
        if part.owner.method or not node or node.type == "class_definition":
            yield (part, node), []
        elif part.start >= ends.get(part.owner.type, 0):
            end = ends[part.owner.type] = node.end_byte
            after = at + 1
            while after < len(parts) and parts[after][0].start < end:
                after += 1
            yield (part, node), parts[at + 1 : after]


def _names(declared: list[DeclaredClass], imports: list[Import]) -> dict[str, Any]:
    """Return what each name of the module stands for, and each dotted name of a nested class.

    A definition comes before the first import of its name, and that before an assignment.
    """
    module, *classes = declared
    members = [placed.member for placed in module.members]
    assigned = {name for member in members if not member.method for name in member.usage.assigned}
    return (
        dict.fromkeys(sorted(assigned), VARIABLE)
        | {own.name: own.bound for own in reversed(imports) if own.name != STAR}
        | {member.method: FUNCTION for member in members if member.method}
        | {each.name.removeprefix(f"{IMPLICIT}."): CLASS for each in classes}
    )


def _followable(references: set[str], names: dict[str, Any], has_stars: bool) -> list[str]:
    """Return the references other than those to variables and built-in names."""
    unknown = "" if has_stars else VARIABLE
    return sorted(
        own
        for own in references
        if own[0] != ":" or names.get(own[1:].partition(".")[0], unknown) != VARIABLE
    )
