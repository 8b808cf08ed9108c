"""Applying a patch where GNU patch would put it, in memory and to a private index.

The program itself is not run: a patch can make it start `ed`, and its versions differ.
"""

import re
from collections.abc import Iterable
from heapq import merge
from io import BytesIO
from typing import NamedTuple

from agentdebt.core.git.command import readable
from agentdebt.core.git.index import update_index
from agentdebt.core.git.patch_encoding import is_utf8, respelt, without_letters
from agentdebt.core.git.patch_parser import (
    ADDED,
    CONTEXT,
    FileSection,
    Hunk,
    UnappliableError,
    parse_patch,
)
from agentdebt.core.git.store import Store

SPACES = "white space or line endings differ from the base's"

_REGULAR_FILE = b"100644"
_LONGEST_PATH = 4096


class Leniency(NamedTuple):
    fuzz: int = 0  # how many lines of context may differ, from a hunk's ends inwards
    spaces: bool = False  # whether white space may differ
    reverse: bool = False  # whether a file's hunks may be applied backwards


class _File(NamedTuple):
    mode: bytes
    content: bytes


def apply_fuzzily(
    store: Store, index: dict[str, str], patch: bytes, strip: int, leniency: Leniency
) -> list[str]:
    """Apply a patch to the index, and return a description of what was forgiven."""
    sections, forgiven = parse_patch(patch, whole=not leniency.fuzz)
    files = _Files(store, index)
    for section in sections:
        forgiven += _apply_section(files, section, strip, leniency)
    files.save()
    return forgiven


class _Files:
    """The files of an index, with the changes so far."""

    def __init__(self, store: Store, index: dict[str, str]) -> None:
        self._store, self._index = store, index
        listed = store.git("ls-files", "--stage", "-z", env=index).split(b"\0")[:-1]
        entries = (entry.split(b"\t", 1) for entry in listed)
        self._base = {path: about.split() for about, path in entries if about[:2] != b"16"}
        self.changed: dict[bytes, _File | None] = {}

    def get(self, path: bytes) -> _File | None:
        if path in self.changed or path not in self._base:
            return self.changed.get(path)
        mode, blob, _ = self._base[path]
        return _File(mode, self._store.read(blob.decode()))

    def save(self) -> None:
        store, index = self._store, self._index
        gone = ((b"0", self._base[path][1], path) for path in self.changed if path in self._base)
        update_index(store, index, gone)
        for path, file in self.changed.items():
            if file:
                blob = store.write(file.content)
                entry = b",".join((file.mode, blob, path)).decode(errors="surrogateescape")
                # Unlike --index-info, this fails for a path in .git, or under a file or a link.
                store.git("update-index", "--add", "--cacheinfo", entry, env=index)


def _apply_section(
    files: _Files, section: FileSection, strip: int, leniency: Leniency
) -> list[str]:
    source, target = _paths(files, section, strip)
    if section.moves and not files.get(source):  # It may have moved already.
        source = target
    file, hunks, name = files.get(source), section.hunks, readable(target)
    creates = section.creates and not (hunks and hunks[0].old_start)
    deletes = section.deletes and not (hunks and hunks[0].new_start)
    starts_empty = creates or bool(hunks and not hunks[0].old_start)
    if not file and not (starts_empty or deletes):
        raise UnappliableError(f"{readable(source)} is not in the base")
    lines = list(BytesIO(file.content if file else b""))
    is_reversed = bool(creates and lines) or (not file and not starts_empty)
    if hunks and not is_reversed:
        is_reversed = _seems_reversed(lines, hunks[0], leniency)
    if is_reversed:
        if not leniency.reverse:
            raise UnappliableError(f"the base already has the change to {name}")
        hunks, deletes = [hunk.reversed() for hunk in hunks], creates
    content, forgiven = _patched(lines, hunks, leniency)
    forgiven += ["applied in reverse"] * is_reversed
    if deletes and content:
        raise UnappliableError(f"{name} is to be deleted, but holds other lines")
    if section.moves == b"rename":
        files.changed[source] = None
    mode = section.mode or (file.mode if file else _REGULAR_FILE)
    files.changed[target] = None if deletes else _File(mode, content)
    return [f"{name}: {', '.join(dict.fromkeys(forgiven))}"] if forgiven else []


