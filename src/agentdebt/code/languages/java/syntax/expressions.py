"""The syntax of expressions and patterns. Precedence decides nothing about what is Java."""

from abc import abstractmethod
from enum import Enum, auto
from functools import cached_property

from agentdebt.code.languages.java.syntax.lexer import LITERAL, NAME, NEGATIVE, PRIMITIVES
from agentdebt.code.languages.java.syntax.rewriting import disguised
from agentdebt.code.languages.java.syntax.types import VARIABLE_NAMES, Types

ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", ">>>="))
_INFIX = frozenset(
    ("||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "<<", "+", "-", "*", "/", "%")
)
_AFTER_CAST = PRIMITIVES | {
    *(NAME, LITERAL, "_", "(", "!", "~", "@", "this", "super", "new", "switch", "void")
}


class Form(Enum):
    """How an expression may be used: only for its value, also to assign to, or as a statement."""

    VALUE = auto()
    VARIABLE = auto()
    STATEMENT = auto()


class Expressions(Types):
    operand = 0  # the first token of the operand that ended last

    @abstractmethod
    def block(self) -> None: ...

    @abstractmethod
    def switch(self, has_value: bool) -> None: ...

    @abstractmethod
    def anonymous_class(self) -> None: ...

    def expression(self, lambdas: bool = True) -> Form:
        """Read an expression. Without `lambdas` an arrow ends it, as in a `case`."""
        start, form = self.at, self.conditional(lambdas)
        if self.peek() not in ASSIGNMENTS:
            return form
        self.require(form is Form.VARIABLE)
        end = self.at - 1
        while self._closers.get(start) == end:  # The grammar cannot assign to `(a)`.
            self.replace(start, "")
            self.replace(end, "")
            start, end = start + 1, end - 1
        self.at += 1
        self.expression(lambdas)
        return Form.STATEMENT

    def conditional(self, lambdas: bool = True) -> Form:
        form = self._unary(lambdas)
        while True:
            kind = self.kinds[self.at]
            if kind in _INFIX:
                self._operator()
                self._unary(lambdas)
            elif kind == "?":
                self.at += 1
                self.expression()
                self.expect(":")
                self._unary(lambdas)
            elif kind == "instanceof":
                self.at += 1
                if self.at_pattern():
                    self.pattern()
                else:
                    self.reference_type()
            else:
                return form
            form = Form.VALUE

    def parenthesized(self) -> Form:
        self.expect("(")
        form = self.expression()
        self.expect(")")
        return form if form is Form.VARIABLE else Form.VALUE

    def arguments(self) -> None:
        self.enclosed(self.expression)

    def initializer(self) -> None:
        if self.peek() == "{":
            self.braced(self.initializer)
        else:
            self.expression()

    def at_pattern(self) -> bool:
        def starts() -> bool:
            self.modifiers()
            self.variable_type()
            return self.peek() in (*VARIABLE_NAMES, "(")

        return self.lies_ahead(starts)

    def pattern(self, nested: bool = False) -> None:
        self.since(16)
        if nested and self.peek() == "_":
            self.variable_name()
            return
        self.type_annotations()
        with self.hidden():
            is_final = self.take("final")
        self.type_annotations()
        start = self.at
        self.require(not self.variable_type() or nested)
        if self.peek() != "(":
            self.variable_name()
            return
        self.require(not is_final and self.peek(-1) in (NAME, ">"))
        self._join_names(start)
        self.enclosed(lambda: self.pattern(nested=True))

    def parameter_type(self) -> bool:
        """Read a parameter's type, and return whether it ends with `...` and so must be last."""
        self.type()
        start = self.at
        self.type_annotations()
        has_many = self.take("...")
        if has_many:
            self.since(5)
        self.require(has_many or self.at == start)
        return has_many

    def _operator(self) -> None:
        """Read an infix operator. `>>` comes as single `>`, which may also close type arguments."""
        start = self.at
        self.at += 1
        while (
            self.peek(-1) == self.peek() == ">" and not self.gaps[self.at] and self.at < start + 3
        ):
            self.at += 1

    def _unary(self, lambdas: bool) -> Form:
        kind = self.kinds[self.at]
        if kind in ("++", "--"):
            self.at += 1
            self.require(self._unary(lambdas) is Form.VARIABLE)
            return Form.STATEMENT
        if kind in ("+", "-", "!", "~"):
            self.at += 1
            if not (kind == "-" and self.take(NEGATIVE)):
                self._unary(lambdas)
        elif lambdas and self.kinds[self._closers.get(self.at, self.at) + 1] == "->":
            self._lambda()
        elif kind == "(" and self.attempt(self._cast):
            self._unary(lambdas)
        elif kind == "switch":
            self.since(14)
            self.switch(has_value=True)
        else:
            start = self.at
            form = self._selectors(self._primary())
            self.operand = start
            return form
        return Form.VALUE

    @cached_property
    def _closers(self) -> dict[int, int]:
        """Return the index of each closing parenthesis, by that of its opening one."""
        found, unclosed = {}, []
        for index, kind in enumerate(self.kinds):
            if kind == "(":
                unclosed.append(index)
            elif kind == ")" and unclosed:
                found[unclosed.pop()] = index
        return found

    def _cast(self) -> bool:
        self.expect("(")
        self.listed(self.type, "&")
        return self.take(")") and (self.peek(-2) in PRIMITIVES or self.peek() in _AFTER_CAST)

    def _lambda(self) -> None:
        self.since(8)
        if self.peek() != "(":
            self.variable_name()
        elif self.peek(2) in (",", ")"):
            self.enclosed(self.variable_name)
        else:
            inferred: set[bool] = set()
            self.enclosed(lambda: inferred.add(self._lambda_parameter()))
            self.require(len(inferred) < 2)
        self.expect("->")
        if self.peek() == "{":
            self.block()
        else:
            self.expression()

    def _lambda_parameter(self) -> bool:
        """Read a lambda's parameter, and return whether its type is `var`."""
        self.modifiers()
        is_inferred = self.version >= 11 and self.take_word("var")
        has_many = not is_inferred and self.parameter_type()
        self.variable_name()
        if has_many:
            self.require(self.peek() == ")")
        elif not is_inferred:
            self.dimensions()
        return is_inferred

    def _primary(self) -> Form:
        kind = self.kinds[self.at]
        if kind == NAME:
            return self._named()
        if kind == "(":
            return self.parenthesized()
        if kind == "new":
            return self._creation()
        if kind == LITERAL or kind == "this":
            self.at += 1
        elif kind == "super":
            self._super()
        elif self.take("void"):
            self.expect(".")
            self.expect("class")
        else:
            self._type_as_operand()
        return Form.VALUE

    def _named(self) -> Form:
        """Read what starts with a name: a variable, a call, or a type before `.class` or `::`."""
        start, end = self.at, self.at + 1
        while self.kinds[end] == "." and self.kinds[end + 1] == NAME:
            end += 2
        after, following = self.kinds[end], self.kinds[end + 1]
        may_be_type = after in ("<", "@") or following in ("]", "@", "class")
        if may_be_type and self.attempt(self._type_as_operand):
            return Form.VALUE
        self.name()
        while self.at < end:
            self.at += 1
            self.name()
        if after == "(":
            self.require(end > start + 1 or self.words[start] != "yield" or self.version < 14)
            self.arguments()
            return Form.STATEMENT
        if after == "." and following == "this":
            self.at += 2
        elif after == "." and following == "super" and self.peek(2) != "(":
            self.at += 1
            self._super()
        else:
            return Form.VARIABLE
        return Form.VALUE

    def _type_as_operand(self) -> None:
        start = self.at
        self.type()
        if self.peek() == "::":
            self.require(self.peek(-1) not in PRIMITIVES)
        else:
            self.require({"<", "@"}.isdisjoint(self.kinds[start : self.at]))
            self.expect(".")
            self.expect("class")

    def _super(self) -> None:
        self.expect("super")
        self.require(self.peek() == "::" or (self.peek() == "." and self.peek(1) in (NAME, "<")))

    def _selectors(self, form: Form) -> Form:
        while True:
            kind = self.kinds[self.at]
            if kind == ".":
                if self.peek(1) != NAME and self.lies_ahead(self._qualified_super):
                    return form
                self.at += 1
                form = self._creation(is_inner=True) if self.peek() == "new" else self._member()
            elif kind == "[":
                self.at += 1
                self.expression()
                self.expect("]")
                form = Form.VARIABLE
            elif kind == "::":
                self.since(8)
                self.at += 1
                self.type_arguments()
                if not self.take("new"):
                    self.name()
                return Form.VALUE
            elif kind in ("++", "--"):
                self.require(form is Form.VARIABLE)
                self.at += 1
                return Form.STATEMENT
            else:
                return form

    def _qualified_super(self) -> bool:
        self.expect(".")
        self.type_arguments()
        return self.take("super") and self.take("(")

    def _member(self) -> Form:
        is_generic = self.peek() == "<"
        self.type_arguments()
        self.name()
        if not is_generic and self.peek() != "(":
            return Form.VARIABLE
        self.arguments()
        return Form.STATEMENT

    def _creation(self, is_inner: bool = False) -> Form:
        self.expect("new")
        is_generic = self.peek() == "<"
        self.type_arguments()
        self.type_annotations()
        if self.peek() in PRIMITIVES:
            self.at += 1
        else:
            self.require(not is_inner or self.peek(1) != ".")
            self.class_type(diamond=True)
            if self.peek() == "(":
                self.arguments()
                if self.peek() == "{":
                    self.anonymous_class()
                return Form.STATEMENT
        self.require(not is_inner and not is_generic and self.peek(-2) + self.peek(-1) != "<>")
        if self.dimensions():
            self.braced(self.initializer)
            return Form.VALUE
        while True:
            self.type_annotations()
            self.expect("[")
            self.expression()
            self.expect("]")
            if self.dimensions() or self.peek() not in ("[", "@"):
                self.require(self.peek() != "[")
                return Form.VALUE

    def _join_names(self, start: int) -> None:
        """Join a record pattern's dotted name into one, since the grammar knows no other there."""
        end = start
        while self.kinds[end + 1] == ".":
            end += 2
        if end > start:
            for index in range(start, end):
                self.replace(index, "")
            self.replace(end, disguised("".join(self.words[start : end + 1])))
