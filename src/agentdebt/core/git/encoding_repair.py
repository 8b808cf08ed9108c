"""Restoring the letters that an agent's tool damaged in a file that is not UTF-8.

A tool that reads such a file as text, and writes it back, changes every non-ASCII letter: to
U+FFFD, to `?`, to nothing, or to UTF-8. That is no edit by the model.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from agentdebt.core.git.index import edited_tree
from agentdebt.core.git.patch_encoding import is_utf8
from agentdebt.core.git.store import Store, TreeChange

_REPLACEMENT = "\ufffd".encode()
_REPLACEMENTS = re.compile(b"(?:%s)+" % _REPLACEMENT)
_FOREIGN = re.compile(rb"[\x80-\xff]+")
_FOREIGN_OR_UNKNOWN = re.compile(rb"[\x80-\xff?]+")
_WORD = re.compile(rb"[\w\x80-\xff]+")


def repair_tree(store: Store, base: str, tree: str, human: str, before: str | None = None) -> str:
    """Return the tree with the base's letters back, save on lines that the human's fix has too.

    `before` is the tree that the human's fix changed, if that is not `base`.
    """
    entries = []
    for path, edit in _edits(store, base, tree).items():
        blobs = edit.old_blob.decode(), edit.blob.decode()
        if any(map(store.is_too_large, blobs)):
            continue
        if is_utf8(old := store.read(blobs[0])) or b"\0" in old:
            continue
        theirs, new = _edits(store, base, human).get(path), store.read(blobs[1])
        fixed = store.read(theirs.blob.decode()) if theirs else old
        if before and (other := _edits(store, base, before).get(path)):
            # The fix lacks the lines that only `base` has, and yet has not changed them.
            seen = set(store.read(other.blob.decode()).splitlines())
            fixed = b"\n".join([fixed, *(line for line in old.splitlines() if line not in seen)])
        if (mended := repair_file(old, new, fixed)) != new:
            entries.append((edit.mode, store.write(mended), edit.path))
    return edited_tree(store, tree, entries) if entries else tree


def repair_file(old: bytes, new: bytes, human: bytes) -> bytes:
    """Return a file's new content with the old one's letters back. `human` is the fix's version."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    humans = {line.strip() for line in human.splitlines()}
    if new.count(_REPLACEMENT) > old.count(_REPLACEMENT):
        mended = _unreplaced(before, after)
    elif is_utf8(new):
        mended = _unconverted(before, after, humans)
        if b"".join(mended).split() == old.split():  # With no other change, it was meant.
            return new
    else:
        return new
    pairs = zip(after, mended, strict=True)
    return b"".join(line if line.strip() in humans else better for line, better in pairs)


def _unreplaced(before: list[bytes], after: list[bytes]) -> list[bytes]:
    """Restore the letters that became U+FFFD.

    They all look alike then, so lines are paired by their position. An edited line is restored word
    by word.
    """
    anywhere = _spellings(before)
    mended: list[bytes] = []
    for is_same, olds, news in _paired(before, after, map(_spoiled, before), map(_spoiled, after)):
        if is_same:
            pairs = zip(olds, news, strict=True)
            mended += (_as(old, new) if _REPLACEMENT in new else new for old, new in pairs)
        else:
            spellings = anywhere | _spellings(olds)
            mended += (_respelt(line, spellings) for line in news)
    return mended


def _unconverted(before: list[bytes], after: list[bytes], humans: set[bytes]) -> list[bytes]:
    """Restore the letters that became UTF-8 or `?`, or were dropped.

    Such a change may be deliberate, so it is kept on any line that the human's fix changes.
    """
    plain = ([_FOREIGN_OR_UNKNOWN.sub(b"", line) for line in side] for side in (before, after))
    mended = []
    for is_same, olds, news in _paired(before, after, *plain):
        if not is_same:
            mended += news
            continue
        for old, new in zip(olds, news, strict=True):
            is_collateral = not is_utf8(old) and old.strip() in humans and _is_converted(old, new)
            mended.append(_as(old, new) if is_collateral else new)
    return mended


def _is_converted(old: bytes, new: bytes) -> bool:
    """Return whether the lines differ only where `old` has non-ASCII letters."""
    runs = zip(_runs(old.strip()), _runs(new.strip()), strict=True)
    return all(was == now or _FOREIGN.search(was) for was, now in runs)


def _runs(line: bytes) -> list[bytes]:
    """Split a line at its visible ASCII characters, other than `?`."""
    return re.split(rb"[^\x80-\xff?\s]", line)


def _paired(
    before: list[bytes], after: list[bytes], *looks: Iterable[bytes]
) -> Iterator[tuple[bool, list[bytes], list[bytes]]]:
    """Yield stretches of both files, and whether their lines look the same, indentation aside."""
    olds, news = ([line.strip() for line in side] for side in looks)
    matcher = SequenceMatcher(None, olds, news)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        yield kind == "equal", before[start:end], after[new_start:new_end]


def _as(old: bytes, new: bytes) -> bytes:
    """Return the old line with the new one's indentation and ending."""
    if not new.strip():
        return old
    return new.replace(new.strip(), old.strip(), 1)


def _spellings(lines: list[bytes]) -> dict[bytes, bytes]:
    """Map each spoiled word to the one that it was, where there is only one."""
    words = defaultdict(set)
    for word in _WORD.findall(b"".join(lines)):
        if _REPLACEMENT in (spoiled := _spoiled(word)):
            words[spoiled].add(word)
    return {spoiled: own.pop() for spoiled, own in words.items() if len(own) == 1}


def _respelt(line: bytes, spellings: dict[bytes, bytes]) -> bytes:
    def respell(word: re.Match[bytes]) -> bytes:
        return spellings.get(_spoiled(word[0]), word[0]) if _REPLACEMENT in word[0] else word[0]

    return _WORD.sub(respell, line)


def _spoiled(text: bytes) -> bytes:
    """Return the text with one U+FFFD for each run of bytes that are not UTF-8.

    Decoders differ in how many U+FFFD they make of several bytes.
    """
    return _REPLACEMENTS.sub(_REPLACEMENT, text.decode(errors="replace").encode())


def _edits(store: Store, old: str, new: str) -> dict[bytes, TreeChange]:
    """Return the regular files that both trees have and that differ, by their old path."""
    # Spoiled lines make a renamed file look less alike.
    changes = store.tree_changes("--find-renames=20%", old, new)
    return {c.old_path or c.path: c for c in changes if all(c.files) and c.old_blob != c.blob}
