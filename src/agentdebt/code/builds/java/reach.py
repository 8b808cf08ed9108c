"""Which source files must be compiled again, after some classes have changed.

A change within a method's body reaches nothing. One of a class's surface reaches the files that
could now compile differently, and a few more; where that is hard to tell, it reaches all.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from agentdebt.code.builds.java.class_files import Member, Surface, surface_of
from agentdebt.code.builds.java.javac import Classes

_LOCAL = re.compile(r"\$\d")  # An anonymous or local class is known to its own file alone.
_IMPLIED = {b"iterator", b"close"}  # Loops and `try` call these without their names.
_ESCAPED_LETTER = re.compile(rb"\\u+00[3-7]")


class _Clue(NamedTuple):
    """What shows that a file may be affected. An empty part holds for every file."""

    words: frozenset[bytes] = frozenset()  # It has one of these names,
    types: frozenset[bytes] = frozenset()  # and it or its classes refer to one of these classes.


def reached(
    before: Classes, after: Classes, files: Mapping[str, Classes], read: Callable[[str], bytes]
) -> set[str]:
    """Return which of the files, each given with its classes, the change can affect."""
    clues: list[_Clue] = []
    heirs: set[bytes] = set()
    for path in {path for path, _ in before.items() ^ after.items()}:
        if not path.endswith(".class") or _LOCAL.search(path):
            continue
        name = path.removesuffix(".class").encode()
        if not name.isascii():
            return set(files)
        if path not in before or path not in after:
            clues += _of_a_whole_class(name, after)
            continue
        old, new = surface_of(before[path]), surface_of(after[path])
        if _reaches_all(old, new):
            return set(files)
        if changed := old.members ^ new.members:
            family = _with_subclasses(name, before)
            clues += _of_members(family, old, new)
            heirs |= set() if all(member.is_private for member in changed) else family
    inheriting = {f"{name.decode(errors='replace')}.class" for name in heirs}
    return {
        path
        for path, classes in (files.items() if clues else ())
        if not inheriting.isdisjoint(classes) or _shows(clues, read(path), classes)
    }


def _reaches_all(old: Surface, new: Surface) -> bool:
    """Tell whether even a file that names neither the class nor a member can be affected.

    It may call a method that throws the class, or pass a lambda to one that takes it.
    """
    if (old.supertypes, old.header) != (new.supertypes, new.header):
        return True
    is_foreign = not all(member.name.isascii() for member in old.members ^ new.members)
    return is_foreign or (old.is_interface and old.members != new.members)


def _of_a_whole_class(name: bytes, after: Classes) -> list[_Clue]:
    """Return the clues for a class that has come or gone. A new one may hide another's name."""
    package, words = name.rpartition(b"/")[0], {_simple(name)}
    if not any(path.rpartition("/")[0] == package.decode() for path in after):
        words.add(_simple(package))  # An import of the whole package now fails.
    return [_Clue(words=frozenset(words)), _Clue(types=frozenset([name]))]


def _of_members(family: frozenset[bytes], old: Surface, new: Surface) -> list[_Clue]:
    def names(members: Iterable[Member]) -> frozenset[bytes]:
        found = {member.name for member in members}
        return frozenset(found | set(map(_simple, family)) if b"<init>" in found else found)

    gone, added = names(old.members - new.members), names(new.members - old.members)
    # A constant, or a call in dead code, leaves no trace in a class. So a name is enough.
    clues = [_Clue(words=gone)] if gone else []
    if old.is_enum or _IMPLIED & (gone | added):
        return [*clues, _Clue(types=family)]
    return [*clues, _Clue(added, family)] if added else clues


def _with_subclasses(name: bytes, classes: Classes) -> frozenset[bytes]:
    family, waiting = {name}, [name]
    while waiting:
        parent = waiting.pop()
        for path, content in classes.items():
            is_class = parent in content and path.endswith(".class")
            if is_class and parent in surface_of(content).supertypes:
                own = path.removesuffix(".class").encode()
                waiting += [] if own in family else [own]
                family.add(own)
    return frozenset(family)


def _shows(clues: list[_Clue], source: bytes, classes: Classes) -> bool:
    def refers_to(name: bytes) -> bool:
        return _has_word(source, _simple(name)) or any(name in own for own in classes.values())

    return bool(_ESCAPED_LETTER.search(source)) or any(
        (not clue.words or any(_has_word(source, word) for word in clue.words))
        and (not clue.types or any(map(refers_to, clue.types)))
        for clue in clues
    )


def _has_word(source: bytes, word: bytes) -> bool:
    return word in source and bool(re.search(rb"(?<!\w)%s(?!\w)" % re.escape(word), source))


def _simple(name: bytes) -> bytes:
    return re.split(rb"[/$]", name)[-1]
