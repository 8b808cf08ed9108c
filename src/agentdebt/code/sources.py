"""The Java source of trees, and the difference between two trees."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.config import RoleGlobs
from agentdebt.code.languages.java.outline import Outline, parse
from agentdebt.code.languages.java.parser import Reparser, why_refused
from agentdebt.code.languages.java.tokens import declared_package
from agentdebt.code.roles import Roles
from agentdebt.core.git.limits import LARGEST_CHANGE, LARGEST_SOURCE, MB, TOO_LARGE
from agentdebt.core.git.store import File, Store

_RECENT_OUTLINES = 512
_RECENT_BASES = 4


class Source(NamedTuple):
    path: str
    blob: str
    role: str


class FileChange(NamedTuple):
    """One file on both sides of a patch; None where it does not exist, or is not source."""

    before: Source | None
    after: Source | None

    @property
    def sides(self) -> list[Source]:
        return [source for source in self if source]

    @property
    def is_move(self) -> bool:
        """Whether the file has the same content and role on both sides."""
        return bool(self.before and self.after and self.before[1:] == self.after[1:])


class Sources:
    """One project's Java files, with their roles."""

    def __init__(self, store: Store, globs: RoleGlobs | None = None) -> None:
        self.store = store
        self._globs = globs or RoleGlobs()
        self._parser = Reparser()
        self.outline = lru_cache(_RECENT_OUTLINES)(self._outline)
        self.class_count = cache(self._count_classes)
        self._package = cache(self._read_package)
        self._settled = Roles(self._globs, list, self._package)
        self._roles = lru_cache(_RECENT_BASES)(self._read_roles)

    def of(self, tree: str) -> list[Source]:
        return self._among(self.store.files(tree, ".java"))

    def difference(self, old: str | None, new: str) -> tuple[list[Source], list[Source]]:
        """What to remove from `of(old)`, and what to add, to have `of(new)`."""
        if not old:
            return [], self.of(new)
        pairs = self.store.changes(old, new, ".java", renames=False)
        return self._among(pair[0] for pair in pairs), self._among(pair[1] for pair in pairs)

    def role(self, file: File) -> str | None:
        """Of a file that belongs to the project; None if it is not source."""
        return self._settled.existing(file) if file.path.endswith(".java") else None

    def changes(self, base: str, tree: str) -> list[FileChange]:
        roles = self._roles(base)
        found = []
        for old, new in self.store.changes(base, tree, ".java"):
            old_role = old and roles.existing(old)
            moved = not old or not new or old.path != new.path
            new_role = new and (roles.added(new) if moved else old_role)
            change = FileChange(
                Source(*old, old_role) if old and old_role else None,
                Source(*new, new_role) if new and new_role else None,
            )
            if change.sides:
                found.append(change)
        return found

    def read(self, blob: str) -> bytes:
        """Nothing of a file that is too large."""
        return b"" if self.store.is_too_large(blob) else self.store.read(blob)

    def why_unparsable(self, blob: str) -> str:
        return TOO_LARGE if self.store.is_too_large(blob) else why_refused(self.store.read(blob))

    def excess(self, changes: Iterable[FileChange]) -> str | None:
        """In words, if their files are too much to read together."""
        sizes = (self.store.size(side.blob) for change in changes for side in change.sides)
        if sum(size for size in sizes if size <= LARGEST_SOURCE) <= LARGEST_CHANGE:
            return None
        return (
            f"the Java files that it changes have over {LARGEST_CHANGE // MB} MB, before and after"
        )

    def _among(self, files: Iterable[File | None]) -> list[Source]:
        return [Source(*file, role) for file in files if file and (role := self.role(file))]

    def _outline(self, blob: str) -> Outline | None:
        """None if the file is unparsable, as one past a limit is too."""
        if self.store.is_too_large(blob):
            return None
        parsed = parse(self.store.read(blob), self._parser)
        return parsed.outline if parsed else None

    def _count_classes(self, blob: str) -> int | None:
        """None if the file is unparsable."""
        outline = self.outline(blob)
        return len(outline.classes) if outline else None

    def _read_roles(self, base: str) -> Roles:
        return Roles(self._globs, lambda: self.store.files(base, ".java"), self._package)

    def _read_package(self, blob: str) -> str:
        return declared_package(self.read(blob))


@contextmanager
def open_sources(store: str | Path, roles: Mapping[str, list[str]]) -> Iterator[Sources]:
    """`roles` is the project's section of that name in the study file."""
    with Store(store) as opened:
        yield Sources(opened, RoleGlobs(**roles))
