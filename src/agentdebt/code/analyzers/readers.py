"""The registry of how `syntax` and `architecture` read each language. All else is shared."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from agentdebt.code.analyzers.facts import Facts, FactStore
from agentdebt.code.analyzers.links import Resolver
from agentdebt.code.languages.java.measuring.reader import JavaReader
from agentdebt.code.languages.java.measuring.resolution import TypeResolver
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import Outline
from agentdebt.code.languages.python.measuring.reader import PythonReader
from agentdebt.code.languages.python.measuring.resolution import ImportResolver
from agentdebt.code.languages.registry import key_of
from agentdebt.core.runtime.user_messages import UserError


class Reader(Protocol):
    """Measures single files. It may remember what it has read, to read a next version faster."""

    def read(self, source: bytes) -> tuple[Facts, Outline] | None:
        """Return a file's facts and its outline, or None if it cannot be parsed.

        The facts are the file's own `values`, its `tokens` as `syntax.lines.Lines` gives them, and
        its `classes`, each with its `name`, `values`, `methods` and `smells`. Any other key is for
        the language's resolver.
        """


class LanguageReading(NamedTuple):
    """The two parts of the built-in analyzers that know a language."""

    reader: Callable[[], Reader]
    resolver: Callable[[FactStore], Resolver]
    version: int  # of the reader's facts; part of the key of their cache


_READINGS = {
    "java": LanguageReading(JavaReader, TypeResolver, 5),
    "python": LanguageReading(PythonReader, ImportResolver, 2),
}


def reading_of(language: Language) -> LanguageReading:
    """Return how the built-in analyzers read a language."""
    if key_of(language) not in _READINGS:
        raise UserError(
            f"`syntax` and `architecture` do not read {language.name}; leave them out of "
            "`analyzers`, or give the language an entry in code/analyzers/readers.py"
        )
    return _READINGS[key_of(language)]
