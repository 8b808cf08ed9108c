"""Parsing a Python file into its outline: its module and classes, cut into parts."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from tree_sitter import Node

from agentdebt.code.languages.outline import IMPLICIT, IMPLICIT_PACKAGE, ClassPart, Outline, Owner
from agentdebt.code.languages.python.faults import faulty_line
from agentdebt.code.languages.python.lexer import logical_lines, normalized
from agentdebt.code.languages.python.parser import Reparser
from agentdebt.code.languages.python.rewriting import aligned, masked
from agentdebt.code.languages.python.tokens import tokens
from agentdebt.code.languages.reuse import Skipped
from agentdebt.code.languages.trees import Parsed

MODULE = Owner(IMPLICIT_PACKAGE, IMPLICIT)

_IMPORTS = {"import_statement", "import_from_statement", "future_import_statement"}
_COMPOUND = {f"{kind}_statement" for kind in ("if", "try", "with", "for", "while", "match")}
_CLAUSES = {f"{kind}_clause" for kind in ("elif", "else", "except", "finally", "case")}
_TEXTS = {"string", "concatenated_string", "parenthesized_expression"}
# The grammar may take such a statement for the start of the next line's, as `a,` before `b = 1`.
_OPEN_ENDED = re.compile(rb".*,|type(\s*[(\[].*)?|match|print|exec|async|await", re.DOTALL)


def parse(source: bytes, parser: Reparser | None = None) -> Parsed | None:
    """Parse the source, or return None if it cannot be read. Every stage asks here, and so agrees.

    The grammar also reads some files that are not Python; `faulty_line` finds those.

    The outline's first class is the module. A part is a function with its decorators, a simple
    statement, or a header: that of a class, or of a compound statement or clause outside any
    function. Imports and docstrings are no parts.

    The node of a function or a class is its definition, without decorators. A header's is all that
    it heads, and so holds the nodes of later parts. Nodes fit the source even if it was rewritten.
    """
    source, parser = normalized(source), parser or Reparser()
    if (parsed := parser.parse(source, _outlined)) or faulty_line(source):
        return parsed
    source = aligned(source)
    root = parser.syntax_tree(masked(source))
    parsed = _outlined(source, root, Skipped()) if root else None
    return parsed._replace(is_rewritten=True) if parsed else None


def _outlined(source: bytes, root: Node, skipped: Skipped) -> Parsed | None:
    """Return the tree with its outline, or None if the skipped parts could have changed that."""
    lines = range(1, source.count(b"\n", 0, -1) + 2)
    parsed = Parsed(source, root, Outline(IMPLICIT_PACKAGE, [(MODULE, lines)], []), [], [])
    outliner = _Outliner(parsed, skipped)
    outliner.block(root, MODULE, 0)
    return None if skipped.ranges and outliner.has_doubts else parsed


class _Outliner:
    """Fills in an outline. A depth counts the compound statements inside the owner.

    Only the functions and simple statements at depth 0 have a place, which is their owner. One has
    none if where the grammar ends it may depend on other parts.
    """

    def __init__(self, parsed: Parsed, skipped: Skipped) -> None:
        self._parsed, self._skipped = parsed, skipped
        self._statements = Counter[Owner]()
        self.has_doubts = False  # whether the grammar has joined two lines, or might have

    def block(self, block: Node, owner: Owner, depth: int) -> None:
        place = None if depth else owner
        for node in block.named_children:
            if node.is_extra:
                continue
            kind = node.type
            if kind == "pass_statement" and (run := self._skipped.take(*node.byte_range, place)):
                self._add_run(run, place)
            elif definition := _definition(node):
                self._define(node, definition, owner, place)
            elif kind in _COMPOUND or kind in _CLAUSES:
                if not _only_imports(node):
                    self._compound(node, owner, depth)
            elif not (kind in _IMPORTS or self._is_docstring(node)):
                self._add(owner, node, node, node, self._next(owner, depth), place)

    def _add_run(self, run: Sequence[ClassPart], place: Hashable) -> None:
        self._parsed.outline.parts.extend(
            own if own.owner.method else ClassPart(*own[:-1], self._next(own.owner, 0))
            for own in run
        )
        self._parsed.nodes.extend([None] * len(run))
        self._parsed.places.extend([place] * len(run))

    def _define(self, whole: Node, definition: Node, owner: Owner, place: Hashable) -> None:
        name = self._name(definition)
        if definition.type == "function_definition":
            method = Owner(owner.package, owner.type, name)
            place = place if self._has_inner_body(definition) else None
            self._add(method, definition, whole, _last_code(whole), None, place)
            return
        owner = owner._replace(type=f"{owner.type}.{name}")
        self._parsed.outline.classes.append((owner, _lines(whole, _last_code(whole))))
        self._add(owner, definition, whole, _colon(definition), None)
        self.block(_body(definition), owner, 0)

    def _compound(self, node: Node, owner: Owner, depth: int) -> None:
        body = _body(node)
        # That a function is defined under a condition is a fact about its owner.
        defined = frozenset(map(self._name, filter(None, map(_definition, body.named_children))))
        self._add(owner, node, node, _colon(node), (self._next(owner, depth), defined))
        self.block(body, owner, depth + 1)
        for child in node.named_children:
            if child.type in _CLAUSES:
                self._compound(child, owner, depth)

    def _next(self, owner: Owner, depth: int) -> tuple[int, int]:
        """Return the position of an owner's next statement. Statements run in their order."""
        self._statements[owner] += 1
        return self._statements[owner], depth

    def _add(
        self,
        owner: Owner,
        node: Node,
        first: Node,
        last: Node,
        position: Hashable,
        place: Hashable = None,
    ) -> None:
        text = self._parsed.source[first.start_byte : last.end_byte]
        part = ClassPart(owner, text, first.start_byte, _lines(first, last), position)
        self._parsed.outline.parts.append(part)
        self._parsed.nodes.append(node)
        is_doubtful = _is_doubtful(self._text(last))
        self._parsed.places.append(None if is_doubtful else place)
        self.has_doubts |= is_doubtful

    def _has_inner_body(self, function: Node) -> bool:
        """Tell whether a function has a body, after its colon or indented further.

        If not, it is no Python, and its margin does not tell where the grammar ends it.
        """
        source, body = self._parsed.source, _body(function)
        margin, before = (
            source[source.rfind(b"\n", 0, own.start_byte) + 1 : own.start_byte]
            for own in (function, body)
        )
        return body.end_byte > body.start_byte and before != margin and before.startswith(margin)

    def _text(self, node: Node) -> bytes:
        return self._parsed.source[node.start_byte : node.end_byte]

    def _name(self, definition: Node) -> str:
        name = definition.child_by_field_name("name")
        assert name
        return self._text(name).decode()

    def _is_docstring(self, node: Node) -> bool:
        first = node.child(0)
        return bool(first and first.type in _TEXTS and not tokens(self._text(node)))


