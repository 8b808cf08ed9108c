"""Whether a Java file is production code, a test, an agent's scratch file, or no source at all."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import dirname

from agentdebt.code.config import RoleGlobs
from agentdebt.code.languages.java.folders import JAVA_ROOT, role_of_folder
from agentdebt.core.git.store import File

SCOPES = {
    "all": ("production", "test"),
    "production": ("production",),
    "with_scratch": ("production", "test", "scratch"),
}

_STANDARD_LAYOUT = re.compile(r"(^|/)src/(main|test|[^/]+/java)/")


class Roles:
    """The roles of the files in one base tree, and of those that patches add to it."""

    def __init__(
        self,
        globs: RoleGlobs,
        base_files: Callable[[], Iterable[File]],
        package_of: Callable[[str], str],
    ) -> None:
        self._globs = dict(globs)
        self._base_files = base_files
        self._package_of = package_of

    def existing(self, file: File) -> str | None:
        return self._chosen(file.path, self._by_path(file))

    def added(self, file: File) -> str | None:
        role, path = self._by_path(file), file.path
        if role and not _STANDARD_LAYOUT.search(path) and not self._in_source_root(path):
            role = "scratch"
        return self._chosen(path, role)

    def _by_path(self, file: File) -> str | None:
        """Folders that spell the file's package decide nothing."""
        folder = dirname(file.path)
        if (root := JAVA_ROOT.match(folder)) and root[2]:  # `src/java` may hold `test`.
            return role_of_folder(root[0])
        role = role_of_folder(folder)
        if role == "production":
            return role
        # A top-level package called `test` or `resources` does mean what it says.
        telling = role_of_folder(self._package_of(file.blob).split(".")[0]) != "production"
        return role if telling else role_of_folder(self._root(file))

    def _root(self, file: File) -> str:
        """The file's folder without its package."""
        package = self._package_of(file.blob).replace(".", "/")
        return f"/{dirname(file.path)}".removesuffix(f"/{package}")[1:]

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
        samples = {dirname(file.path): file for file in self._base_files() if self.existing(file)}
        # The top folder is where agents litter: only its packages' folders count.
        roots = {self._root(file) or folder.split("/")[0] for folder, file in samples.items()}
        return tuple(f"{root}/" for root in roots if root)
