"""How close a patch is to the human's, whatever its formatting and comments."""

from collections import Counter
from collections.abc import Sequence

from agentdebt.code.sources import FileChange, Source, Sources

Trigrams = Counter[tuple[bytes, bytes, bytes]]


def similarity(
    sources: Sources, patch: Sequence[FileChange], human: Sequence[FileChange]
) -> float | None:
    """Return Dice's coefficient of the token trigrams that two patches add and remove.

    It is of production code, or of tests where the human changed no other code. It is None if the
    human changed neither, or if a file that counts is too large to read.
    """
    for role in ("production", "test"):
        files = (s for c in (*patch, *human) if not c.is_move for s in c.sides if s.role == role)
        if any(sources.store.is_too_large(file.blob) for file in files):
            return None
        reference = _edit(sources, human, role)
        if any(reference):
            own = _edit(sources, patch, role)
            shared = sum((one & other).total() for one, other in zip(own, reference, strict=True))
            return 2 * shared / sum(part.total() for part in (*own, *reference))
    return None


def _edit(sources: Sources, changes: Sequence[FileChange], role: str) -> tuple[Trigrams, Trigrams]:
    """Return the trigrams removed and added, over all files, so that moving code counts little."""
    read = [change for change in changes if not change.is_move]
    old = _trigrams(sources, [change.before for change in read], role)
    new = _trigrams(sources, [change.after for change in read], role)
    return old - new, new - old


def _trigrams(sources: Sources, files: Sequence[Source | None], role: str) -> Trigrams:
    counted: Trigrams = Counter()
    for file in files:
        if file and file.role == role:
            found = sources.language.tokens(sources.store.read(file.blob))
            counted.update(zip(found, found[1:], found[2:], strict=False))
    return counted