def _paths(files: _Files, section: FileSection, strip: int) -> tuple[bytes, bytes]:
    """Return the paths to read and to write. Of two names, the shorter that exists is meant."""
    old, new, index = (_path(name, strip) for name in (section.old, section.new, section.index))
    if section.moves and old and new:
        return old, new
    named = list(filter(None, (old, new) if old or new else (index,)))
    if not named:
        raise UnappliableError("a file has no name, or one outside the project")
    path = min(named, key=lambda path: (not files.get(path), path.count(b"/"), len(path)))
    return path, path


def _path(name: bytes | None, strip: int) -> bytes | None:
    """Return a name without its first `strip` folders, or None if it is unusable or unsafe."""
    if not name or len(name) > _LONGEST_PATH or b"\0" in name:
        return None
    parts = re.split(rb"/+", name)[strip:]
    if not parts or not parts[0] or b".." in parts:
        return None
    return b"/".join(part for part in parts if part != b".")


def _seems_reversed(lines: list[bytes], first: Hunk, leniency: Leniency) -> bool:
    """Return whether a file's first hunk fits backwards with less fuzz than forwards."""
    forwards, backwards = (_locate(lines, h, 0, 0, leniency) for h in (first, first.reversed()))
    return bool(backwards and (not forwards or backwards.fuzz < forwards.fuzz))


def _patched(lines: list[bytes], hunks: list[Hunk], leniency: Leniency) -> tuple[bytes, list[str]]:
    """Return the file after the hunks, and what was forgiven. Context stays as the file has it."""
    result: list[bytes] = []
    forgiven: list[str] = []
    done = offset = 0
    for hunk in hunks:
        place = _locate(lines, hunk, offset, done, leniency)
        if not place or place.start + hunk.leading < done:
            raise UnappliableError(f"the hunk at line {hunk.old_start} fits nowhere")
        at, offset = place.start, place.start - _stated(hunk)
        pairs = zip(lines[at : at + len(hunk.lines)], hunk.old, strict=False)
        inexact = [pair for pair in pairs if pair[0] != pair[1] and _fits(*pair, leniency)]
        foreign = [pair for pair in inexact if not is_utf8(pair[0])]
        forgiven += [f"fuzz {place.fuzz}"] * bool(place.fuzz)
        forgiven += ["letters that are not UTF-8 taken from the base"] * bool(foreign)
        forgiven += [SPACES] * (len(inexact) > len(foreign))
        for mark, text in hunk.lines:
            if mark != CONTEXT:
                result += lines[done:at]
                result += [respelt(text, foreign)] if mark == ADDED else []
                done = at + (mark != ADDED)
            at += mark != ADDED
    result += lines[done:]
    ended = (line.removesuffix(b"\n") for line in result[:-1])  # The old last line may lack an end.
    return b"\n".join([*ended, *result[-1:]]), forgiven


class _Place(NamedTuple):
    start: int  # from 0
    fuzz: int


def _stated(hunk: Hunk) -> int:
    """Return the line, from 0, at which the header puts the hunk.

    The header of a hunk that only inserts names the line before it.
    """
    return hunk.old_start - bool(hunk.old)


def _locate(
    lines: list[bytes], hunk: Hunk, offset: int, done: int, leniency: Leniency
) -> _Place | None:
    """Find where a hunk fits with the least fuzz, nearest to its stated line plus `offset`."""
    old, guess = hunk.old, _stated(hunk) + offset
    if not old:
        return _Place(max(guess, 0), 0)
    context = max(hunk.leading, hunk.trailing)
    starts: Iterable[int]
    for fuzz in range(min(leniency.fuzz, context) + 1):
        # The longer context is given up first. Until then, a short one means an end of the file.
        head, tail = fuzz + hunk.leading - context, fuzz + hunk.trailing - context
        last = len(lines) - len(old) + max(tail, 0)
        if head < 0 and hunk.old_start <= 1:
            starts = [0] if done <= hunk.leading and last >= 0 else []
        elif tail < 0:
            starts = [last] if last >= done else []
        else:
            later, earlier = (
                range(max(guess, 0), last + 1),
                range(min(guess - 1, last), done - 1, -1),
            )
            starts = merge(later, earlier, key=lambda start: abs(start - guess))
        compared = range(max(head, 0), len(old) - max(tail, 0))
        for start in starts:
            if all(_fits(lines[start + n], old[n], leniency) for n in compared):
                return _Place(start, fuzz)
    return None


def _fits(own: bytes, given: bytes, leniency: Leniency) -> bool:
    if own != given and not is_utf8(own):
        own, given = without_letters(own), without_letters(given)
    return own == given or (leniency.spaces and own.split() == given.split())
