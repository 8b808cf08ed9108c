"""The syntax of statements."""

from abc import abstractmethod

from agentdebt.code.languages.java.syntax.expressions import ASSIGNMENTS, Expressions, Form
from agentdebt.code.languages.java.syntax.lexer import NAME, PRIMITIVES
from agentdebt.code.languages.java.syntax.types import VARIABLE_NAMES

_OF_LOCAL_CLASSES = ("final", "abstract", "strictfp")
_AFTER_TYPE_NAMES = {*VARIABLE_NAMES, ".", "<", "[", "@"}
# After these, `yield` is a variable or a label.
_NO_YIELD = ASSIGNMENTS | {".", "[", ":"}


class Statements(Expressions):
    @abstractmethod
    def class_declaration(self, start: int, modifiers: set[str]) -> None: ...

    def at_class(self) -> bool:
        """Tell whether the declaration of a class of any kind comes next, after its modifiers."""
        if self.words[self.at] == "record":
            return self.version >= 16 and self.peek(1) == NAME
        return self.peek() in ("class", "interface", "enum", "@")

    def block(self) -> None:
        self.expect("{")
        while not self.take("}"):
            self._block_statement()

    def constructor_body(self) -> None:
        self.expect("{")
        first, has_called = self.at, False
        while not self.take("}"):
            start = self.at
            if self.lies_ahead(self._calls_constructor) or self._block_statement(may_qualify=True):
                self.require(not has_called)
                has_called = True
                self._constructor_call(start > first)

    def declarators(self, needs_value: bool = False) -> None:
        """Read the names of fields, with their values."""
        while True:
            self.name()
            self.dimensions()
            if self.take("="):
                self.initializer()
            else:
                self.require(not needs_value)
            if not self.take(","):
                return

    def switch(self, has_value: bool) -> None:
        self.expect("switch")
        self.parenthesized()
        self.expect("{")
        separator = None
        while not self.take("}"):
            commas = self._label()
            separator = separator or self.peek()
            self.require(separator in (":", "->"))
            self.expect(separator)
            for comma in commas:  # The grammar knows only one pattern to a label.
                self.replace(comma, ": case " if separator == ":" else "-> { } case ")
            if separator == ":":
                while self.peek() not in ("case", "default", "}"):
                    self._block_statement()
                continue
            self.since(14)
            if has_value and self.peek() not in ("{", "throw"):
                self.expression()
                self.expect(";")
            elif self.peek() in ("{", "throw"):
                self._statement()
            else:
                self._statement_expression()
                self.expect(";")

    def _label(self) -> list[int]:
        """Read a switch's label, and return the indices of the commas between its patterns."""
        if self.take("default"):
            return []
        self.expect("case")
        if not self.at_pattern():
            self.conditional(lambdas=False)
            while self.take(","):
                self.since(14)
                if self.words[self.at - 2] == "null" and self.take("default"):
                    break
                self.conditional(lambdas=False)
            return []
        commas = []
        self.pattern()
        while self.take(","):
            commas.append(self.at - 1)
            self.pattern()
        if self.take_word("when"):
            self.expression(lambdas=False)
        return commas

    def _calls_constructor(self) -> bool:
        self.type_arguments()
        return (self.take("this") or self.take("super")) and self.take("(")

    def _constructor_call(self, is_late: bool) -> None:
        """Read `this(...)` or `super(...)`.

        The grammar knows it only as the first statement. A later one becomes an array of its
        arguments: as a call, it would count among those that the class makes.
        """
        start, is_qualified = self.at, self.take(".")
        self.type_arguments()
        self.at += 1
        opening = self.at
        self.arguments()
        if is_late:
            self.since(25)
            for index in range(start, opening):
                self.replace(index, "")
            self.replace(opening, "+" * is_qualified + "new int[] {")
            self.replace(self.at - 1, "}")
        self.expect(";")

    def _block_statement(self, may_qualify: bool = False) -> bool:
        """Read a statement. With `may_qualify`, stop within `outer.super(`, and return True."""
        start = self.at
        if self.lies_ahead(self._local_class):
            self.class_declaration(start, self.modifiers(_OF_LOCAL_CLASSES))
        elif self._at_variable():
            self._variables()
            self.expect(";")
        else:
            return self._statement(may_qualify)
        return False

    def _local_class(self) -> bool:
        self.modifiers(_OF_LOCAL_CLASSES)
        return self.at_class() and self.peek() != "@"

    def _statement(self, may_qualify: bool = False) -> bool:
        kind = self.peek()
        if kind == "{":
            self.block()
        elif kind == "switch":
            self.switch(has_value=False)
        elif self.take("if"):
            self.parenthesized()
            self._statement()
            if self.take("else"):
                self._statement()
        elif self.take("while"):
            self.parenthesized()
            self._statement()
        elif self.take("for"):
            self._for()
        elif self.take("try"):
            self._try()
        elif self.take("synchronized"):
            self.parenthesized()
            self.block()
        elif kind == NAME and self.peek(1) == ":":
            self.name()
            self.at += 1
            self._statement()
        else:
            if not self._keyword_statement() and kind != ";":
                start, form = self.at, self.expression()
                if may_qualify and self.peek() == "." and self.operand == start:
                    return True
                self.require(form is Form.STATEMENT)
            self.expect(";")
        return False

    def _keyword_statement(self) -> bool:
        """Read a statement such as `return` up to its semicolon; tell whether one was next."""
        if self.take("return"):
            if self.peek() != ";":
                self.expression()
        elif self.take("throw") or (self._at_yield() and self.take(NAME)):
            self.expression()
        elif self.take("break") or self.take("continue"):
            if self.peek() != ";":
                self.name()
        elif self.take("assert"):
            self.expression()
            if self.take(":"):
                self.expression()
        elif self.take("do"):
            self._statement()
            self.expect("while")
            self.parenthesized()
        else:
            return False
        return True

    def _at_yield(self) -> bool:
        if self.words[self.at] != "yield" or self.version < 14:
            return False
        return (
            self.peek(2) != ";" if self.peek(1) in ("++", "--") else self.peek(1) not in _NO_YIELD
        )

    def _statement_expression(self) -> None:
        self.require(self.expression() is Form.STATEMENT)

    def _for(self) -> None:
        self.expect("(")
        is_declared = self._at_variable()
        if is_declared and self.attempt(self._each):
            self.since(5)
            self.expression()
        else:
            if is_declared:
                self._variables()
            elif self.peek() != ";":
                self.listed(self._statement_expression)
            self.expect(";")
            if self.peek() != ";":
                self.expression()
            self.expect(";")
            if self.peek() != ")":
                self.listed(self._statement_expression)
        self.expect(")")
        self._statement()

    def _each(self) -> bool:
        self._variable()
        return self.take(":")

    def _try(self) -> None:
        is_complete = self.take("(")
        if is_complete:
            self.since(7)
            self._resource()
            while self.take(";") and self.peek() != ")":
                self._resource()
            self.expect(")")
        self.block()
        while self.take("catch"):
            is_complete = True
            self.expect("(")
            self.modifiers()
            self.listed(self.class_type, "|")
            self.variable_name()
            self.expect(")")
            self.block()
        if self.take("finally"):
            self.block()
        else:
            self.require(is_complete)

    def _resource(self) -> None:
        if self._at_variable():
            self._variable()
            self.expect("=")
            self.expression()
            return
        self.since(9)
        start, form = self.at, self.expression()
        if self.peek(-1) == "this" and {NAME, "."}.issuperset(self.kinds[start : self.at - 1]):
            self.replace(self.at - 1, "{}.this")  # The grammar wants a name or a field.
        else:
            self.require(form is Form.VARIABLE and self.peek(-1) == NAME)

    def _at_variable(self) -> bool:
        """Tell whether the declaration of a local variable comes next."""
        kind = self.peek()
        if kind != NAME and kind not in PRIMITIVES:
            return kind in ("final", "@")
        if self.peek(1) not in _AFTER_TYPE_NAMES or self._at_yield():
            return False
        return self.lies_ahead(lambda: self.variable_type() or self.peek() in VARIABLE_NAMES)

    def _variable(self) -> bool:
        """Read a declaration up to its value, and return whether its type is `var`."""
        self.modifiers()
        is_inferred = self.variable_type()
        self._variable_name(is_inferred)
        return is_inferred

    def _variable_name(self, is_inferred: bool = False) -> None:
        self.variable_name()
        if self.peek(-1) == "_":
            self.require(self.peek() in ("=", ":"))
        elif not is_inferred:
            self.dimensions()

    def _variables(self) -> None:
        if self._variable():
            self.expect("=")
            self.expression()
            return
        while True:
            if self.take("="):
                self.initializer()
            if not self.take(","):
                return
            self._variable_name()
