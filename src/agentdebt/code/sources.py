"""The source files of a project's trees, and the difference between two trees."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.config import RoleGlobs
from agentdebt.code.languages.choice import language_in
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import Outline
from agentdebt.core.git.limits import LARGEST_CHANGE, LARGEST_SOURCE, MB, TOO_LARGE
from agentdebt.core.git.store import File, Store

_RECENT_OUTLINES, _RECENT_FILES = 512, 128


class Source(NamedTuple):
    """One version of a source file, with its role."""

    path: str
    blob: str
    role: str


class FileChange(NamedTuple):
    """One file before and after a patch. A side is None where the file is absent or no source."""

    before: Source | None
    after: Source | None

    @property
    def sides(self) -> list[Source]:
        """Return the versions that exist, the older first."""
        return [source for source in self if source]

    @property
    def is_move(self) -> bool:
        """Tell whether the file has the same content and role on both sides."""
        return bool(self.before and self.after and self.before[1:] == self.after[1:])


def sides(changes: Sequence[FileChange]) -> tuple[list[Source], list[Source]]:
    """Return the files that some changes remove, and those that they add."""
    return [c.before for c in changes if c.before], [c.after for c in changes if c.after]


def narrowed(changes: Iterable[FileChange], keeps: Callable[[Source], bool]) -> list[FileChange]:
    """Return the changes with only the versions to keep, and without those that then have none."""
    pairs = ((side if side and keeps(side) else None for side in own) for own in changes)
    return [change for pair in pairs if (change := FileChange(*pair)).sides]


class Sources:
    """One project's source files, with their language, their roles and their outlines."""

    def __init__(
        self, store: Store, globs: RoleGlobs | None = None, language: Language | None = None
    ) -> None:
        language = language or language_in(store)
        self.store, self.language = store, language
        self.globs = globs or RoleGlobs()
        # An outliner is fastest on a version of its last file, so each changed file has its own.
        self._outliner = lru_cache(_RECENT_FILES)(lambda _: language.outliner())
        self._changed_at: dict[str, str] = {}  # a path, by blob
        self._roles = language.roles(self.read, lambda tree: filter(self.role, self.files(tree)))
        self.outline = lru_cache(_RECENT_OUTLINES)(self._outline)
        self.class_count = cache(self._count_classes)

    def files(self, tree: str) -> list[File]:
        """Return a tree's files in the project's language, even those that have no role."""
        return self.store.files(tree, *self.language.suffixes)

    def of(self, tree: str) -> list[Source]:
        """Return a tree's source files."""
        return self._among(self.files(tree))

    def difference(self, old: str | None, new: str) -> tuple[list[Source], list[Source]]:
        """Return the files to remove from `of(old)`, and those to add, to arrive at `of(new)`."""
        if not old:
            return [], self.of(new)
        pairs = self.store.changes(old, new, *self.language.suffixes, renames=False)
        return self._among(pair[0] for pair in pairs), self._among(pair[1] for pair in pairs)

    def role(self, file: File) -> str | None:
        """Return the role of a file that belongs to the project, or None if it is not source."""
        if not file.path.endswith(self.language.suffixes):
            return None
        return self.globs.override(file.path, self._roles.existing(file))

    def changes(self, parent: str, tree: str) -> list[FileChange]:
        """Return the source files that differ between a tree and its parent."""
        found: list[FileChange] = []
        aside = {}  # each new path that is not production code by itself, with its place in `found`
        for old, new in self.store.changes(parent, tree, *self.language.suffixes):
            old_role = new_role = old and self.role(old)
            if new and (not old or old.path != new.path):
                new_role = self.globs.override(new.path, self._roles.added(new, parent))
                if new_role != self.globs.override(new.path, "production") == "production":
                    aside[new.path] = len(found), new
            change = FileChange(
                Source(*old, old_role) if old and old_role else None,
                Source(*new, new_role) if new and new_role else None,
            )
            found.append(change)
            self._changed_at |= {side.blob: change.sides[0].path for side in change.sides}
        # Otherwise a patch would look cleaner for keeping its code in a file with the wrong name.
        importers = list(found)
        while aside and importers:
            for path in self._newly_imported(importers.pop(), aside):
                at, new = aside.pop(path)
                found[at] = found[at]._replace(after=Source(*new, "production"))
                importers.append(found[at])
        return [change for change in found if change.sides]

    def read(self, blob: str) -> bytes:
        """Return a file's content, or no bytes if it is too large to be read as source."""
        return b"" if self.store.is_too_large(blob) else self.store.read(blob)

    def why_unread(self, blob: str) -> str:
        """Return why a file has no outline, as one of `unread.CAUSES`."""
        if self.store.is_too_large(blob):
            return TOO_LARGE
        return self.language.why_unread(self.store.read(blob))

    def excess(self, changes: Iterable[FileChange]) -> str | None:
        """Return a reason in words if the changed files are too large together, or else None."""
        sizes = (self.store.size(side.blob) for change in changes for side in change.sides)
        if sum(size for size in sizes if size <= LARGEST_SOURCE) <= LARGEST_CHANGE:
            return None
        name, most = self.language.name, LARGEST_CHANGE // MB
        return f"the {name} files that it changes have over {most} MB, before and after"

    def _newly_imported(self, change: FileChange, among: Collection[str]) -> set[str]:
        """Return the paths that a change makes production code import.

        An old import does not count, since agents add stand-ins for libraries that they lack.
        """

        def by(file: Source | None) -> set[str]:
            if not file or file.role != "production":
                return set()
            return self.language.imported(self.read(file.blob), file.path, among)

        return now - by(change.before) if (now := by(change.after)) else now

    def _among(self, files: Iterable[File | None]) -> list[Source]:
        return [Source(*file, role) for file in files if file and (role := self.role(file))]

    def _outline(self, blob: str) -> Outline | None:
        """Return a file's outline, or None if it cannot be parsed or is past a limit."""
        if self.store.is_too_large(blob):
            return None
        return self._outliner(self._changed_at.get(blob))(self.store.read(blob))

    def _count_classes(self, blob: str) -> int | None:
        """Return how many classes a file declares, or None if it has no outline."""
        outline = self.outline(blob)
        return len(outline.classes) if outline else None


@contextmanager
def open_sources(store: str | Path, roles: Mapping[str, list[str]]) -> Iterator[Sources]:
    """Open a project's store for reading source. `roles` is that section of the study file."""
    with Store(store) as opened:
        yield Sources(opened, RoleGlobs(**roles))
