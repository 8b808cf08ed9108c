"""The code that a script uses, ours and others', so that a change reruns only what it affects."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, metadata
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# Any other package is installed under the name that it is imported by.
_INSTALLED_AS = {"yaml": "PyYAML", "sklearn": "scikit-learn", "rattler": "py-rattler"}
_INSTALLED_AS |= {"kingfisher_sdk": "kingfisher-secret-scanner"}
_NO_PACKAGES = {*sys.stdlib_module_names, _PACKAGE.name, "snakemake"}  # It only starts the script.
_IMPORT, _NEXT_STATEMENT = re.compile(rb"import\b"), re.compile(rb"\n\n(?=\S)")


@cache
def code_digest(script: Path) -> str:
    """Hash the script and all that it uses. Where these lie, and their dates, do not count."""
    contents = sorted(map(_hash_of, used_by(script)))
    versions = sys.version_info[:2], sorted(packages_used_by(script).items())
    return hashlib.sha256(repr([contents, versions]).encode()).hexdigest()[:16]


def loaded_by(import_path: str) -> list[Path]:
    """Return the modules that are run to load `agentdebt.module:name`; none for any other text."""
    named = re.fullmatch(r"([\w.]+):\w+", import_path)
    return list(_files_of(named[1])) if named else []


def used_by(script: Path) -> set[Path]:
    """Return the modules that it imports, however indirectly or late, and their data files."""
    found, waiting = set(), [script]
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _own_imports(module)
    packages = {module.parent for module in found}
    return found.union(*map(_data, packages))


def packages_used_by(script: Path) -> dict[str, str | None]:
    """Return the versions of the packages that it imports, and of those that they require."""
    modules = (file for file in used_by(script) if file.suffix == ".py")
    tops = {name.partition(".")[0] for module in modules for name in _imports(module)}
    waiting = [_INSTALLED_AS.get(name, name) for name in tops - _NO_PACKAGES]
    versions: dict[str, str | None] = {}
    while waiting:
        if (name := re.sub(r"[-_.]+", "-", waiting.pop()).lower()) not in versions:
            versions[name], required = _installed(name)
            waiting += required
    return versions


@cache
def _hash_of(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


@cache
def _installed(package: str) -> tuple[str | None, list[str]]:
    """Return a package's version, and the names of those that it always requires."""
    try:
        about = metadata(package)
    except PackageNotFoundError:  # It is an extra's, or another system's.
        return None, []
    required = (line for line in about.get_all("Requires-Dist") or [] if "extra ==" not in line)
    return about["Version"], [re.split(r"[^\w.-]", line)[0] for line in required]


@cache
def _own_imports(module: Path) -> list[Path]:
    return [file for name in _imports(module) for file in _files_of(name)]


@cache
def _imports(module: Path) -> list[str]:
    names = []
    for node in _statements(_up_to_the_last_import(module)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def _up_to_the_last_import(module: Path) -> ast.Module:
    """Parse a module only as far as it has imports, which are mostly at its top."""
    source = module.read_bytes()
    last = max((found.end() for found in _IMPORT.finditer(source)), default=0)
    if end := _NEXT_STATEMENT.search(source, last):
        with suppress(SyntaxError):  # It was cut within a string, say.
            return ast.parse(source[: end.start()])
    return ast.parse(source, module)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield all nodes but expressions, to visit which would take a second of every run."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


def _files_of(name: str) -> Iterator[Path]:
    """Yield our files that an import runs: for `a.b.c`, those of `a` and `a.b` too."""
    top, *parts = name.split(".")
    for length in range(len(parts) + 1 if top == _PACKAGE.name else 0):
        yield from _files_at(*parts[:length])


@cache
def _files_at(*parts: str) -> list[Path]:
    place = _PACKAGE.joinpath(*parts)
    return [file for file in (place / "__init__.py", place.with_suffix(".py")) if file.is_file()]


@cache
def _data(package: Path) -> list[Path]:
    """Return the files beside a package's modules: its templates, and programs that it runs."""
    beside = (file for file in package.glob("[!.]*.*[a-z]") if file.suffix != ".py")
    return [*beside, *package.glob("templates/[!.]*")]
