"""The Java grammar."""

import re
from bisect import bisect_left

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Tree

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


class Reparser:
    """Parses versions of a file in a row three times faster, by reusing the last one's tree.

    That tree is edited in place, so a root is good only until the next call.
    """

    def __init__(self) -> None:
        self._last: tuple[bytes, Tree] | None = None

    def syntax_tree(self, source: bytes) -> Node | None:
        """The tree's root, or None if the source is no compilation unit."""
        parser = Parser(JAVA)
        tree = self._last and parser.parse(source, _edited(*self._last, source))
        # Recovery from errors depends on the old tree, so only a fresh parse may find one.
        if not tree or tree.root_node.has_error:
            tree = parser.parse(source)
        root = tree.root_node
        if root.has_error:
            self._last = None
            return None
        self._last = source, tree
        shape = "".join(_TOP_LEVEL.get(child.type, "?") for child in root.named_children)
        return root if _COMPILATION_UNIT.fullmatch(shape) else None


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    start = _common_length(old, new)
    kept = _common_length(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - kept, len(new) - kept
    tree.edit(
        start, old_end, new_end, _point(old, start), _point(old, old_end), _point(new, new_end)
    )
    return tree


def _common_length(first: bytes, second: bytes) -> int:
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda length: first[:length] != second[:length])


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
