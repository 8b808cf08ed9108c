"""Deciding whether a file is Java, in any version of the language."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from agentdebt.code.languages.java.syntax.cursor import FREE_UNTIL, LATEST, MismatchError
from agentdebt.code.languages.java.syntax.declarations import Declarations
from agentdebt.code.languages.java.syntax.lexer import Tokens, scan
from agentdebt.code.languages.java.syntax.rewriting import Rewritten, TokenEdit
from agentdebt.code.languages.java.tokens import normalized

# Enough for any file that is shallow enough to be measured. Python's own calls take no C stack.
_MOST_CALLS = 60_000
_BAD_ESCAPE = re.compile(rb"(?<!\\)(?:\\\\)*+\\u++(?![0-9a-fA-F]{4})")


class NotJavaError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def faulty_line(source: bytes, in_any_version: bool = True) -> int | None:
    """Return the line at which a file stops being Java; None if it is Java, or nests too deeply."""
    # Even in a comment, as in `C:\users`.
    if b"\\u" in source and (escape := _BAD_ESCAPE.search(source)):
        return source.count(b"\n", 0, escape.end()) + 1
    try:
        _recognize(scan(normalized(source)), in_any_version)
    except NotJavaError as error:
        return error.line
    except RecursionError:
        pass
    return None


def rewritten(source: bytes) -> Rewritten | None:
    """Rewrite a `normalized` file into forms that the grammar knows; None if it is not Java.

    It is None too if the file nests too deeply to be recognized.
    """
    tokens = scan(source)
    try:
        return Rewritten(tokens, _recognize(tokens))
    except (NotJavaError, RecursionError):
        return None


def _recognize(tokens: Tokens, in_any_version: bool = True) -> list[TokenEdit]:
    """Return the edits that the grammar needs, or raise `NotJavaError`.

    An older version is tried only if the file has a word that was reserved after it.
    """
    older = {FREE_UNTIL[word] for word in FREE_UNTIL.keys() & set(tokens.words) if in_any_version}
    furthest = 0
    with _deep_recursion():
        for version in (LATEST, *sorted(older, reverse=True)):
            reader = Declarations(tokens, version)
            try:
                reader.compilation_unit()
            except MismatchError:
                furthest = max(furthest, reader.at)
            else:
                return reader.edits
    raise NotJavaError(tokens.line(furthest))


@contextmanager
def _deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _MOST_CALLS))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
