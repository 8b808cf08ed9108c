"""Which of a few files a Python file imports, as far as their paths tell."""

from collections.abc import Collection, Iterator
from itertools import accumulate
from posixpath import basename, dirname, join, normpath

from agentdebt.code.languages.python.lexer import logical_lines, normalized
from agentdebt.code.languages.python.measuring.imports import imports_in
from agentdebt.code.languages.python.names import names_of


def imported(source: bytes, path: str, among: Collection[str]) -> set[str]:
    """Return those of the paths that the file at `path` imports, anywhere in it."""
    source = normalized(source)
    names = {basename(_stem(own)).encode(errors="replace") for own in among}
    if not any(name in source for name in names):  # Nearly always so, which saves the lexing.
        return set()
    stems = {
        stem
        for line in logical_lines(source)
        if b"import" in line.lexemes
        for own in imports_in(line.lexemes)
        for stem in _stems(own.imported, path)
    }
    return {own for own in among if _stem(own) in stems}


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


def _stems(reference: str, importer: str) -> Iterator[str]:
    """Yield where the module of a reference may lie, and each package that is run before it."""
    dotted = reference.lstrip(".")
    names = dotted.replace(":", " ").replace(".", " ").split()
    if dots := len(reference) - len(dotted):
        starts = {normpath(join(dirname(importer), *[".."] * (dots - 1)))}
    else:
        starts = {"", names_of(importer).root}
    for start in starts:
        yield from map(normpath, accumulate(names, join, initial=start))
