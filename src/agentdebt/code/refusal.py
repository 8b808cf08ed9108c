"""Why the two sides of a changed file cannot be compared, and whether the patch is to blame."""

from typing import NamedTuple

from agentdebt.code.languages.java.parser import UNPARSABLE
from agentdebt.code.languages.java.syntax.verdict import faulty_line
from agentdebt.code.languages.java.tokens import normalized
from agentdebt.code.sources import FileChange, Source, Sources

BROKEN = "broken_by_patch"
NEW_AND_UNPARSABLE = "new_and_unparsable"
UNPARSABLE_IN_BASE = "unparsable_in_base"
UNREADABLE_AFTER = "unreadable_after_patch"

# Whether a file is Java can turn on these methods, even where they stay as they are.
_ALWAYS_JUDGED = (None, "<init>", "main")


class Refusal(NamedTuple):
    reason: str
    detail: str  # what is wrong with the version that the reason means
    line: int | None  # at which that version stops being Java


def refusal_of(sources: Sources, change: FileChange) -> Refusal | None:
    """A patch is to blame for code that is not Java, unless what it replaces was not either."""

    def refusal(reason: str, file: Source, line: int | None) -> Refusal:
        return Refusal(reason, UNPARSABLE if line else sources.why_unparsable(file.blob), line)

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
    """The line at which a file stops being Java, outside the methods that `other` has too.

    They are most of a file, and judging is slower than parsing.
    """
    source = sources.read(file.blob)
    own, others = sources.outline(file.blob), other and sources.outline(other.blob)
    if not own or not others or normalized(source) != source:
        return faulty_line(source)
    known = {(p.owner, p.text) for p in others.parts if p.owner.method not in _ALWAYS_JUDGED}
    shared = sorted((p.start, p.text) for p in own.parts if (p.owner, p.text) in known)
    kept: list[bytes] = []
    end = 0
    for start, text in shared:
        kept += source[end:start], b"\n" * text.count(b"\n")
        end = start + len(text)
    rest = b"".join([*kept, source[end:]])
    if not faulty_line(rest, in_any_version=False):
        return None
    # Old Java, such as `enum` for a name, must also fit the methods that stay.
    return faulty_line(rest) or faulty_line(source)
