"""Whether a Java file is production code, a test, an agent's scratch file, or no source at all."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import takewhile
from posixpath import dirname

from agentdebt.config.schema import RoleGlobs
from agentdebt.git.store import File
from agentdebt.java.outline import DEFAULT_PACKAGE

SCOPES = {
    "all": ("production", "test"),
    "production": ("production",),
    "with_scratch": ("production", "test", "scratch"),
}

_TESTS = re.compile(
    r"(?i:(.*[-_.])?(unit|j)?(tests?|testcases|testsuite|testsrc)([-_.\d].*)?)"
    r"|test[A-Z]\w*|\w*[a-z]Tests?|it"
)
_RESOURCES = re.compile(r"(.*[-_])?resources([-_].*)?", re.IGNORECASE)
# Folders from one of these on spell a package, where `test` and `resources` mean nothing.
_PACKAGE_STARTS = {"org", "com", "net", "io", "edu", "javax", "jakarta"}
_STANDARD_LAYOUT = re.compile(r"(^|/)src/(main|test)/")


class Roles:
    """The roles of the files in one base tree, and of those that patches add to it."""

    def __init__(
        self,
        globs: RoleGlobs,
        base_files: Callable[[], Iterable[File]],
        package_of: Callable[[str], str | None],
    ) -> None:
        self._globs = dict(globs)
        self._base_files = base_files
        self._package_of = package_of

    def existing(self, path: str) -> str | None:
        return self._chosen(path, role_by_path(dirname(path)))

    def added(self, path: str) -> str | None:
        role = role_by_path(dirname(path))
        if role and not _STANDARD_LAYOUT.search(path) and not self._in_source_root(path):
            role = "scratch"
        return self._chosen(path, role)

    def _chosen(self, path: str, default: str | None) -> str | None:
        for role, globs in self._globs.items():
            if any(fnmatchcase(path, glob) for glob in globs):
                return None if role == "ignore" else role
        return default

    def _in_source_root(self, path: str) -> bool:
        return not self._source_roots or path.startswith(self._source_roots)

    @cached_property
    def _source_roots(self) -> tuple[str, ...]:
        """The folders in which the base's packages start, judged by one file of each folder."""
        roots: dict[str, str] = {}
        for path, blob in self._base_files():
            folder = dirname(path)
            if folder in roots or not self.existing(path):
                continue
            if package := self._package_of(blob):
                as_path = "" if package == DEFAULT_PACKAGE else "/" + package.replace(".", "/")
                root = f"/{folder}".removesuffix(as_path)[1:]
                # The top folder is where agents litter: only its packages' folders count.
                roots[folder] = root or folder.split("/")[0]
        return tuple({f"{root}/" for root in roots.values() if root})


@lru_cache(maxsize=100_000)
def role_by_path(folder: str) -> str | None:
    layout = list(takewhile(lambda name: name not in _PACKAGE_STARTS, folder.split("/")))
    names = folder.split("/")
    # In a standard layout the source set decides, whatever the module is called.
    for position, name in enumerate(names[1:], 1):
        if names[position - 1] == "src" and (name == "main" or _TESTS.fullmatch(name)):
            if any(map(_RESOURCES.fullmatch, names[position : position + 2])):
                return None
            if not _is_fixture(layout[: position - 1]):
                return "production" if name == "main" else "test"
    if "java" in layout[1:]:
        layout = layout[: layout.index("java", 1)]
    if any(map(_RESOURCES.fullmatch, layout)):
        return None
    return "test" if any(map(_TESTS.fullmatch, layout)) else "production"


def _is_fixture(module: list[str]) -> bool:
    """A whole project kept as a resource, such as test/resources/sample/src/main."""
    return any(map(_RESOURCES.fullmatch, module[:-1]))
