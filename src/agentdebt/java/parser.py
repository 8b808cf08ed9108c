"""The Java grammar."""

import re

import tree_sitter_java
from tree_sitter import Language, Node, Parser

JAVA = Language(tree_sitter_java.language())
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


def syntax_tree(source: bytes) -> Node | None:
    """The tree's root, or None if the source is no compilation unit."""
    root = Parser(JAVA).parse(source).root_node
    if root.has_error:
        return None
    shape = "".join(_TOP_LEVEL.get(child.type, "?") for child in root.named_children)
    return root if _COMPILATION_UNIT.fullmatch(shape) else None
