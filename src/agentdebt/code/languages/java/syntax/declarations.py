"""The syntax of a file, and of its classes and their members."""

from agentdebt.code.languages.java.syntax.lexer import END, NAME
from agentdebt.code.languages.java.syntax.rewriting import WRAPPER, disguised
from agentdebt.code.languages.java.syntax.statements import Statements
from agentdebt.code.languages.java.syntax.types import MODIFIERS
from agentdebt.code.languages.outline import IMPLICIT

_ANNOTATION = "@"
_INTERFACES = ("interface", _ANNOTATION)


class Declarations(Statements):
    def compilation_unit(self) -> None:
        has_package = self.attempt(self._package)
        if has_package:
            self.qualified_name()
            self.expect(";")
        self._semicolons()
        while self.take("import"):
            self._import()
            self._semicolons()
        if not has_package and self.attempt(self._module_start):
            self._module()
            self.expect(END)
            return
        first = self.holder = self.at
        members = []
        while self.peek() != END:
            start = self.at
            modifiers = self.modifiers(MODIFIERS)
            if self.at_class():
                self.class_declaration(start, modifiers)
            else:
                self.require(not has_package)
                members.append((start, self._method_or_field("class", None, modifiers)))
            self._semicolons()
        if members:
            self._implicit_class(first, members)

    def class_declaration(self, start: int, modifiers: set[str]) -> None:
        """Read the declaration of a class, whose modifiers began at `start`."""
        outer, self.holder = self.holder, start
        kind = self.words[self.at]
        self.at += 1
        if kind == _ANNOTATION:  # To the grammar, `@interface` is one token.
            self.replace(self.at - 1, "@interface")
            with self.hidden():
                self.expect("interface")
        name = self.type_name()
        if kind in ("class", "interface", "record"):
            self.type_parameters()
        if kind == "record":
            self.enclosed(self._component)
        if kind == "class" and self.take("extends"):
            self.class_type()
        if kind != _ANNOTATION and self.take("extends" if kind == "interface" else "implements"):
            self.listed(self.class_type)
        if "sealed" in modifiers and self.take_word("permits"):
            self.listed(self.class_type)
        self.expect("{")
        if kind == "enum":
            self._constants()
        self._members(kind, name)
        self.holder = outer

    def anonymous_class(self) -> None:
        self.expect("{")
        self._members("class", None)

    def _implicit_class(self, first: int, members: list[tuple[int, str | None]]) -> None:
        """Wrap the members that lie outside a class in an implicit one, if one of them is `main`.

        Without a `main` the file is not Java: a misplaced brace has left them there.
        """
        end, self.at = self.at, members[0][0]
        self.since(25)
        self.require(any(name == "main" for _, name in members))
        self.at = end
        self.replace(first, f"class {disguised(IMPLICIT)} {{ {{}}")
        self.replace(end - 1, "{} }")

    def _package(self) -> bool:
        self.modifiers(())
        return self.take("package")

    def _semicolons(self) -> None:
        with self.hidden():
            while self.take(";"):
                pass

    def _import(self) -> None:
        if self.words[self.at] == "module" and self.peek(1) == NAME:
            self.since(25)
            with self.hidden():
                self.at += 1
            self.qualified_name()
            self.replace(self.at - 1, "{}.*")  # A module is mostly called after its package.
        else:
            if self.take("static"):
                self.since(5)
            self.name()
            self.require(self.peek() == "." or self.version <= 3)
            while self.take(".") and not self.take("*"):
                self.name()
        self.expect(";")

    def _module_start(self) -> bool:
        self.modifiers(())
        self.take_word("open")
        return self.take_word("module") and self.peek(1) in (".", "{")

    def _module(self) -> None:
        self.since(9)
        self.qualified_name()
        self.expect("{")
        while not self.take("}"):
            directive = self.words[self.at]
            self.require(directive in ("requires", "exports", "opens", "uses", "provides"))
            self.at += 1
            for _ in range(2 * (directive == "requires")):
                if not self.take("static") and self.peek(1) not in (";", "."):
                    self.take_word("transitive")
            self.qualified_name()
            if directive == "provides":
                self.require(self.take_word("with"))
                self.listed(self.qualified_name)
            elif directive in ("exports", "opens") and self.take_word("to"):
                self.listed(self.qualified_name)
            self.expect(";")

    def _component(self) -> None:
        self.modifiers(())
        has_many = self.parameter_type()
        self.name()
        self.require(not has_many or self.peek() == ")")

    def _constants(self) -> None:
        if not self.take(","):
            while self.peek() not in (";", "}"):
                self.modifiers(())
                self.name()
                if self.peek() == "(":
                    self.arguments()
                if self.peek() == "{":
                    self.anonymous_class()
                if not self.take(","):
                    break
        self.require(self.peek() in (";", "}"))

    def _members(self, kind: str, name: str | None) -> None:
        while not self.take("}"):
            if self.take(";"):
                continue
            start = self.at
            if self.peek() == "{" or (self.peek() == "static" and self.peek(1) == "{"):
                is_static = self.take("static")
                self.require(kind not in _INTERFACES and (is_static or kind != "record"))
                self.block()
                continue
            modifiers = self.modifiers(MODIFIERS)
            if not self.at_class():
                self._method_or_field(kind, name, modifiers)
                continue
            is_unknown_here = kind == _ANNOTATION and self.words[self.at] == "record"
            self.class_declaration(start, modifiers)
            if is_unknown_here:
                self.replace(start, f"class {disguised(WRAPPER)} {{ {{}}")
                self.replace(self.at - 1, "{} }")

    def _method_or_field(self, kind: str, holder: str | None, modifiers: set[str]) -> str | None:
        """Read a method, field or constructor, and return the name if it is a method."""
        if is_generic := self.type_parameters():
            self.type_annotations()
        if self.peek() == NAME and self.peek(1) in ("(", "{"):
            self.require(kind not in _INTERFACES and self.name() == holder)
            if kind != "record" or self.peek() != "{":
                self._parameters()
                self._throws()
            self.constructor_body()
            return None
        is_void = self.take("void")
        if not is_void:
            self.type()
        if self.peek(1) != "(":
            self.require(not is_void and not is_generic)
            self.require(kind != "record" or "static" in modifiers)
            self.declarators(needs_value=kind in _INTERFACES)
            self.expect(";")
            return None
        name = self.name()
        if kind == _ANNOTATION:
            self.require(not is_void and not is_generic)
            self._element_rest()
            return name
        self._parameters()
        if not is_void:
            self.dimensions()
        self._throws()
        if not self.take(";"):
            self.block()
        return name

    def _element_rest(self) -> None:
        self.expect("(")
        self.expect(")")
        self.dimensions()
        if self.take("default"):
            self.element_value()
        self.expect(";")

    def _parameters(self) -> None:
        first = self.at + 1
        self.enclosed(lambda: self._parameter(self.at == first))

    def _parameter(self, is_first: bool) -> None:
        self.modifiers()
        if self.parameter_type():
            self.name()
            self.require(self.peek() == ")")
        elif is_first and self.lies_ahead(self._receiver):
            self.since(8)
            with self.hidden():
                self._receiver()
            self.replace(self.at - 1, "this")
        else:
            self.name()
            self.dimensions()

    def _receiver(self) -> bool:
        while self.take(NAME):
            self.expect(".")
        return self.take("this")

    def _throws(self) -> None:
        if self.take("throws"):
            self.listed(self._exception)

    def _exception(self) -> None:
        self.type_annotations()
        self.name()
        while self.take("."):
            self.type_annotations()
            self.name()
