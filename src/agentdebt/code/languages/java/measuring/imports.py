"""What a name in a file may stand for, before the other files are known."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from agentdebt.code.languages.java.declaration import child, type_name

# Marks a name that is known in full. Any other may lie in any of its file's `scopes`.
QUALIFIED = "."


class Import(NamedTuple):
    """One import declaration."""

    name: str  # without any asterisk
    is_static: bool
    is_wildcard: bool


def read_import(node: Node) -> Import:
    name = type_name(child(node, "scoped_identifier", "identifier"))
    is_static = any(part.type == "static" for part in node.children)
    return Import(name, is_static, bool(child(node, "asterisk")))


class Imports:
    """One file's imports, which resolve its names as far as that file alone can."""

    def __init__(self, declarations: Iterable[Import], package: str, classes: Collection[str]):
        """Read the imports. `package` ends with a dot or is empty; `classes` are the file's own."""
        self.scopes = [package]
        self.types: list[str] = []  # that an import names
        self._package, self._classes = package, classes
        self._simple_names = {name.rpartition(".")[2] for name in classes}
        self._single: dict[str, str] = {}
        self._static: dict[str, str] = {}
        self._static_wildcards: list[str] = []
        for declaration in declarations:
            self._add(*declaration)

    def type(self, name: str, within: str) -> str:
        """Return a type's name, qualified if possible, as it is meant in the class `within`."""
        head, dot, rest = name.partition(".")
        holder = f"{within}." if head in self._simple_names else self._package
        while holder + head not in self._classes and len(holder) > len(self._package):
            holder = holder[: holder.rfind(".", 0, -1) + 1]
        if holder + head in self._classes:
            return QUALIFIED + holder + name
        if head in self._single:
            return QUALIFIED + self._single[head] + dot + rest
        return QUALIFIED + name if dot and head[0].islower() else name

    def holders(self, methods: Collection[str]) -> set[str]:
        """Return the types from which static imports may bring in these methods."""
        named = {self._static[name] for name in methods if name in self._static}
        unexplained = any(name not in self._static for name in methods)
        return named.union(self._static_wildcards if unexplained else ())

    def _add(self, name: str, static: bool, is_wildcard: bool) -> None:
        holder, _, simple = name.rpartition(".")
        if is_wildcard:
            self.scopes.append(f"{name}.")
            self._static_wildcards += [QUALIFIED + name] * static
            self.types += [QUALIFIED + name] * static
            return
        self._single[simple] = holder if static and _is_constant(simple) else name
        if static:
            self._static[simple] = QUALIFIED + holder
        self.types.append(QUALIFIED + (holder if static else name))


@lru_cache(10_000)
def leading_type(qualifier: str) -> str | None:
    """Return the type that starts a dotted name, going by Java's conventions for capitals.

    For `a.b.Outer.Inner.FIELD.c` that is `a.b.Outer.Inner`.
    """
    names = qualifier.split(".")
    first = next((at for at, name in enumerate(names) if name[:1].isupper()), None)
    if first is None or (first == 1 and _is_constant(names[1])):
        return None
    end = first + 1
    while end < len(names) and names[end][:1].isupper() and not _is_constant(names[end]):
        end += 1
    return ".".join(names[:end])


def _is_constant(name: str) -> bool:
    return len(name) > 1 and name.isupper()