def _is_doubtful(statement: bytes) -> bool:
    """Tell whether the grammar has read on past a statement's end, or might before other code."""
    if _OPEN_ENDED.fullmatch(statement):
        return True
    return b"\n" in statement and len(list(logical_lines(statement))) > 1


def _definition(statement: Node) -> Node | None:
    if statement.type == "decorated_definition":
        return statement.child_by_field_name("definition")
    return statement if statement.type in ("function_definition", "class_definition") else None


def _only_imports(node: Node) -> bool:
    """Tell whether an `if` or a `try` does nothing but to import, as under `TYPE_CHECKING`."""
    if node.type not in ("if_statement", "try_statement"):
        return node.type in _IMPORTS
    clauses = node, *(child for child in node.named_children if child.type in _CLAUSES)
    inside = [
        child
        for clause in clauses
        for child in _body(clause).named_children
        if not child.is_extra and child.type != "pass_statement"
    ]
    return bool(inside) and all(map(_only_imports, inside))


def _body(node: Node) -> Node:
    return next(child for child in node.named_children if child.type == "block")


def _colon(node: Node) -> Node:
    return next(child for child in node.children if child.type == ":")


def _last_code(node: Node) -> Node:
    """Return the last statement of a definition. The grammar adds the comments after it."""
    while node.type.endswith(("_definition", "_clause", "block")) or node.type in _COMPOUND:
        last = node.child(node.child_count - 1) if node.child_count else None
        while last and last.is_extra:
            last = last.prev_sibling
        if not last:
            break
        node = last
    return node


def _lines(first: Node, last: Node) -> range:
    return range(first.start_point.row + 1, last.end_point.row + 2)
