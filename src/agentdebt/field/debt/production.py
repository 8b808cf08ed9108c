"""A repository's production code: its language, and how two trees differ in it."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache

from agentdebt.code.languages.choice import source_bytes
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.lines import filled_lines
from agentdebt.code.languages.registry import LANGUAGES, named
from agentdebt.code.sources import FileChange, Source, Sources, narrowed
from agentdebt.core.git.diffs import LineEdit
from agentdebt.core.git.line_tracking import hunks_between
from agentdebt.core.git.store import File, Store

_SAMPLED_COMMITS = 8
_RECENT_FILES = 512

_HEAD = 2000  # bytes, in which a generator leaves its mark below a licence
_GENERATED_FOLDER = re.compile(r"(?i)(^|/)_*generated(_*|[-_](sources|src))/")
_MARK = re.compile(rb"@([\w.]+\.)?generated\b")
_HANDS_OFF = re.compile(rb"do not (edit|modify)")


def language_of(
    store: Store, given: str | None, since: date | None, until: date | None
) -> Language | None:
    """Return the given language, or that of most source in the period; None if it has none.

    The head alone would not tell, since a project may have left its repository by now.
    """
    if given:
        return named(given)
    period = [f"--since={since}T00:00:00Z"] * bool(since)
    period += [f"--until={until}T23:59:59Z"] * bool(until)
    commits = store.git("rev-list", "--first-parent", *period, "HEAD", "--").decode().split()
    sample = commits[:: -(-len(commits) // _SAMPLED_COMMITS)] if commits else ["HEAD"]
    sizes = {own: sum(source_bytes(store, at, own) for at in sample) for own in LANGUAGES}
    return max(sizes, key=sizes.__getitem__) if any(sizes.values()) else None


class Production:
    """The production code of a main line, with the lines in which its versions differ."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.code_lines = lru_cache(_RECENT_FILES)(self._code_lines)
        self._is_generated = cache(self._says_generated)
        self._changes: dict[tuple[str, str], list[FileChange]] = {}
        self._hunks: dict[tuple[str, str], list[LineEdit]] = {}

    def changes(self, old: str | None, new: str) -> list[FileChange]:
        """Return the production files that differ between two trees, or all of the only tree.

        A new file has the role that the next change will find it in. So none is scratch, and the
        changes of a history add up to its last state.
        """
        if old is None:
            return [FileChange(None, f) for f in self.sources.of(new) if f.role == "production"]
        if (old, new) not in self._changes:
            pairs = self.sources.store.changes(old, new, *self.sources.language.suffixes)
            found = (FileChange(*map(self._if_production, pair)) for pair in pairs)
            self._changes[old, new] = [change for change in found if change.sides]
        return self._changes[old, new]

    def by_hand(self, changes: Iterable[FileChange]) -> list[FileChange]:
        """Return the changes without the versions that a program generated."""
        return narrowed(changes, lambda file: not self._is_generated(file))

    def compare(self, changes: Iterable[FileChange]) -> None:
        """Find the hunks of many changes at once, as `hunks` needs them."""
        pairs = {(old.blob, new.blob) for old, new in changes if old and new} - self._hunks.keys()
        store = self.sources.store
        read = sorted(pair for pair in pairs if not any(map(store.is_too_large, pair)))
        self._hunks |= zip(read, hunks_between(store, read), strict=True)

    def hunks(self, change: FileChange) -> list[LineEdit]:
        """Return the lines that a change removes and adds, white space aside."""
        old, new = change
        if old and new and (old.blob, new.blob) in self._hunks:
            return self._hunks[old.blob, new.blob]
        return [LineEdit(*(range(1, len(self.lines(side)) + 1) for side in change))]

    def lines(self, file: Source | None) -> list[bytes]:
        """Return a file's lines as git counts them. One that is too large to read has none."""
        text = self.sources.read(file.blob) if file else b""
        return text.removesuffix(b"\n").split(b"\n") if text else []

    def size_of(self, changes: Iterable[FileChange]) -> tuple[int, int]:
        """Count the lines of code that some changes remove, and those that they add."""
        counts = [0, 0]
        for change in changes:
            hunks = self.hunks(change)
            for side, file in enumerate(change):
                if file and (changed := [line for hunk in hunks for line in hunk[side]]):
                    counts[side] += len(self.code_lines(file.blob).intersection(changed))
        return counts[0], counts[1]

    def _code_lines(self, blob: str) -> set[int]:
        """Return the numbers of a file's lines that are neither blank nor only a comment."""
        return filled_lines(self.sources.language.without_comments(self.sources.read(blob)))

    def _says_generated(self, file: Source) -> bool:
        if self.sources.globs.override(file.path, None) == "production":
            return False
        if _GENERATED_FOLDER.search(file.path):
            return True
        head = self.sources.read(file.blob)[:_HEAD].lower()
        return bool(_MARK.search(head) or (b"generated" in head and _HANDS_OFF.search(head)))

    def _if_production(self, file: File | None) -> Source | None:
        if file and self.sources.role(file) == "production":
            return Source(*file, "production")
        return None
