"""Cyclomatic complexity, cognitive complexity and nesting of a class's member.

One query finds the nodes that matter, and nothing recurses: visiting every node from Python is
three times slower, and generated code nests deeper than Python's stack.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from agentdebt.code.languages.java.parser import GRAMMAR

_QUERY = Query(
    GRAMMAR,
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
    ["&&" "||"] @operator
    """,
)

Captures = dict[str, list[Node]]


class Complexity(NamedTuple):
    """The complexity of one member of a class."""

    decisions: int
    cognitive: int  # without the points for recursion
    nesting: int
    conditions: list[tuple[int, int]]  # the row of each that has && or ||, and how many it has


def complexity(member: Node) -> Complexity:
    """Measure a member. Its lambdas and its local and anonymous classes count as part of it."""
    found = QueryCursor(_QUERY).captures(member)
    found["logical"] = [node.parent for node in found.get("operator", []) if node.parent]
    inner_methods = [node for node in found.get("method", []) if node != member]
    depths = _Depths(_nested_regions(found) + inner_methods)
    else_branches = set(found.get("else", []))
    structures = sum(
        1 + depths.around(node)
        for node in found.get("structure", [])
        if node not in else_branches or node.type != "if_statement"
    )
    return Complexity(
        decisions=_decisions(found),
        cognitive=structures + _flow_breaks(found),
        nesting=max(map(depths.around, depths.regions), default=0),
        conditions=sorted(_compound_conditions(found)),
    )


class _Depths:
    """A count of the regions that hold a node. Regions are nodes, so they nest or are apart."""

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


def _decisions(found: Captures) -> int:
    case_values = sum(
        child.type != "guard" and not child.is_extra
        for label in found.get("label", [])
        for child in label.named_children
    )
    conditions = _Depths(found.get("condition", []))
    operators = sum(bool(conditions.around(node)) for node in found.get("logical", []))
    return len(found.get("decision", [])) + case_values + operators


def _compound_conditions(found: Captures) -> Iterator[tuple[int, int]]:
    starts = sorted(node.start_byte for node in found.get("logical", []))
    for node in found.get("condition", []):
        if count := bisect_left(starts, node.end_byte) - bisect_left(starts, node.start_byte):
            yield node.start_point.row, count


def _flow_breaks(found: Captures) -> int:
    """Count the points of cognitive complexity that are the same at any depth of nesting."""
    points = len(found.get("else", []) + found.get("jump", []))
    logical = found.get("logical", [])
    unvisited = set(logical)
    for node in sorted(logical, key=lambda node: (node.start_byte, -node.end_byte)):
        if node in unvisited:
            points += len(list(groupby(_operators(node, unvisited))))
    return points


def _operators(expression: Node, unvisited: set[Node]) -> Iterator[str]:
    """Yield the && and || of one expression from left to right, through its parentheses."""
    pending = [expression]
    while pending:
        node = pending.pop()
        if node.type in ("&&", "||"):
            yield node.type
        elif node in unvisited or node.type == "parenthesized_expression":
            unvisited.discard(node)
            pending += reversed(node.children)
