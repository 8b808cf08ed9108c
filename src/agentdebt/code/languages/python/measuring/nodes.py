"""Finding the nodes of a Python syntax tree that measuring needs.

One query finds them all, and nothing recurses: visiting every node from Python is slower, and
generated code nests deeper than Python's stack.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tree_sitter import Node, Query, QueryCursor

from agentdebt.code.analyzers.syntax.complexity import Depths
from agentdebt.code.languages.python.parser import GRAMMAR

_STATEMENTS = "assert break continue delete exec global nonlocal print raise type_alias with"
_KINDS = {
    "statement": " ".join(f"({kind}_statement)" for kind in _STATEMENTS.split()),
    "expression": "(expression_statement)",
    "return": "(return_statement)",
    "if": "(if_statement)",
    "elif": "(elif_clause)",
    "else": "(else_clause)",
    "loop": "(for_statement) (while_statement)",
    "try": "(try_statement)",
    "except": "(except_clause)",
    "match": "(match_statement)",
    "ternary": "(conditional_expression)",
    "comprehension": "(list_comprehension) (set_comprehension) (dictionary_comprehension)"
    " (generator_expression)",
    "logical": "(boolean_operator)",
    "lambda": "(lambda)",
    "definition": "(function_definition) (class_definition)",
    "assignment": "(assignment) (augmented_assignment) (named_expression) (as_pattern_target)",
    "name": "(primary_expression/identifier)",
    "attribute": "(attribute)",
    "call": "(call)",
    "pattern": "(class_pattern)",
    "number": "(integer) (float)",
}
_QUERY = Query(GRAMMAR, " ".join(f"[{nodes}] @{kind}" for kind, nodes in _KINDS.items()))

Found = dict[str, list[Node]]  # by the keys of `_KINDS`, in no order


def find(nodes: Iterable[Node], holes: Sequence[Node] = ()) -> Found:
    """Return what lies in these nodes, but in none of the `holes`."""
    found: Found = defaultdict(list)
    left_out = Depths(list(holes))
    for node in nodes:
        for kind, captured in QueryCursor(_QUERY).captures(node).items():
            found[kind] += [n for n in captured if not left_out.around(n)] if holes else captured
    return found


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def items(node: Node | None) -> list[Node]:
    """Return the elements of a list or a block, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def fields(nodes: Iterable[Node], name: str) -> list[Node]:
    """Return the child of this name of each node that has one."""
    return [child for node in nodes if (child := node.child_by_field_name(name))]
