"""Which class each name in a state's files stands for, kept current as files come and go."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from posixpath import commonpath
from sys import intern
from typing import Any

from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.links import LinkedClass, LinkedFile, Type, files_of
from agentdebt.code.languages.java.measuring.imports import QUALIFIED

_JDK = ("java.", "javax.")
_NESTED = re.compile(r"(.*\.)?[A-Z][^.]*\.[^.]+")
_RECENT_NAMES = 100_000


class _Name:
    """A type's name as a file spells it, with all that follows from the spelling alone."""

    __slots__ = "asks", "is_qualified", "library", "parts"

    def __init__(self, spelled: str) -> None:
        self.is_qualified = spelled.startswith(QUALIFIED)
        self.parts = parts = [spelled.removeprefix(QUALIFIED)]
        while _NESTED.fullmatch(parts[-1]):  # `Outer.Inherited` falls back on `Outer`.
            parts.append(parts[-1].rpartition(".")[0])
        # Only a class with one of these as its full or its simple name can be meant.
        self.asks = parts if self.is_qualified else [*map(_simple, parts)]
        is_known = self.is_qualified and not parts[0].startswith(_JDK)
        self.library = Type(parts[0], None) if is_known else None


_name = lru_cache(_RECENT_NAMES)(_Name)


@dataclass
class _Written:
    """The part of a file's facts that stays in memory."""

    package: str
    scopes: list[str]
    names: dict[str, _Name]  # all that it mentions
    classes: dict[str, tuple[str | None, list[str], list[str]]]
    asks: frozenset[str] = field(compare=False)
    # Its last path, what its names stood for, and the result, which other states mostly share.
    last: tuple[str, list[Type | None], LinkedFile] | None = field(default=None, compare=False)


_NOTHING = _Written("", [], {}, {}, frozenset())


class TypeResolver:
    """Resolves the type names in a set of files, and again only where a change can matter."""

    def __init__(self, facts: FactStore) -> None:
        self._facts = facts
        self._written: dict[str, _Written] = {}
        self._declared: dict[str, dict[str, Type]] = {}  # by class and path
        self._askers: dict[str, set[str]] = defaultdict(set)  # paths, by full or simple name
        self._stale: set[str] = set()

    def put(self, path: str, blob: str | None) -> None:
        old, new = self._written.pop(path, _NOTHING), _NOTHING
        if blob:
            new = self._written[path] = self._facts.part(blob, _written)
        if old == new:
            return
        self._stale.add(path)
        for asked in old.asks - new.asks:
            self._askers[asked].discard(path)
        for asked in new.asks - old.asks:
            self._askers[asked].add(path)
        for name in old.classes.keys() ^ new.classes.keys():
            declared = self._declared.setdefault(name, {})
            if not declared.pop(path, None):
                declared[path] = Type(name, path)
            self._stale.update(self._askers.get(name, ()), self._askers.get(_simple(name), ()))

    def relink(self) -> dict[str, LinkedFile | None]:
        stale, self._stale = self._stale, set()
        return {path: self._link(path) if path in self._written else None for path in stale}

    def _link(self, path: str) -> LinkedFile:
        written = self._written[path]
        found = [self._find(name, written.scopes, path) for name in written.names.values()]
        if not (last := written.last) or last[0] != path or last[1] != found:
            last = written.last = path, found, _linked(path, written, found)
        return last[2]

    def _find(self, name: _Name, scopes: list[str], user: str) -> Type | None:
        """Return the first class that a name may stand for, in Java's order."""
        for scope in ("",) if name.is_qualified else scopes:
            for part in name.parts:
                if declared := self._declared.get(scope + part):
                    if len(declared) > 1:
                        return declared[_nearest(declared, user)]
                    (only,) = declared.values()
                    return only
        return name.library


def _written(facts: Mapping[str, Any]) -> _Written:
    classes = {
        each["name"]: (each["superclass"], each["interfaces"], [*map(intern, each["references"])])
        for each in facts["classes"]
    }
    spelled = set(facts["mentioned"])
    for superclass, interfaces, references in classes.values():
        spelled.update(interfaces, references, [superclass] if superclass else ())
    names = {own: _name(own) for own in spelled}
    asks = frozenset(chain.from_iterable([name.asks for name in names.values()]))
    return _Written(facts["package"], facts["scopes"], names, classes, asks)


def _linked(path: str, written: _Written, found: list[Type | None]) -> LinkedFile:
    """Return a file's links, given what each of its names stands for."""
    type_of = dict(zip(written.names, found, strict=True)).__getitem__
    classes = {}
    for name, (superclass, interfaces, references) in written.classes.items():
        own = Type(name, path)
        parent = superclass and (type_of(superclass) or _outside(superclass))
        classes[own] = LinkedClass(
            frozenset([parent] if parent else []),
            frozenset(filter(None, map(type_of, interfaces))),
            frozenset(filter(None, map(type_of, references))) - {own},
        )
    return LinkedFile(written.package, classes, files_of(filter(None, found)) - {path})


def _simple(name: str) -> str:
    return name.rpartition(".")[2]


def _nearest(paths: Iterable[str], user: str) -> str:
    """Return the path that is nearest to `user`, of those that declare the same class.

    Several modules may do that, and so may an agent's scratch copies.
    """
    return min(paths, key=lambda path: (-len(commonpath([path, user])), path))


def _outside(superclass: str) -> Type | None:
    return None if superclass in ("Object", ".java.lang.Object") else Type(superclass, None)
