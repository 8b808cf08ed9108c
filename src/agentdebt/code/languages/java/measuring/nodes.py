"""Finding the nodes of a Java syntax tree that measuring needs.

One query finds them all, and nothing recurses: visiting every node from Python is three times
slower, and generated code nests deeper than Python's stack.
"""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node, Query, QueryCursor

from agentdebt.code.languages.java.parser import GRAMMAR

_COUNTED = """
    [(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop
    (return_statement) @return
    [(expression_statement) (local_variable_declaration) (if_statement) (assert_statement)
     (break_statement) (continue_statement) (yield_statement) (throw_statement)
     (synchronized_statement) (try_statement) (try_with_resources_statement)
     (explicit_constructor_invocation)] @other_statement
    (statement/switch_expression) @switch
    (cast_expression) @cast
    [(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal)
     (binary_integer_literal) (decimal_floating_point_literal) (hex_floating_point_literal)] @number
"""
_FLOW = """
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
    (catch_clause body: (_) @nest @catch) @decision @structure
    (throw_statement) @decision
    (lambda_expression body: (_) @nest)
    (method_declaration) @method
    (break_statement (identifier)) @jump
    (continue_statement (identifier)) @jump
    ["&&" "||"] @operator
"""
_USED = """
    [(type_identifier) (scoped_type_identifier)] @type
    (scoped_type_identifier [(type_identifier) (scoped_type_identifier)] @type_part)
    (annotation name: (_) @type)
    (marker_annotation name: (_) @type)
    (record_pattern (identifier) @type)
    (type_parameter (type_identifier) @type_parameter)
    (block (_ name: (identifier) @local_class body: (_)))
    [(formal_parameter) (spread_parameter) (catch_formal_parameter) (instanceof_expression)
     (field_declaration)] @declaration
    [(local_variable_declaration) (enhanced_for_statement) (resource)] @declaration @local
    (lambda_expression parameters: (identifier) @untyped)
    (inferred_parameters (identifier) @untyped)
    (type_pattern (identifier) @untyped)
    (record_pattern_component (identifier) @untyped)
    (field_access) @access
    (method_invocation) @call
    (object_creation_expression) @creation
    (method_reference) @reference
    [(line_comment) (block_comment)] @comment
"""
_QUERY = Query(GRAMMAR, _COUNTED + _FLOW + _USED)

Found = dict[str, list[Node]]  # by the names of the captures, in no order


def find(nodes: Iterable[Node]) -> Found:
    """Return what lies in these nodes."""
    found: Found = defaultdict(list)
    for node in nodes:
        for kind, captured in QueryCursor(_QUERY).captures(node).items():
            found[kind] += captured
    return found
