"""Why the two sides of a changed file cannot be compared, and whether the patch is to blame."""

from typing import NamedTuple

from agentdebt.code.sources import FileChange, Source, Sources
from agentdebt.code.unread import UNPARSABLE

BROKEN = "broken_by_patch"
NEW_AND_UNPARSABLE = "new_and_unparsable"
UNPARSABLE_IN_BASE = "unparsable_in_base"
UNREADABLE_AFTER = "unreadable_after_patch"


class Refusal(NamedTuple):
    """The reason that the two versions of a changed file are not compared."""

    reason: str
    detail: str  # what is wrong with the version that the reason is about
    line: int | None  # of that version's first syntax error


def refusal_of(sources: Sources, change: FileChange) -> Refusal | None:
    """Return why a file's two versions cannot be compared, or None if they can.

    A patch is to blame for a syntax error, unless the code that it replaces had one too.
    """

    def refusal(reason: str, file: Source, line: int | None) -> Refusal:
        return Refusal(reason, UNPARSABLE if line else sources.why_unread(file.blob), line)

    before, after = change
    fault = _fault(sources, after, before) if after else None
    if before and after and fault and not _fault(sources, before, after):
        return refusal(BROKEN, after, fault)
    if before and not sources.outline(before.blob):
        return refusal(UNPARSABLE_IN_BASE, before, _fault(sources, before, None))
    if after and not before and (fault or not sources.outline(after.blob)):
        return refusal(NEW_AND_UNPARSABLE, after, fault)
    if after and not sources.outline(after.blob):
        return refusal(BROKEN if fault else UNREADABLE_AFTER, after, fault)
    return None


def _fault(sources: Sources, file: Source, other: Source | None) -> int | None:
    """Return the line of a syntax error in what a file does not share with its other version."""
    outlines = sources.outline(file.blob), other and sources.outline(other.blob)
    return sources.language.faulty_line(sources.read(file.blob), *outlines)
