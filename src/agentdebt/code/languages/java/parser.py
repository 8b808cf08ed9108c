"""Parsing Java with tree-sitter, incrementally and within limits."""

import re
from collections.abc import Sequence

import tree_sitter_java
from tree_sitter import Language, Node, Range

from agentdebt.code.languages.java.syntax.recognizer import faulty_line, rewritten
from agentdebt.code.languages.java.tokens import normalized, tokens
from agentdebt.code.languages.reuse import StandIn
from agentdebt.code.languages.trees import ReusingParser
from agentdebt.code.unread import TOO_DEEP, UNPARSABLE, UNSUPPORTED

GRAMMAR = Language(tree_sitter_java.language())
TYPES = frozenset(
    f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type")
)

# The grammar also accepts statements and methods outside any class, which is just what a patch
# with a misplaced brace leaves. So a file's top level is checked: package, imports, then types.
_TOP_LEVEL = dict.fromkeys(TYPES, "t") | {
    "package_declaration": "p",
    "import_declaration": "i",
    "module_declaration": "t",
    "line_comment": "",
    "block_comment": "",
}
_COMPILATION_UNIT = re.compile("p?i*t*")


class Reparser(ReusingParser):
    """The parser of Java files."""

    def __init__(self) -> None:
        super().__init__(GRAMMAR, tokens, StandIn(b"A a;"))

    def syntax_tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Node | None:
        """Return the tree's root, or None if the source is no compilation unit or is too deep."""
        if not (root := super().syntax_tree(source, ranges)):
            return None
        shape = "".join(_TOP_LEVEL.get(child.type, "?") for child in root.named_children)
        return root if _COMPILATION_UNIT.fullmatch(shape) else None


def why_unread(source: bytes) -> str:
    """Return why a file has no syntax tree: `UNPARSABLE`, `TOO_DEEP` or `UNSUPPORTED`."""
    if faulty_line(source):
        return UNPARSABLE
    plain = rewritten(normalized(source))
    if not plain:  # Even the recognizer's stack ran out.
        return TOO_DEEP
    return TOO_DEEP if Reparser().finds_too_deep(plain.text) else UNSUPPORTED
