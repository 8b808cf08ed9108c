"""A model's version of a project: the human's files, and those in which it differs from them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import PurePosixPath
from posixpath import dirname
from typing import Self

from agentdebt.code.sources import FileChange
from agentdebt.core.git.merge import (
    ConflictError,
    Content,
    merge,
    merge_with_both_insertions,
    merge_with_their_hunks,
)
from agentdebt.core.git.store import Store
from agentdebt.replay.chains.soundness import Merged, Soundness
from agentdebt.replay.chains.steps import Edit, apply_edits
from agentdebt.replay.tables.chains import FIX_WINS, HUNK_WINS

_RECENT_FILES = 128  # What one merge takes from the human is the base of the next.


@dataclass(frozen=True)
class OwnFile:
    """A file in which the model's version differs from the human's."""

    path: str  # which differs from the human's if only one of the two has moved the file
    content: Content
    issues: frozenset[str] = frozenset()  # whose patches made it differ
    written: frozenset[str] = frozenset()  # the blobs of it that were written, and not merged
    # The lines that the patches add, and the human's fixes do not.
    lines: Counter[bytes] = field(default_factory=Counter)


@dataclass
class Version:
    """A model's version at one step of the history, with an account of the way there."""

    store: Store
    soundness: Soundness
    policy: str  # how much of the human's wins a conflict: the file, the hunk or the fix
    files: dict[str, str] = field(default_factory=dict)  # the human's blobs, by path
    own: dict[str, OwnFile] = field(default_factory=dict)  # by the human's path, if there is one
    outcomes: dict[str, str] = field(default_factory=dict)  # of the issues that have landed
    overwritten: frozenset[str] = frozenset()  # the issues that have lost a file
    merges: int = 0
    conflicts: int = 0
    collisions: int = 0
    lines: int = 0

    def copy(self) -> Self:
        return replace(self, files={**self.files}, own={**self.own}, outcomes={**self.outcomes})

    def carry(self, edits: Sequence[Edit]) -> None:
        """Merge what people did in one step."""
        met = [
            (self.own.pop(edit.old_path), self._human(edit.old_path), edit)
            for edit in edits
            if edit.old_path and edit.old_path in self.own
        ]
        lost = [self.own.pop(edit.path) for edit in edits if edit.path and edit.path in self.own]
        apply_edits(self.files, edits)
        clean = [self._merge(*each, lost) for each in met]
        if met or any(edit.old_path != edit.path for edit in edits):
            lost += *self._follow_folders(edits), *self._in_the_way()
        self.merges += bool(met or lost)
        self.conflicts += bool(lost) or not all(clean)
        self._lose(frozenset[str]().union(*(own.issues for own in lost)))

    def place(self, issue: str, patch: Sequence[FileChange], fix: Sequence[Edit]) -> None:
        """Make a patch in place of the step `fix`, or raise `ConflictError` and change nothing."""
        by_human = Counter[bytes]()
        for edit in fix:
            by_human += lines_added(self._human(edit.old_path), self._read(edit.blob))
        placed: dict[str, OwnFile] = {}
        collided, overwritten, lines = False, frozenset[str](), 0
        for change in patch:
            key = self._key_of(change.sides[0].path)
            before, after = (self._read(side and side.blob) for side in change)
            earlier = _with(self._file(key), change)
            if not (own := self._beside_earlier_code(key, earlier, before, after)):
                own, collided = self._over_earlier_code(key, earlier, before, after), True
                overwritten |= earlier.issues - own.issues
            added = lines_added(before, after)
            new, by_human = added - by_human, by_human - added
            lines += new.total()
            placed[key] = replace(_with(own, change), lines=own.lines + new)
        for edit in fix:  # Where the patch leaves a file of the fix alone, it now differs too.
            key = edit.old_path or edit.path or ""
            placed.setdefault(key, self._file(key))

        apply_edits(self.files, fix)
        moved = {old: new for old, new, _ in fix if old and new and new not in placed}
        self.own = {key: own for key, own in self.own.items() if key not in placed}
        for key, own in placed.items():
            self._keep(moved.get(key, key), replace(own, issues=own.issues | {issue}))
        self.collisions += collided
        self.lines += lines
        self._lose(overwritten - {issue})

    def _beside_earlier_code(
        self, key: str, own: OwnFile, before: Content, after: Content
    ) -> OwnFile | None:
        """Return the file with a patch merged in, unless that conflicts or leaves it broken."""
        with suppress(ConflictError):
            own = replace(own, content=merge(self.store, before, own.content, after))
            if key not in self.own or own.content == after or self._is_sound(own, self._human(key)):
                return own
        return None

    def _over_earlier_code(
        self, key: str, own: OwnFile, before: Content, after: Content
    ) -> OwnFile:
        """Resolve a collision between a patch and the model's earlier code.

        As much of both is kept as can be. Whatever is lost here could pass for compounding, since
        a chained patch is written for that earlier code.
        """
        human = self._human(key)
        alone = merge(self.store, before, human, after)
        kept = self._resolved(merge_with_both_insertions, own, human, alone)
        return kept or OwnFile(key, alone, written=frozenset(filter(None, [self.files.get(key)])))

    def _merge(self, own: OwnFile, base: Content, edit: Edit, lost: list[OwnFile]) -> bool:
        """Merge one edit into a file, or add that to `lost`. Return whether it was clean."""
        key = edit.path or edit.old_path or ""
        own = replace(own, path=key) if own.path == edit.old_path else own
        theirs: Content = None
        try:
            theirs = self._read(edit.blob)
            self._keep(key, replace(own, content=merge(self.store, base, own.content, theirs)))
        except ConflictError:
            by_hunk = self.policy == HUNK_WINS
            if by_hunk and (kept := self._resolved(merge_with_their_hunks, own, base, theirs)):
                self._keep(key, kept)
            else:
                lost.append(own)
            return False
        return True

    def _resolved(
        self, resolve: Callable[..., bytes], own: OwnFile, base: Content, theirs: Content
    ) -> OwnFile | None:
        """Return the file with its conflicts resolved hunk by hunk, unless that breaks it."""
        with suppress(ConflictError):
            own = replace(own, content=resolve(self.store, base, own.content, theirs))
            return own if self._is_sound(own, theirs) else None
        return None

    def _is_sound(self, own: OwnFile, human: Content) -> bool:
        if own.content is None:
            return True
        blob, other = self.soundness.blobs_of([own.content, human or b""])
        merged = Merged(blob, other if human else None, own.written)
        return not self.soundness.broken([merged])

    def _follow_folders(self, edits: Sequence[Edit]) -> Iterator[OwnFile]:
        """Move the files that only the model has with their folder. Yield those that go with it."""
        left: dict[str, Counter[str]] = {}  # for each folder, where its files went
        for old, new, _ in edits if self.own else ():
            if old and old != new:
                left.setdefault(dirname(old), Counter()).update([dirname(new)] if new else [])
        for key in sorted(key for key in self.own if key not in self.files) if left else ():
            folder = next((f for f in map(str, PurePosixPath(key).parents) if f in left), None)
            if folder and not any(path.startswith(f"{folder}/") for path in self.files):
                own, target = self.own.pop(key), left[folder].most_common(1)
                path = target and f"{target[0][0]}{key.removeprefix(folder)}".lstrip("/")
                if path and path not in self.files:
                    self.own[path] = replace(own, path=path)
                else:
                    yield own

    def _in_the_way(self) -> Iterator[OwnFile]:
        """Take out and yield each file that lies where another one, which is the human's, does."""
        while taken := [
            key
            for key, own in self.own.items()
            if own.path in self.files and own.path not in self.own
        ]:
            yield from map(self.own.pop, taken)

    def _lose(self, issues: frozenset[str]) -> None:
        """Note that these issues have lost a file, and take their others if the whole fix wins."""
        while issues:
            self.overwritten |= issues
            sharing = [key for key, own in self.own.items() if own.issues & issues]
            taken = [self.own.pop(key) for key in sharing if self.policy == FIX_WINS]
            issues = frozenset[str]().union(*(own.issues for own in taken))

    def _keep(self, key: str, own: OwnFile) -> None:
        """Note a file as the model's own, unless it is the same as the human's."""
        with suppress(ConflictError):
            if own.content != self._human(key) or (own.path != key and own.content is not None):
                self.own[key] = own

    def _file(self, key: str) -> OwnFile:
        written = frozenset(filter(None, [self.files.get(key)]))
        return self.own.get(key) or OwnFile(key, self._human(key), written=written)

    def _key_of(self, path: str) -> str:
        """Return the human's path of the file that has this one in the model's version."""
        return next((key for key, own in self.own.items() if own.path == path), path)

    def _human(self, path: str | None) -> Content:
        return self._read(self.files.get(path or ""))

    def _read(self, blob: str | None) -> Content:
        return _content(self.store, blob) if blob else None


@lru_cache(_RECENT_FILES)
def _content(store: Store, blob: str) -> bytes:
    if store.is_too_large(blob):
        raise ConflictError
    return store.read(blob)


def lines_added(before: Content, after: Content) -> Counter[bytes]:
    """Count the lines that one version of a file has more often than another, save blank ones."""
    old, new = (Counter((own or b"").splitlines()) for own in (before, after))
    differing = new.items() - old.items()
    return +Counter({line: count - old[line] for line, count in differing if line.strip()})


def _with(own: OwnFile, change: FileChange) -> OwnFile:
    """Give a file the path that a patch moves it to, and note the blobs that the patch names."""
    before, after = change
    path = after.path if after and not (before and before.path == after.path) else own.path
    return replace(own, path=path, written=own.written | {side.blob for side in change.sides})
