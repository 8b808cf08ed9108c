"""The facts of one Java file, for both built-in analyzers."""

from tree_sitter import Node

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.languages.java.measuring.classes import ClassMeasurer, DeclaredClass, Enclosing
from agentdebt.code.languages.java.measuring.imports import Import, Imports, read_import
from agentdebt.code.languages.java.measuring.lines import Codes, JavaLines
from agentdebt.code.languages.java.measuring.member import (
    ClassHeader,
    Member,
    read_header,
    read_member,
)
from agentdebt.code.languages.java.outline import parse
from agentdebt.code.languages.java.parser import TYPES, Reparser
from agentdebt.code.languages.outline import DEFAULT_PACKAGE, Outline
from agentdebt.code.languages.trees import Parsed

_PREAMBLE = ("package_declaration", "import_declaration")


class JavaReader:
    """Measures files, reading each member only once: a file's versions share nearly all of them."""

    def __init__(self) -> None:
        self._parser, self._codes = Reparser(), Codes()
        self._members: dict[tuple[str, bytes, bool], Member] = {}
        self._headers: dict[bytes, ClassHeader] = {}
        self._imports: dict[bytes | None, Import] = {}

    def read(self, source: bytes) -> tuple[Facts, Outline] | None:
        """Return the file's facts and its outline, or None if it cannot be parsed."""
        parsed = parse(source, self._parser)
        return (self._facts(parsed), parsed.outline) if parsed else None

    def _facts(self, parsed: Parsed) -> Facts:
        declared = self._declared(parsed)
        package = parsed.outline.package
        prefix = "" if package == DEFAULT_PACKAGE else f"{package}."
        preamble = [node for node in parsed.root.named_children if node.type in _PREAMBLE]
        lines = JavaLines(parsed.source, parsed.outline.parts, len(preamble), self._codes)
        statements = [node for node in preamble if node.type == "import_declaration"]
        imports = Imports(map(self._import, statements), prefix, {each.name for each in declared})
        contexts: dict[str, Enclosing] = {}
        classes = []
        for each in declared:
            outer = contexts.get(each.name.rpartition(".")[0], Enclosing())
            contexts[each.name] = outer.inside(each)
            classes.append(ClassMeasurer(each, contexts[each.name], lines).facts(imports))
        return {
            "values": lines.values() | {"files": 1, "imports": len(statements)},
            "package": package,
            "scopes": imports.scopes,
            # These make the file depend on another, but couple none of its classes.
            "mentioned": sorted(set(imports.types).union(*(each.pop("read") for each in classes))),
            "classes": classes,
            "tokens": lines.tokens,
        }

    def _declared(self, parsed: Parsed) -> list[DeclaredClass]:
        """Return the file's classes with their members, outer classes first."""
        declared: list[DeclaredClass] = []
        members, is_rewritten = self._members, parsed.is_rewritten
        for part, node in zip(parsed.outline.parts, parsed.nodes, strict=True):
            if node and node.type in TYPES:
                owner, lines = parsed.outline.classes[len(declared)]
                header = read_header(node) if is_rewritten else self._header(part.text, node)
                declared.append(DeclaredClass(owner.type, lines, header, []))
                continue
            key = header.kind, part.text, is_rewritten
            if not (member := members.get(key)):
                assert node, "Only what was read before is skipped."
                member = members[key] = read_member(node, part)
            declared[-1].members.append((part, member))
        return declared

    def _header(self, written: bytes, node: Node) -> ClassHeader:
        if written not in self._headers:
            self._headers[written] = read_header(node)
        return self._headers[written]

    def _import(self, node: Node) -> Import:
        if (written := node.text) not in self._imports:
            self._imports[written] = read_import(node)
        return self._imports[written]
