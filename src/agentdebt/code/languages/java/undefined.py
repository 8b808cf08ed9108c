"""The names that a Java file uses and does not declare, found without a compiler."""

from bisect import bisect_right

from tree_sitter import Query, QueryCursor

from agentdebt.code.languages.java.outline import parse
from agentdebt.code.languages.java.parser import GRAMMAR

_QUERY = Query(
    GRAMMAR,
    """
    (primary_expression/identifier) @used
    (type_identifier) @used
    (assignment_expression left: (identifier) @used)
    (field_access object: (this) field: (identifier) @used)
    (method_invocation !object name: (identifier) @called)

    (method_declaration name: (identifier) @method)
    (import_declaration (scoped_identifier name: (identifier) @declared @method) .)
    [
      (class_declaration name: (_) @declared) (interface_declaration name: (_) @declared)
      (enum_declaration name: (_) @declared) (record_declaration name: (_) @declared)
      (enum_constant name: (_) @declared) (type_parameter (type_identifier) @declared)
      (variable_declarator name: (_) @declared) (formal_parameter name: (_) @declared)
      (catch_formal_parameter name: (_) @declared) (resource name: (_) @declared)
      (enhanced_for_statement name: (_) @declared) (instanceof_expression name: (_) @declared)
      (lambda_expression parameters: (identifier) @declared)
      (inferred_parameters (identifier) @declared)
      (type_pattern (identifier) @declared) (record_pattern_component (identifier) @declared)
    ]
    """,
)


def undefined_names(source: bytes) -> frozenset[str] | None:
    """Return the names that the file uses and does not declare, or None if it cannot be parsed.

    Inherited names and those of the file's package are among them. So only a comparison with
    another version of the file says anything.
    """
    if not (parsed := parse(source)):
        return None
    members = zip(parsed.outline.parts, parsed.nodes, strict=True)
    spans = sorted(node.byte_range for part, node in members if node and part.owner.method)
    edges = [edge for span in spans for edge in span]

    def method_at(byte: int) -> int | None:
        return at if (at := bisect_right(edges, byte)) % 2 else None

    found = {
        kind: {(method_at(node.start_byte), (node.text or b"").decode()) for node in nodes}
        for kind, nodes in QueryCursor(_QUERY).captures(parsed.root).items()
    }
    declared, methods = found.get("declared", set()), {n for _, n in found.get("method", ())}
    used = found.get("used", set()) - declared
    return frozenset(
        {name for _, name in used if (None, name) not in declared}
        | {f"{name}()" for _, name in found.get("called", ()) if name not in methods}
    )
