"""Syntax trees of tree-sitter in any language: their limits, and what a new version may skip."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Range

from agentdebt.code.languages.outline import Outline
from agentdebt.code.languages.reuse import Placed, Skipped, StandIn

# The deepest syntax tree. Time grows with the square of the depth, which queries count in 16 bits.
MOST_LEVELS = 5000
_BRACKETS, _STRAYS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}")), 50


class Parsed(NamedTuple):
    """A file's outline, with the syntax tree that it was made from."""

    source: bytes  # normalized; the outline's parts are cut from it
    root: Node
    outline: Outline
    # Of the outline's parts. One that the parser's last file had too may have no node.
    nodes: list[Node | None]
    places: list[Hashable]  # likewise; see `reuse`
    is_rewritten: bool = False  # If so, the tree is of a text that was made to suit the grammar.


class ReusingParser:
    """A parser that skips what its last file had too, which is most of a file's next version."""

    def __init__(
        self, grammar: Language, tokens: Callable[[bytes], tuple[bytes, ...]], stand_in: StandIn
    ) -> None:
        self._grammar, self._tokens, self._stand_in = grammar, tokens, stand_in
        self._last: tuple[bytes, list[Placed]] = b"", []

    def parse(
        self, source: bytes, outlined: Callable[[bytes, Node, Skipped], Parsed | None]
    ) -> Parsed | None:
        """Return what `outlined` makes of the source's tree, or None if it has no tree."""
        skipped, parsed = Skipped.since(*self._last, source, self._stand_in), None
        if skipped.ranges and (root := self.syntax_tree(skipped.text, skipped.ranges)):
            parsed = outlined(source, root, skipped)
        if not (parsed and skipped.is_taken):
            root = self.syntax_tree(source)
            parsed = outlined(source, root, Skipped()) if root else None
        if parsed:
            parts = zip(parsed.outline.parts, parsed.places, strict=True)
            self._last = source, sorted(parts, key=lambda placed: placed[0].start)
        return parsed

    def syntax_tree(self, source: bytes, ranges: Sequence[Range] = ()) -> Node | None:
        """Return the tree's root, or None if the grammar finds an error or the tree is too deep.

        If there are any `ranges`, only those are read.
        """
        root = self._without_errors(source, ranges)
        return root if root and not is_too_deep(root) else None

    def finds_too_deep(self, source: bytes) -> bool:
        """Tell whether the source has a tree without errors, and that tree is too deep."""
        root = self._without_errors(source, ())
        return bool(root and is_too_deep(root))

    def _without_errors(self, source: bytes, ranges: Sequence[Range]) -> Node | None:
        read = b"".join(source[own.start_byte : own.end_byte] for own in ranges) or source
        # A model that repeats itself leaves such a file, and the parser may take hours to recover.
        if is_unbalanced(read) and is_unbalanced(self._tokens(read)):
            return None
        root = Parser(self._grammar, included_ranges=list(ranges)).parse(source).root_node
        return None if root.has_error else root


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
