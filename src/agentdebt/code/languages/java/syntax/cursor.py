"""A position among a file's tokens, and the steps of which the rules of syntax are made."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentdebt.code.languages.java.syntax.lexer import END, NAME, Tokens
from agentdebt.code.languages.java.syntax.rewriting import TokenEdit, disguised

LATEST = 25
# The last version in which each was a name like any other; 4 stands for 1.4.
_LATER_KEYWORDS = {"strictfp": 1, "assert": 3, "enum": 4, "_": 8}
NO_TYPE_NAMES = {"var": 9, "yield": 13, "record": 15, "sealed": 16, "permits": 16}
FREE_UNTIL = _LATER_KEYWORDS | NO_TYPE_NAMES
# The grammar takes these for keywords in more places than Java does.
_CONTEXTUAL = FREE_UNTIL.keys() - {"var"} | {
    *("exports", "module", "non", "open", "opens", "provides", "requires", "to", "transitive"),
    *("uses", "when", "with"),
}
_LOOKAHEAD = 3


class MismatchError(Exception):
    """The tokens do not go on as the rule requires."""


class Cursor:
    """A position among tokens, read as one version of Java.

    A rule of syntax is a method that moves past what it is named for, or raises `MismatchError`.
    """

    def __init__(self, tokens: Tokens, version: int) -> None:
        free = {word for word, last in _LATER_KEYWORDS.items() if version <= last}
        self.kinds = [NAME if kind in free else kind for kind in tokens.kinds] + [END] * _LOOKAHEAD
        self.words, self.gaps = tokens.words + ("",) * _LOOKAHEAD, tokens.gaps
        self.version, self.at = version, 0
        self.edits: list[TokenEdit] = []

    def peek(self, ahead: int = 0) -> str:
        return self.kinds[self.at + ahead]

    def take(self, kind: str) -> bool:
        """Move past the next token if it is of this kind, and return whether it was."""
        if self.kinds[self.at] != kind:
            return False
        self.at += 1
        return True

    def take_word(self, word: str) -> bool:
        """Move past the next token if it is this name, which is a keyword in this place."""
        return self.words[self.at] == word and self.take(NAME)

    def expect(self, kind: str) -> None:
        if self.kinds[self.at] != kind:
            raise MismatchError
        self.at += 1

    def require(self, condition: object) -> None:
        if not condition:
            raise MismatchError

    def since(self, version: int) -> None:
        """Require the version that brought a form, so that no file mixes it with older names."""
        self.require(self.version >= version)

    def attempt(self, rule: Callable[[], object]) -> bool:
        """Follow the rule if it fits and does not return False, or else stay in place."""
        at, edits = self.at, len(self.edits)
        try:
            if rule() is not False:
                return True
        except MismatchError:
            pass
        self.at = at
        del self.edits[edits:]
        return False

    def lies_ahead(self, rule: Callable[[], object]) -> bool:
        """Tell whether `attempt` would follow the rule, without moving."""
        at, edits = self.at, len(self.edits)
        fits = self.attempt(rule)
        self.at = at
        del self.edits[edits:]
        return fits

    def listed(self, rule: Callable[[], object], separator: str = ",") -> None:
        rule()
        while self.take(separator):
            rule()

    def enclosed(self, rule: Callable[[], object]) -> None:
        """Read a list in parentheses, which may be empty."""
        self.expect("(")
        if self.peek() != ")":
            self.listed(rule)
        self.expect(")")

    def braced(self, rule: Callable[[], object]) -> None:
        """Read an array's elements in braces. They may end with a comma, or be only a comma."""
        self.expect("{")
        if not self.take(","):
            while self.peek() != "}":
                rule()
                if not self.take(","):
                    break
        self.expect("}")

    def name(self) -> str:
        word = self.words[self.at]
        self.expect(NAME)
        if word in _CONTEXTUAL or not word.isascii():
            self.replace(self.at - 1, disguised(word))
        return word

    def qualified_name(self) -> None:
        self.listed(self.name, ".")

    def replace(self, index: int, text: str) -> None:
        """Give the grammar this text for a token. `{}` stands for the token's text so far."""
        self.edits.append(TokenEdit(index, text))

    @contextmanager
    def hidden(self, moved_to: int | None = None) -> Iterator[None]:
        """Hide the tokens that are read meanwhile from the grammar, or move them before another."""
        start = self.at
        yield
        self.edits += (TokenEdit(index, "", moved_to) for index in range(start, self.at))
