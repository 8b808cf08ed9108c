"""The syntax of types, annotations and modifiers."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

from agentdebt.code.languages.java.syntax.cursor import LATEST, NO_TYPE_NAMES, Cursor
from agentdebt.code.languages.java.syntax.lexer import NAME, PRIMITIVES

MODIFIERS = frozenset(
    (
        *("public", "protected", "private", "abstract", "static", "final", "strictfp", "default"),
        *("synchronized", "native", "transient", "volatile", "sealed", "non-sealed"),
    )
)
VARIABLE_NAMES = (NAME, "_")

_AFTER_SEALED = MODIFIERS | {"@", "class", "interface"}
# Old Java allowed such types. But `var a, b;` is a mistake, unless the file knows that class.
_HARDLY_TYPES = ("var", "assert", "enum", "_")


class Types(Cursor, ABC):
    holder: int | None = None  # the first token of the class that is being read

    @abstractmethod
    def conditional(self, lambdas: bool = True) -> object: ...

    def type(self) -> None:
        self.element_type()
        self.dimensions()

    def reference_type(self) -> None:
        self.type()
        self.require(self.peek(-1) not in PRIMITIVES)

    def element_type(self) -> None:
        self.type_annotations()
        if self.peek() in PRIMITIVES:
            self.at += 1
        else:
            self.class_type()

    def class_type(self, diamond: bool = False) -> None:
        self.type_annotations()
        if self.peek(1) in (".", "<"):
            self.name()
        else:
            self.type_name()
        while True:
            if diamond and self.peek() == "<" and self.peek(1) == ">":
                self.since(7)
                self.at += 2
                return
            self.type_arguments()
            if self.peek() != "." or self.peek(1) not in (NAME, "@"):
                return
            self.at += 1
            self.type_annotations()
            self.name()

    def type_name(self) -> str:
        word = self.words[self.at]
        self.require(self.version <= NO_TYPE_NAMES.get(word, LATEST))
        self.require(word not in _HARDLY_TYPES or word in self._known_types)
        return self.name()

    def variable_type(self) -> bool:
        """Read the type of a local variable, and return whether it is `var`."""
        if self.version >= 10 and self.peek(1) in VARIABLE_NAMES and self.take_word("var"):
            return True
        self.type()
        return False

    def variable_name(self) -> None:
        if self.peek() == "_":
            self.since(22)
            self.at += 1
        else:
            self.name()

    def dimensions(self) -> bool:
        start = self.at
        while self.peek() in ("[", "@") and self.attempt(self._dimension):
            pass
        return self.at > start

    def type_arguments(self) -> None:
        if self.take("<"):
            self.since(5)
            self.listed(self._type_argument)
            self.expect(">")

    def type_parameters(self) -> bool:
        if not self.take("<"):
            return False
        self.since(5)
        self.listed(self._type_parameter)
        self.expect(">")
        return True

    def modifiers(self, allowed: Collection[str] = ("final",)) -> set[str]:
        """Read modifiers and annotations, and return the modifiers."""
        found: set[str] = set()
        while True:
            if self._at_annotation():
                self.annotation()
                continue
            modifier = self.peek() if self.peek() != NAME else self._sealing()
            if modifier not in allowed:
                return found
            self.require(modifier not in found)
            found.add(modifier)
            self.at += 3 if modifier == "non-sealed" else 1

    def type_annotations(self) -> None:
        """Read a type's annotations, and move them before the class.

        The grammar knows few of their places, and before the class their types still count as used.
        """
        while self._at_annotation():
            with self.hidden(moved_to=self.holder):
                self.annotation()

    def annotation(self) -> None:
        self.since(5)
        self.expect("@")
        self.qualified_name()
        if self.peek() != "(":
            return
        if self.peek(2) == "=":
            self.enclosed(self._element)
        elif self.peek(1) == ")":
            self.at += 2
        else:
            self.at += 1
            self.element_value()
            self.expect(")")

    def element_value(self) -> None:
        if self.peek() == "@":
            self.annotation()
        elif self.peek() == "{":
            self.braced(self.element_value)
        else:
            self.conditional()

    @cached_property
    def _known_types(self) -> set[str]:
        """Return the words that the file may declare or import as types."""
        before_types = "class", "interface", "enum", "."
        return {word for before, word in pairwise(self.words) if before in before_types}

    def _element(self) -> None:
        self.name()
        self.expect("=")
        self.element_value()

    def _at_annotation(self) -> bool:
        return self.kinds[self.at] == "@" and self.peek(1) != "interface"

    def _sealing(self) -> str:
        """Return `sealed` or `non-sealed` if the next name starts that modifier, or else `NAME`."""
        if self.version < 17:
            return NAME
        if self.words[self.at] == "sealed" and self.peek(1) in _AFTER_SEALED:
            return "sealed"
        joined = self.words[self.at : self.at + 3] == ("non", "-", "sealed")
        return "non-sealed" if joined and not any(self.gaps[self.at + 1 : self.at + 3]) else NAME

    def _dimension(self) -> bool:
        self.type_annotations()
        return self.take("[") and self.take("]")

    def _type_argument(self) -> None:
        self.type_annotations()
        if not self.take("?") or self.take("extends") or self.take("super"):
            self.reference_type()

    def _type_parameter(self) -> None:
        self.type_annotations()
        self.type_name()
        if self.take("extends"):
            self.listed(self.class_type, "&")
