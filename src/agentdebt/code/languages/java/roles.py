"""Whether a Java file is production code, a test, an agent's scratch file, or no source at all."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from posixpath import dirname

from agentdebt.code.languages.java.folders import JAVA_ROOT, role_of_folder
from agentdebt.code.languages.java.tokens import declared_package
from agentdebt.core.git.store import File

_STANDARD_LAYOUT = re.compile(r"(^|/)src/(main|test|[^/]+/java)/")
_RECENT_PARENTS = 4


class JavaRoles:
    """The roles of one project's Java files, by their folders and their declared packages."""

    def __init__(
        self, read: Callable[[str], bytes], files_of: Callable[[str], Iterable[File]]
    ) -> None:
        self._package_of = cache(lambda blob: declared_package(read(blob)))
        self._roots_of = lru_cache(_RECENT_PARENTS)(lambda tree: self._source_roots(files_of(tree)))

    def existing(self, file: File) -> str | None:
        """Return the role that a file's folders give it, except those that spell its package."""
        folder = dirname(file.path)
        if (root := JAVA_ROOT.match(folder)) and root[2]:  # `src/java` may hold `test`.
            return role_of_folder(root[0])
        role = role_of_folder(folder)
        if role == "production":
            return role
        # A top-level package called `test` or `resources` does mean what it says.
        telling = role_of_folder(self._package_of(file.blob).split(".")[0]) != "production"
        return role if telling else role_of_folder(self._root(file))

    def added(self, file: File, parent: str) -> str | None:
        """Return `scratch` for a file outside the standard layout and the parent's source roots."""
        role = self.existing(file)
        if not role or _STANDARD_LAYOUT.search(file.path):
            return role
        roots = self._roots_of(parent)
        return role if not roots or file.path.startswith(roots) else "scratch"

    def _root(self, file: File) -> str:
        """Return the file's folder, without the part that spells its package."""
        package = self._package_of(file.blob).replace(".", "/")
        return f"/{dirname(file.path)}".removesuffix(f"/{package}")[1:]

    def _source_roots(self, files: Iterable[File]) -> tuple[str, ...]:
        """Return the folders in which packages start, judged by one file of each folder."""
        samples = {dirname(file.path): file for file in files}
        # The top folder is where agents litter: only its packages' folders count.
        roots = {self._root(file) or folder.split("/")[0] for folder, file in samples.items()}
        return tuple(f"{root}/" for root in roots if root)
