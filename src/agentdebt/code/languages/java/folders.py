"""What the names of a Java file's folders say: its source root, its module, and its kind."""

import re
from functools import lru_cache
from posixpath import dirname

JAVA_ROOT = re.compile(r"(.*?/)??src/([^/]+/)?java(?=/|$)")

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TESTS = re.compile(r".*(tests?|testcases?|testsuites?|testsrc|testfixtures)|tsts?")
_NO_TESTS = re.compile(r"(la|con|pro|at|fas|shor|grea|smar)tests?")
# These mean tests only directly under src.
_TEST_SETS = re.compile(
    r"(?i:its?|e2e|integ|integration|functional|acceptance|test.*)|it[-_A-Z].*|.*([-_]it|[a-z]IT)s?"
)
_RESOURCES = re.compile(r"(.*[-_])?resources([-_].*)?", re.IGNORECASE)
_MAIN_ROOT = re.compile(r"(^|/)((src|source)(/main)?(/java)?|java|src/java/main)$")
_FOLDERS = 100_000


def source_root(path: str, package: str) -> str:
    """Return the folder in which a file's package starts."""
    folder = dirname(path)
    spelled = "/" + package.replace(".", "/")
    if f"/{folder}".endswith(spelled):
        return f"/{folder}".removesuffix(spelled)[1:]
    standard = JAVA_ROOT.match(folder)
    return standard[0] if standard else folder


@lru_cache(_FOLDERS)
def module_of(root: str) -> str:
    """Return the folder that a main root shares with its tests' roots, or any other root itself."""
    names = root.split("/")
    inside = max((at for at, name in enumerate(names) if name == "src"), default=0)
    tests = [at for at in range(inside, len(names)) if _holds_tests(names, at)]
    return _MAIN_ROOT.sub("", "/".join(names[: tests[-1]]) if tests else root)


@lru_cache(_FOLDERS)
def role_of_folder(folder: str) -> str | None:
    """Return the role of a folder's files: `production`, `test`, or None for resources."""
    names = folder.split("/")
    # The first source set decides, whatever its module and the folders above that are called.
    sets = (at for at in range(1, len(names)) if names[at - 1] == "src")
    at = next((at for at in sets if names[at] == "main" or _holds_tests(names, at)), None)
    if any(_holds_resources(names, own) for own in range(len(names))[: at and at + 2]):
        return None
    deciding = range(len(names))[at : at and at + 2]
    return "test" if any(_holds_tests(names, own) for own in deciding) else "production"


def _holds_tests(names: list[str], at: int) -> bool:
    if at and names[at - 1] == "src" and _TEST_SETS.fullmatch(names[at]):
        return True
    words = map(str.lower, _WORD.findall(names[at]))
    return any(_TESTS.fullmatch(word) and not _NO_TESTS.fullmatch(word) for word in words)


def _holds_resources(names: list[str], at: int) -> bool:
    """Tell whether the folder at this position holds resources rather than source.

    Above a `src`, a name such as `resources` is a module's, unless it lies among sources or tests,
    which may have whole projects as their samples.
    """
    if not _RESOURCES.fullmatch(names[at]):
        return False
    if "src" not in names[at:]:
        return True
    if "src" in names[max(at - 2, 0) : at] or (at and _holds_tests(names, at - 1)):
        return True
    return names[at + 1] != "src" and _holds_tests(names, at)
