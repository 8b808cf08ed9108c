"""The part of this library that a script uses, so that a change reruns only what it can affect."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent


@cache
def code_digest(script: Path) -> str:
    """Of the script and all that it uses. Where these lie, and their dates, do not count."""
    contents = sorted(hashlib.sha256(file.read_bytes()).digest() for file in used_by(script))
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def used_by(script: Path) -> set[Path]:
    """The modules that it imports, however indirectly or late, and their packages' other files."""
    found, waiting = set(), [script]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _imported(module)
    packages = {module.parent for module in found - {script}}
    return found.union(*map(_data, packages))


@cache
def _imported(module: Path) -> list[Path]:
    names = []
    for node in _statements(ast.parse(module.read_bytes(), module)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return [file for name in names for file in _files_of(name)]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """`ast.walk` would visit the expressions too, which takes a second of every run."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _files_of(name: str) -> Iterator[Path]:
    """Importing `a.b.c` runs `a` and `a.b` too, and `c` may be no module."""
    top, *parts = name.split(".")
    for length in range(len(parts) + 1 if top == _PACKAGE.name else 0):
        place = _PACKAGE.joinpath(*parts[:length])
        yield from filter(Path.is_file, (place / "__init__.py", place.with_suffix(".py")))


@cache
def _data(package: Path) -> list[Path]:
    return [*package.glob("*.java"), *package.glob("templates/[!.]*")]
