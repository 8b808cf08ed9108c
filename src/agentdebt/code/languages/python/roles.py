"""Whether a Python file is production code, a test, an agent's scratch file, or no source."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from agentdebt.code.languages.python.faults import faulty_line
from agentdebt.core.git.store import File

_NO_SOURCE = re.compile(
    r"""(?i:docs?|documentation|examples?|samples?|demos?|tutorials?|(asv_)?bench(marks?)?)/
    | (galleries|plot_types)/  # Sphinx-Gallery's examples
    | (.*/)?benchmarks/bench_[^/]*\.py$
    | (setup(base|egg|ext)?|(ez|distribute)_setup|ah_bootstrap|versioneer)\.py$
    | (noxfile|fabfile|pavement)\.py$
    | (.*/)?docs?/(source/)?conf\.py$
    | (build|dist|venv)/ | \.[^/]+/  # what tools leave
    | (.*/)?((site|dist)-packages|node_modules|\.?venv/bin|build/lib[^/]*|[^/]+\.egg)/""",
    re.VERBOSE,
)
_TEST_FOLDER = re.compile(
    r"^testing/|(^|/)(?i:([^/]+[-_])?(unit)?test(s|suites?)|(unit[-_])?test|tests?[-_][^/]+)/"
)
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_tests?|conftest|tests)\.py$|^test\.py$")
# A library's module may be called so too, such as `t_test.py`, so there the content decides.
_MAY_BE_LIBRARY = re.compile(r"(^|/)(?!test_)[^/]*_tests?\.py$")
_DEFINITION = re.compile(rb"(?m)^(async +)?(def|class) ")
_SIGN_OF_TESTS = re.compile(
    rb"(?m)^[ \t]*((async +)?def +test|class +(Test|\w*Tests?\b|.*TestCase)"
    rb"|(import|from) .*\b(pytest|unittest|absltest|nose)\b)"
)
# What a package ships for other people's tests is its product, whatever its files are called.
_SHIPPED_FOR_TESTS = re.compile(r"(?<=/)_?test_?utils/|^django/test/")
_USUAL_FOLDERS = "src", "lib"
_SCRATCH = re.compile(r"(^|/)(repro(duce|duction)?([\d_][^/]*)?|[^/]+_(bak|orig))\.py$")
# These are scratch only if they also are scripts.
_SUSPECT = re.compile(
    r"(^|/)(debug|verify|check|demo|te?mp|scratch|try|trace|fix|patch|issue)[\d_.][^/]*$"
    r"|_(repro|debug)\.py$"
)
# This is scratch only beside the file that it is named after.
_BACKUP = re.compile(r"[-_. ](old|backup|bak|copy|fixed|orig|original)\d*(?=\.py$)")
_SCRIPT = re.compile(rb"(?m)^(print\b|if __name__\b)")
_RECENT_PARENTS = 4


class _Habits(NamedTuple):
    """Where a tree keeps its source."""

    top_folders: frozenset[str]
    has_packages: bool  # If not, its product is the modules at the top.
    has_test_folders: bool
    with_tests_beside_code: frozenset[str]  # top folders
    paths: frozenset[str]


class PythonRoles:
    """The roles of one project's Python files, by their paths and the project's habits."""

    def __init__(
        self, read: Callable[[str], bytes], files_of: Callable[[str], Iterable[File]]
    ) -> None:
        self._read = read
        self._is_python = cache(lambda blob: not faulty_line(read(blob)))
        self._is_library = cache(lambda blob: _is_library(read(blob)))
        self._habits_of = lru_cache(_RECENT_PARENTS)(
            lambda tree: _habits({file.path: self.existing(file) for file in files_of(tree)})
        )

    def existing(self, file: File) -> str | None:
        """Return the role that a file's path gives it, unless it only looks like a test.

        A test's invalid sample is no source, and a library's `t_test.py` is production code.
        """
        if (role := _by_path(file.path)) != "test":
            return role
        if not _TEST_FILE.search(file.path):
            return role if self._is_python(file.blob) else None
        is_in_doubt = _MAY_BE_LIBRARY.search(file.path) and not _TEST_FOLDER.search(file.path)
        return "production" if is_in_doubt and self._is_library(file.blob) else role

    def added(self, file: File, parent: str) -> str | None:
        """Return `scratch` for a file that lies where the parent keeps no source of its kind."""
        # A new `quick_test.py` is no library, whatever it defines.
        role = self.existing(file) and _by_path(file.path)
        if not role or file.path == "conftest.py":
            return role
        is_test, habits = role == "test", self._habits_of(parent)
        top, inside, _ = file.path.partition("/")
        if not inside:
            belongs = not (is_test or habits.has_packages or self._is_script(file))
        elif top not in habits.top_folders and top not in _USUAL_FOLDERS:
            is_first = not habits.has_test_folders if is_test else not habits.top_folders
            belongs = is_first and (not is_test or top in ("test", "tests", "testing"))
        elif is_test and not _TEST_FOLDER.search(file.path):
            belongs = top in habits.with_tests_beside_code or file.path.endswith("/conftest.py")
        else:
            belongs = not (_SUSPECT.search(file.path) and self._is_script(file))
        original = _BACKUP.sub("", file.path)
        is_backup = not is_test and original != file.path and original in habits.paths
        return role if belongs and not (is_backup or _SCRATCH.search(file.path)) else "scratch"

    def _is_script(self, file: File) -> bool:
        return bool(_SCRIPT.search(self._read(file.blob)))


@lru_cache(100_000)
def _by_path(path: str) -> str | None:
    if _NO_SOURCE.match(path):
        return None
    if shipped := _SHIPPED_FOR_TESTS.search(path):
        sides = path[: shipped.start()], f"/{path[shipped.end() :]}"
        return "test" if any(map(_TEST_FOLDER.search, sides)) else "production"
    return "test" if _TEST_FOLDER.search(path) or _TEST_FILE.search(path) else "production"


def _is_library(source: bytes) -> bool:
    return bool(_DEFINITION.search(source)) and not _SIGN_OF_TESTS.search(source)


def _habits(roles: Mapping[str, str | None]) -> _Habits:
    paths = [path for path in roles if "/" in path]
    tests = [p for p in paths if roles[p] == "test" and not p.endswith("/conftest.py")]
    beside_code = [path for path in tests if not _TEST_FOLDER.search(path)]
    return _Habits(
        frozenset(path.partition("/")[0] for path in paths),
        any(roles[path] == "production" for path in paths),
        len(beside_code) < len(tests),
        frozenset(path.partition("/")[0] for path in beside_code),
        frozenset(roles),
    )
