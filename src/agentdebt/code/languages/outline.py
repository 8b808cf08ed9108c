"""The outline of a source file in any language: its entities and their parts."""

from collections.abc import Hashable, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

LEVELS = ("package", "class", "method")
# These stand for a class that is named after its file, and for a package that is named after its
# folders, until `Language.named` is given the path.
IMPLICIT, IMPLICIT_PACKAGE = "(implicit)", "(implicit package)"
DEFAULT_PACKAGE = "(default)"  # of a file that is in none


class Owner(NamedTuple):
    """The package, class and method that a piece of source belongs to."""

    package: str
    type: str
    method: str | None = None

    def entities(self) -> Iterator[tuple[str, str]]:
        """Yield each level with the name of its entity, from the outermost to the innermost."""
        yield "package", self.package
        yield "class", self.type
        if self.method:
            yield "method", f"{self.type}#{self.method}"


class ClassPart(NamedTuple):
    """A piece of a class that is compared as a whole: its header, a method, or another member."""

    owner: Owner
    text: bytes
    start: int  # byte offset
    lines: range  # from 1
    # Where it stands among its owner's parts, in a language in which moving it changes the code.
    position: Hashable = None


class Outline(NamedTuple):
    """What one file declares: its package, its classes, and their parts."""

    package: str
    classes: list[tuple[Owner, range]]  # with their lines; outer before nested
    parts: list[ClassPart]


def cut(source: bytes, parts: Iterable[ClassPart], start: int = 0) -> list[tuple[int, bytes]]:
    """Cut the source from `start` into its parts and what lies between, each with its end."""
    pieces = []
    for _, text, at, _, _ in sorted(parts, key=attrgetter("start")):
        if at > start:
            pieces.append((at, source[start:at]))
        if (end := at + len(text)) > start:
            pieces.append((end, text if at >= start else source[start:end]))
            start = end
    return [*pieces, (len(source), source[start:])] if start < len(source) else pieces
