"""Cyclomatic complexity, cognitive complexity and nesting of a class's member."""

from tree_sitter import Node

from agentdebt.code.analyzers.syntax.complexity import (
    Complexity,
    Depths,
    compound_conditions,
    operator_runs,
)
from agentdebt.code.languages.java.measuring.nodes import Found

_BRANCHING = "decision", "nest", "operator", "jump"


def complexity(found: Found, member: Node) -> Complexity:
    """Measure a member. Its lambdas and its local and anonymous classes count as part of it."""
    inner_methods = [node for node in found["method"] if node != member]
    if not (inner_methods or any(map(found.get, _BRANCHING))):  # true of most members
        return Complexity(0, 0, 0, [])
    found["logical"] = [node.parent for node in found["operator"] if node.parent]
    depths = Depths(_nested_regions(found) + inner_methods)
    else_branches = set(found["else"])
    structures = sum(
        1 + depths.around(node)
        for node in found["structure"]
        if node not in else_branches or node.type != "if_statement"
    )
    return Complexity(
        decisions=_decisions(found),
        cognitive=structures + _flow_breaks(found),
        nesting=max(map(depths.around, depths.regions), default=0),
        conditions=compound_conditions(found["condition"], found["logical"]),
    )


def _nested_regions(found: Found) -> list[Node]:
    plain_else = [node for node in found["else"] if node.type != "if_statement"]
    return found["nest"] + plain_else


def _decisions(found: Found) -> int:
    case_values = sum(
        child.type != "guard" and not child.is_extra
        for label in found["label"]
        for child in label.named_children
    )
    conditions = Depths(found["condition"])
    operators = sum(bool(conditions.around(node)) for node in found["logical"])
    return len(found["decision"]) + case_values + operators


def _flow_breaks(found: Found) -> int:
    """Count the points of cognitive complexity that are the same at any depth of nesting."""
    points = len(found["else"] + found["jump"])
    return points + operator_runs(found["logical"], ("&&", "||"))
