"""Syntax trees of tree-sitter in any language: their limits, and their reuse for a new version."""

from collections.abc import Callable

from tree_sitter import Language, Node, Parser, Tree

from agentdebt.core.git.differences import differences

# The deepest syntax tree. Time grows with the square of the depth, which queries count in 16 bits.
MOST_LEVELS = 5000
_BRACKETS, _STRAYS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}")), 50


class ReusingParser:
    """A parser that reuses its last tree, which is several times faster for versions of one file.

    That tree is edited in place, so a root is valid only until the next call.
    """

    def __init__(self, grammar: Language, tokens: Callable[[bytes], tuple[bytes, ...]]) -> None:
        self._grammar, self._tokens = grammar, tokens
        self._last: tuple[bytes, Tree] | None = None

    def syntax_tree(self, source: bytes) -> Node | None:
        """Return the tree's root, or None if the grammar finds an error or the tree is too deep."""
        tree = self._last and self._without_errors(source, edited(*self._last, source))
        # Recovery from errors depends on the old tree, so only a fresh parse may find one.
        tree = tree or self._without_errors(source)
        self._last = (source, tree) if tree else None
        return tree.root_node if tree and not is_too_deep(tree.root_node) else None

    def finds_too_deep(self, source: bytes) -> bool:
        """Tell whether the source has a tree without errors, and that tree is too deep."""
        tree = self._without_errors(source)
        return bool(tree and is_too_deep(tree.root_node))

    def _without_errors(self, source: bytes, old: Tree | None = None) -> Tree | None:
        # A model that repeats itself leaves such a file, and the parser may take hours to recover.
        if is_unbalanced(source) and is_unbalanced(self._tokens(source)):
            return None
        parser = Parser(self._grammar)
        tree = parser.parse(source, old) if old else parser.parse(source)
        return None if tree.root_node.has_error else tree


def is_unbalanced(text: bytes | tuple[bytes, ...]) -> bool:
    """Tell whether a text, or its tokens, leave so many brackets open that no parser should try."""
    return any(abs(text.count(left) - text.count(right)) > _STRAYS for left, right in _BRACKETS)


def is_too_deep(root: Node) -> bool:
    """Tell whether a tree has more than `MOST_LEVELS` levels.

    Only nodes with enough descendants to reach the limit are opened, and so nearly none.
    """
    level = [root]
    for left in reversed(range(MOST_LEVELS)):
        level = [
            child for node in level if node.descendant_count > left for child in node.named_children
        ]
        if not level:
            return False
    return True


def edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    """Tell the old text's tree where the new text differs, and return it.

    Edits go from the top, so the tree already agrees with `new` before each.
    """
    done, point = 0, (0, 0)
    for start, removed, added in differences(old, new):
        point, done = _after(point, new[done:start]), start
        ends = start + len(removed), start + len(added)
        tree.edit(start, *ends, point, _after(point, removed), _after(point, added))
    return tree


def _after(point: tuple[int, int], text: bytes) -> tuple[int, int]:
    """Return the row and column at which a text ends, if it starts at `point`."""
    rows = text.count(b"\n")
    return point[0] + rows, len(text) - text.rfind(b"\n") - 1 + (0 if rows else point[1])
