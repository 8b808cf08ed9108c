"""The surface of a class file: all that can change how another source file compiles."""

import struct
from functools import lru_cache
from typing import NamedTuple

from agentdebt.code.builds.workbench import CannotJudgeError

_PRIVATE, _SYNCHRONIZED, _INTERFACE, _SYNTHETIC, _ANNOTATION, _ENUM = 2, 32, 512, 4096, 8192, 16384
# The sizes of the constant pool's entries after their tags. A text, with tag 1, gives its own.
_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4}
_TEXT, _CLASS, _STRING = 1, 7, 8


class Member(NamedTuple):
    name: bytes
    flags: int
    details: tuple[object, ...]  # its type, generic type, exceptions and constant value

    @property
    def is_private(self) -> bool:
        return bool(self.flags & _PRIVATE)


class Surface(NamedTuple):
    supertypes: tuple[bytes, ...]  # such as `java/lang/Object`
    header: tuple[object, ...]  # all else but the members
    members: frozenset[Member]
    is_interface: bool
    is_enum: bool


@lru_cache(4096)
def surface_of(class_file: bytes) -> Surface:
    try:
        return _Reader(class_file).surface()
    except (IndexError, struct.error):  # An annotation processor may write anything.
        raise CannotJudgeError("the compiler has left a class file that cannot be read") from None


class _Reader:
    """Reads a class file as chapter 4 of the JVM's specification lays it out."""

    def __init__(self, content: bytes) -> None:
        self._content, self._at = content, 8
        self._pool: list[tuple[int, bytes]] = [(0, b"")]
        count = self._number()
        while len(self._pool) < count:
            tag = self._take(1)[0]
            self._pool.append(
                (tag, self._take(self._number() if tag == _TEXT else _SIZES.get(tag, 2)))
            )
            if _SIZES.get(tag) == 8:
                self._pool.append((0, b""))

    def surface(self) -> Surface:
        flags, own, parent = self._number(), self._number(), self._number()
        interfaces = [self._number() for _ in range(self._number())]
        fields, methods = self._members(), self._members()
        attributes = self._attributes()
        nested = struct.iter_unpack(">4H", attributes.get(b"InnerClasses", b"")[2:])
        header = (
            flags,
            [nested_flags for name, _, _, nested_flags in nested if name == own],
            self._constants(attributes.get(b"Signature", b"")),
            self._constants(attributes.get(b"PermittedSubclasses", b"")[2:]),
            b"Record" in attributes and fields,  # Patterns go by their order.
            flags & _ANNOTATION and self._content,  # Its own annotations and its defaults count.
        )
        visible = (
            m for m in fields + methods if not m.flags & _SYNTHETIC and m.name != b"<clinit>"
        )
        supertypes = tuple(map(self._constant, (parent, *interfaces)))
        kinds = bool(flags & _INTERFACE), bool(flags & _ENUM)
        return Surface(supertypes, header, frozenset(visible), *kinds)

    def _members(self) -> list[Member]:
        members = []
        for _ in range(self._number()):
            flags, name, descriptor = self._number(), self._number(), self._number()
            attributes = self._attributes()
            details = (
                self._constant(descriptor),
                self._constants(attributes.get(b"Signature", b"")),
                self._constants(attributes.get(b"Exceptions", b"")[2:]),
                self._constants(attributes.get(b"ConstantValue", b"")),
            )
            members.append(Member(self._constant(name), flags & ~_SYNCHRONIZED, details))
        return members

    def _attributes(self) -> dict[bytes, bytes]:
        count = self._number()
        return {self._constant(self._number()): self._take(self._number(4)) for _ in range(count)}

    def _constants(self, indexes: bytes) -> tuple[bytes, ...]:
        return tuple(self._constant(index) for (index,) in struct.iter_unpack(">H", indexes))

    def _constant(self, index: int) -> bytes:
        tag, content = self._pool[index]
        return self._pool[int.from_bytes(content)][1] if tag in (_CLASS, _STRING) else content

    def _number(self, size: int = 2) -> int:
        return int.from_bytes(self._take(size))

    def _take(self, size: int) -> bytes:
        self._at += size
        if self._at > len(self._content):
            raise IndexError(self._at)
        return self._content[self._at - size : self._at]
