"""Three-way merges of single files, which cost far less than those of whole trees."""

import re
import tempfile
from pathlib import Path

from agentdebt.core.git.command import GitError
from agentdebt.core.git.differences import differences
from agentdebt.core.git.store import Store

Content = bytes | None  # None stands for a file that is absent.

_MOST_CONFLICTS = 127  # A higher status says that git refuses the files, as it does binary ones.
_LINES_APART = 10  # Git may place a change among repeated lines a little differently.
_WIDTH = 61  # of a conflict's markers; no source has such lines
_CONFLICT = re.compile(
    rb"(?ms)^<{%d} [^\n]*\n(.*?)^\|{%d} [^\n]*\n(.*?)^={%d}\r?\n(.*?)^>{%d} [^\n]*\n"
    % ((_WIDTH,) * 4)
)


class ConflictError(Exception):
    """Two changes of a file cannot both be made."""


def merge(store: Store, base: Content, ours: Content, theirs: Content) -> Content:
    """Return the file with both sides' changes, or raise `ConflictError`."""
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    spliced = base and ours and theirs and _spliced(base, ours, theirs)
    return spliced or _merge_file(store, (ours, base, theirs), ok=range(1))


def merge_with_their_hunks(store: Store, base: Content, ours: Content, theirs: Content) -> bytes:
    """Merge a file, and take their side of each conflict. A deleted file still conflicts."""
    return _merge_file(store, (ours, base, theirs), "--theirs", ok=range(1))


def merge_with_both_insertions(
    store: Store, base: Content, ours: Content, theirs: Content
) -> bytes:
    """Merge as `merge_with_their_hunks` does, but keep what both sides insert at one place."""
    options = "--diff3", f"--marker-size={_WIDTH}"
    # Or to append would be to change the last line.
    sides = tuple(own and own.removesuffix(b"\n") + b"\n" for own in (ours, base, theirs))
    marked = _merge_file(store, sides, *options, ok=range(_MOST_CONFLICTS + 1))
    return _CONFLICT.sub(lambda found: found[3] if found[2] else found[1] + found[3], marked)


def _spliced(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Make both sides' changes if they lie far apart, as most do. That spares a git process."""
    changes = []
    for side, text in enumerate((ours, theirs)):
        grown = 0
        for start, removed, added in differences(base, text):
            changes.append((start - grown, start - grown + len(removed), side, added))
            grown += len(added) - len(removed)
    parts, done, last = list[bytes](), 0, None
    for start, end, side, added in sorted(changes):
        if last not in (None, side) and base.count(b"\n", done, start) < _LINES_APART:
            return None
        parts += base[done:start], added
        done, last = end, side
    return b"".join([*parts, base[done:]])


def _merge_file(store: Store, sides: tuple[Content, ...], *options: str, ok: range) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, content in zip(files, sides, strict=True):
            if content is None:
                raise ConflictError
            file.write_bytes(content)
        try:  # With --quiet, git would not say that it has run out of memory.
            return store.git("merge-file", "--stdout", *options, *files, ok=ok)
        except GitError:
            raise ConflictError from None
