"""Which file or class each name in a state's Python files stands for, as files come and go."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, takewhile
from posixpath import basename, dirname
from sys import intern
from typing import Any

from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.links import LinkedClass, LinkedFile, Type
from agentdebt.code.languages.outline import IMPLICIT
from agentdebt.code.languages.python.measuring.imports import STAR, extended
from agentdebt.code.languages.python.measuring.memo import Memo
from agentdebt.code.languages.python.measuring.modules import INIT, Modules, submodule
from agentdebt.code.languages.python.measuring.reader import CLASS, FUNCTION, VARIABLE
from agentdebt.code.languages.python.measuring.standard_library import STANDARD_LIBRARY
from agentdebt.code.languages.python.names import names_of

# A name is known to stand for this if it is a variable, a module or of the standard library.
_NO_TYPE = Type("", None)
_MOST_STEPS = 60  # from import to import, so that no chain overflows the stack

Follow = Callable[[str], Type | None]  # from a reference
Search = Callable[[str, list[str]], Type | None]  # from a file and a dotted name in it


@dataclass
class _Written:
    """The part of a file's facts that stays in memory."""

    imported: list[str]
    names: dict[str, str]
    stars: list[str]
    classes: dict[str, tuple[list[str], list[str]]]  # each one's bases and references


_EMPTY = _Written([], {}, [], {})


class ImportResolver:
    """Resolves the names in a set of files, and again only where a change can matter."""

    def __init__(self, facts: FactStore) -> None:
        self._facts, self._memo = facts, Memo()
        self._modules = Modules(self._memo)
        self._written: dict[str, _Written] = {}
        self._edited: set[str] = set()
        self._changed: list[Hashable] = []  # the keys in the memo

    def put(self, path: str, blob: str | None) -> None:
        old, new = self._written.pop(path, None), blob and self._facts.part(blob, _written)
        if new:
            self._written[path] = new
        if old != new:
            self._edited.add(path)
            self._changed += () if old and new else self._modules.toggle(path)
            self._changed += _rebound(path, old or _EMPTY, new or _EMPTY)

    def relink(self) -> dict[str, LinkedFile | None]:
        edited, changed, self._edited, self._changed = self._edited, self._changed, set(), []
        stale = edited.union(key for key in self._memo.forget(changed) if isinstance(key, str))
        return {path: self._memo.watched(path, self._link, path) for path in stale}

    def _link(self, path: str) -> LinkedFile | None:
        if path not in self._written:
            return None
        written, folder = self._written[path], dirname(path)

        def ask(reference: str) -> Type | None:
            key = "reference", folder, reference
            return self._memo.answer(key, self._follow, folder, reference, self._kept)

        def find(reference: str) -> Type | None:
            if reference[0] != ":":
                return ask(reference)
            names = reference[1:].split(".")
            return self._bound(path, names, ask) or self._starred(path, names, ask)

        classes = {}
        for name, (bases, references) in written.classes.items():
            own = Type(name, path)
            parents = {_parent(base, find(base), own) for base in bases if base != ":object"}
            uses = frozenset(filter(None, map(find, references))) - {own, _NO_TYPE}
            classes[own] = LinkedClass(frozenset(parents), frozenset(), uses)
        imported = frozenset(self._imported(folder, written.imported))
        return LinkedFile(names_of(path).package, classes, imported - {path})

    def _imported(self, folder: str, references: Iterable[str]) -> Iterator[str]:
        """Yield the file of each import: `from a import b` is of `a.b` if that is a module."""
        for reference in references:
            module, _, name = reference.partition(":")
            path = name and self._modules.find(folder, submodule(module, name))
            if path := path or self._modules.find(folder, module):
                yield path

    def _follow(self, folder: str, reference: str, search: Search) -> Type | None:
        """Return the class that a reference leads to, or the module if it leads to a function."""
        module, _, dotted = reference.partition(":")
        names = dotted.split(".") if dotted else []
        while not (path := self._modules.find(folder, module)):
            if not names:
                return None if module.startswith(".") else _of_library(reference)
            module = submodule(module, names.pop(0))  # A package need have no file.
        return search(path, names) if names else _NO_TYPE

    def _kept(self, path: str, names: list[str]) -> Type | None:
        """Search once for all who ask. The steps are not kept: they depend on those before."""
        return self._memo.answer(("search", path, *names), self._search, set(), 0, path, names)

    def _search(
        self, seen: set[tuple[str, str]], steps: int, path: str, names: list[str]
    ) -> Type | None:
        """Return what a dotted name stands for in a file, or else in the modules of its package.

        `seen` has the files and names that have been tried, since imports may form a cycle.
        """
        if steps > _MOST_STEPS:
            return None
        follow = partial(self._follow, dirname(path), search=partial(self._search, seen, steps + 1))
        if (path, names[0]) not in seen:
            seen.add((path, names[0]))
            self._memo.note(("bound", path, names[0]))
            self._memo.note(("bound", path, STAR))
            if found := self._bound(path, names, follow) or self._starred(path, names, follow):
                return found
        return follow(f".{names[0]}:{'.'.join(names[1:])}") if basename(path) == INIT else None

    def _bound(self, path: str, names: list[str], follow: Follow) -> Type | None:
        """Return what a dotted name stands for if the file itself defines or imports its start."""
        own = self._written[path].names
        bound = own.get(names[0])
        if bound == CLASS:
            name = names[0]
            for inner in takewhile(own.__contains__, accumulate(names, "{}.{}".format)):
                name = inner
            return Type(f"{IMPLICIT}.{name}", path)
        if bound in (FUNCTION, VARIABLE):
            return Type(IMPLICIT, path) if bound == FUNCTION else _NO_TYPE
        return follow(extended(bound, names[1:])) if bound else None

    def _starred(self, path: str, names: list[str], follow: Follow) -> Type | None:
        """Return what a dotted name stands for if `import *` brings it from one of the files."""
        for star in reversed(self._written[path].stars):
            if self._modules.find(dirname(path), star[:-1]) and (
                found := follow(extended(star, names))
            ):
                return found
        return None


def _written(facts: Mapping[str, Any]) -> _Written:
    classes = {
        each["name"]: (each["bases"], [*map(intern, each["references"])])
        for each in facts["classes"]
    }
    return _Written(facts["imported"], facts["names"], facts["stars"], classes)


def _rebound(path: str, old: _Written, new: _Written) -> Iterator[Hashable]:
    """Yield the keys of the names that another version of a file binds differently."""
    for name, _ in old.names.items() ^ new.names.items():
        yield "bound", path, name.partition(".")[0]
    if old.stars != new.stars:
        yield "bound", path, STAR


def _parent(base: str, found: Type | None, child: Type) -> Type:
    """Return a superclass. One that is no class of these files counts as a library's."""
    return (
        found
        if found and found.path and found.name != IMPLICIT and found != child
        else Type(base, None)
    )


def _of_library(reference: str) -> Type:
    """Return a library's class, going by capitals, or the library itself for a function."""
    names = reference.replace(":", ".").rstrip(".").split(".")
    if names[0] in STANDARD_LIBRARY:
        return _NO_TYPE
    for at, name in enumerate(names[1:], 2):
        if name[:1].isupper():
            is_constant = len(name) > 1 and name.isupper()
            return _NO_TYPE if is_constant else Type(".".join(names[:at]), None)
    return Type(names[0], None)
