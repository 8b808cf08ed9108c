"""Parsing Java with tree-sitter, incrementally and within limits."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Tree

from agentdebt.code.languages.java.syntax.recognizer import faulty_line, rewritten
from agentdebt.code.languages.java.tokens import normalized, tokens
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
# The deepest syntax tree. Time grows with the square of the depth, which queries count in 16 bits.
MOST_LEVELS = 5000
_BRACKETS, _STRAYS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}")), 50
_PROBE, _WORTH_SPLITTING = 300, 3000  # bytes


class Reparser:
    """A parser that reuses its last tree, which is several times faster for versions of one file.

    That tree is edited in place, so a root is valid only until the next call.
    """

    def __init__(self) -> None:
        self._last: tuple[bytes, Tree] | None = None

    def syntax_tree(self, source: bytes) -> Node | None:
        """Return the tree's root, or None if the source is no compilation unit or is too deep."""
        tree = self._last and _parse_without_errors(source, _edited(*self._last, source))
        # Recovery from errors depends on the old tree, so only a fresh parse may find one.
        tree = tree or _parse_without_errors(source)
        self._last = (source, tree) if tree else None
        if not tree:
            return None
        root = tree.root_node
        shape = "".join(_TOP_LEVEL.get(child.type, "?") for child in root.named_children)
        return root if _COMPILATION_UNIT.fullmatch(shape) and not _is_too_deep(root) else None


def why_unread(source: bytes) -> str:
    """Return why a file has no syntax tree: `UNPARSABLE`, `TOO_DEEP` or `UNSUPPORTED`."""
    if faulty_line(source):
        return UNPARSABLE
    plain = rewritten(normalized(source))
    if not plain:  # Even the recognizer's stack ran out.
        return TOO_DEEP
    tree = _parse_without_errors(plain.text)
    return TOO_DEEP if tree and _is_too_deep(tree.root_node) else UNSUPPORTED


def _parse_without_errors(source: bytes, old: Tree | None = None) -> Tree | None:
    # A model that repeats itself leaves such a file, and the parser may take hours to recover.
    if _is_unbalanced(source) and _is_unbalanced(tokens(source)):
        return None
    tree = Parser(GRAMMAR).parse(source, old) if old else Parser(GRAMMAR).parse(source)
    return None if tree.root_node.has_error else tree


def _is_unbalanced(text: bytes | tuple[bytes, ...]) -> bool:
    return any(abs(text.count(left) - text.count(right)) > _STRAYS for left, right in _BRACKETS)


def _is_too_deep(root: Node) -> bool:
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


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    """Tell the old text's tree where the new text differs, and return it.

    Edits go from the top, so the tree already agrees with `new` before each.
    """
    done, point = 0, (0, 0)
    for start, removed, added in _differences(old, new, 0):
        point, done = _after(point, new[done:start]), start
        ends = start + len(removed), start + len(added)
        tree.edit(start, *ends, point, _after(point, removed), _after(point, added))
    return tree


def _differences(old: bytes, new: bytes, offset: int) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each difference as its offset in the new text, its old bytes and its new bytes.

    A long difference is split at a piece from its middle that both texts have.
    """
    start = _common_length(old, new, lambda text, length: text[:length])
    old, new = old[start:], new[start:]
    kept = _common_length(old, new, lambda text, length: text[-length:])
    old, new = old[: len(old) - kept], new[: len(new) - kept]
    middle = len(old) // 2
    twin = new.find(old[middle : middle + _PROBE]) if len(old) > _WORTH_SPLITTING else -1
    if twin >= 0:
        yield from _differences(old[:middle], new[:twin], offset + start)
        yield from _differences(old[middle:], new[twin:], offset + start + twin)
    elif old or new:
        yield offset + start, old, new


def _common_length(first: bytes, second: bytes, end: Callable[[bytes, int], bytes]) -> int:
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda n: end(first, n) != end(second, n))


def _after(point: tuple[int, int], text: bytes) -> tuple[int, int]:
    """Return the row and column at which a text ends, if it starts at `point`."""
    rows = text.count(b"\n")
    return point[0] + rows, len(text) - text.rfind(b"\n") - 1 + (0 if rows else point[1])
