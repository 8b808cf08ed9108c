"""Cyclomatic complexity, cognitive complexity and nesting of a file's members.

One query finds the nodes that matter, and nothing recurses: visiting every node from Python is
three times slower, and generated code nests deeper than Python's stack.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from tree_sitter import Node, Query, QueryCursor

from agentdebt.java.outline import Part
from agentdebt.java.parser import JAVA

_QUERY = Query(
    JAVA,
    """
    (if_statement condition: (_) @condition consequence: (_) @nest) @decision @structure
    (if_statement alternative: (_) @else)
    (while_statement condition: (_) @condition body: (_) @nest) @decision @structure
    (do_statement body: (_) @nest condition: (_) @condition) @decision @structure
    (for_statement body: (_) @nest) @decision @structure
    (for_statement condition: (_) @condition)
    (enhanced_for_statement body: (_) @nest) @decision @structure
    (ternary_expression
      condition: (_) @condition consequence: (_) @nest alternative: (_) @nest) @decision @structure
    (switch_expression condition: (_) @condition body: (_) @nest) @structure
    (switch_label) @label
    (catch_clause body: (_) @nest) @decision @structure
    (throw_statement) @decision
    (lambda_expression body: (_) @nest)
    (method_declaration) @method
    (break_statement (identifier)) @jump
    (continue_statement (identifier)) @jump
    (binary_expression operator: ["&&" "||"]) @logical
    (method_invocation) @call
    """,
)

Captures = dict[str, list[Node]]


@dataclass
class Complexity:
    cyclomatic: int = 0
    cognitive: int = 0
    nesting: int = 0


def complexity(root: Node, parts: list[Part]) -> dict[Part, Complexity]:
    """Lambdas, local and anonymous classes count for the member that holds them."""
    parts = sorted(parts, key=lambda part: part.start)
    starts = [part.start for part in parts]
    scores = [Complexity(cyclomatic=int(bool(part.owner.method))) for part in parts]
    found = QueryCursor(_QUERY).captures(root)

    def holder(node: Node) -> int:
        return bisect_right(starts, node.start_byte) - 1

    if not parts:
        return {}
    for node, points in _decisions(found):
        scores[holder(node)].cyclomatic += points
    for node, points in _flow_breaks(found):
        scores[holder(node)].cognitive += points
    members = set(starts)
    methods = found.get("method", [])
    inner_methods = [node for node in methods if node.start_byte not in members]
    depths = _Depths(_nested_regions(found) + inner_methods)
    else_branches = set(found.get("else", []))
    for node in found.get("structure", []):
        if node not in else_branches or node.type != "if_statement":
            scores[holder(node)].cognitive += 1 + depths.around(node)
    for node in depths.regions:
        score = scores[holder(node)]
        score.nesting = max(score.nesting, depths.around(node))
    own_methods = {holder(node): node for node in methods if node.start_byte in members}
    signatures = {index: _signature(node, "parameters") for index, node in own_methods.items()}
    overloads = Counter((parts[index].owner, signatures[index]) for index in signatures)
    for call in found.get("call", []):
        index = holder(call)
        # Without types, a call that fits two overloads cannot be told from delegation.
        if (
            _calls(call, signatures.get(index))
            and overloads[parts[index].owner, signatures[index]] == 1
        ):
            scores[index].cognitive += 1
    return dict(zip(parts, scores, strict=True))


class _Depths:
    """How many regions hold a node. Regions are nodes, so they nest or are apart."""

    def __init__(self, regions: list[Node]) -> None:
        self.regions = regions
        self._starts = sorted(region.start_byte for region in regions)
        self._ends = sorted(region.end_byte for region in regions)

    def around(self, node: Node) -> int:
        at = node.start_byte
        return bisect_right(self._starts, at) - bisect_right(self._ends, at)


def _nested_regions(found: Captures) -> list[Node]:
    plain_else = [node for node in found.get("else", []) if node.type != "if_statement"]
    return found.get("nest", []) + plain_else


def _decisions(found: Captures) -> Iterator[tuple[Node, int]]:
    for node in found.get("decision", []):
        yield node, 1
    for label in found.get("label", []):
        values = [child for child in label.named_children if child.type != "guard"]
        yield label, sum(not child.is_extra for child in values)
    conditions = _Depths(found.get("condition", []))
    for node in found.get("logical", []):
        if conditions.around(node):
            yield node, 1


def _flow_breaks(found: Captures) -> Iterator[tuple[Node, int]]:
    """Those that cost the same at any depth."""
    for node in found.get("else", []) + found.get("jump", []):
        yield node, 1
    logical = found.get("logical", [])
    unvisited = set(logical)
    for node in sorted(logical, key=lambda node: (node.start_byte, -node.end_byte)):
        if node in unvisited:
            yield node, len(list(groupby(_operators(node, unvisited))))


def _operators(expression: Node, unvisited: set[Node]) -> Iterator[str]:
    """The && and || of one expression from left to right, through its parentheses."""
    pending = [expression]
    while pending:
        node = pending.pop()
        if node.type in ("&&", "||"):
            yield node.type
        elif node in unvisited or node.type == "parenthesized_expression":
            unvisited.discard(node)
            pending += reversed(node.children)


def _calls(call: Node, signature: tuple[bytes | None, int] | None) -> bool:
    name = call.child_by_field_name("name")
    if not signature or not name or name.text != signature[0]:
        return False
    receiver = call.child_by_field_name("object")
    return (not receiver or receiver.type == "this") and _signature(call, "arguments") == signature


def _signature(node: Node, list_field: str) -> tuple[bytes | None, int]:
    name, items = node.child_by_field_name("name"), node.child_by_field_name(list_field)
    assert name
    assert items
    return name.text, sum(not item.is_extra for item in items.named_children)
