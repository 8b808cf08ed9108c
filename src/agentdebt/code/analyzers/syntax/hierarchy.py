"""The inheritance tree of a state's classes."""

from collections import defaultdict
from collections.abc import Mapping

from agentdebt.code.analyzers.type_resolution import Type


class Hierarchy:
    """Each class's superclass and subclasses, kept current as they change."""

    def __init__(self) -> None:
        self._parents: dict[Type, Type] = {}
        self._children: dict[Type, set[Type]] = defaultdict(set)

    def update(self, parents: Mapping[Type, Type | None]) -> set[Type]:
        """Set these superclasses, and return the classes whose depth or children may differ."""
        moved, affected = [], set()
        for child, parent in parents.items():
            if parent != self._parents.get(child):
                moved.append(child)
                if former := self._parents.pop(child, None):
                    self._children[former].discard(child)
                    affected.add(former)
                if parent:
                    self._parents[child] = parent
                    self._children[parent].add(child)
                    affected.add(parent)
        below = set(moved)
        for child in moved:  # grows as descendants are met
            fresh = self._children.get(child, set()) - below
            moved += fresh
            below |= fresh
        return affected | below

    def depth(self, child: Type) -> int:
        """Return the class's depth of inheritance, which is 1 for a child of Object.

        A superclass from a library counts as a child of Object. A cycle, which is no valid Java, is
        followed once.
        """
        line = {child}
        while child in self._parents and (child := self._parents[child]) not in line:
            line.add(child)
        return len(line)

    def children(self, parent: Type) -> int:
        """Count the class's direct subclasses."""
        return len(self._children.get(parent, ()))
