"""The entities that a patch touches."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agentdebt.git.store import Store
from agentdebt.java.matching import unmatched
from agentdebt.java.outline import Outline, Owner, Part
from agentdebt.java.sources import Change, Source, Sources
from agentdebt.java.tokens import code_lines, tokens

BROKEN = "broken_by_patch"
NEW_AND_UNPARSABLE = "new_and_unparsable"
UNPARSABLE_IN_BASE = "unparsable_in_base"


class Touch(NamedTuple):
    owner: Owner
    path: str
    role: str


@dataclass
class Touched:
    by_tokens: set[Touch] = field(default_factory=set)  # in files that parse on both sides
    by_lines: set[Touch] = field(default_factory=set)  # in the files that the patch broke
    unparsable: dict[Change, str] = field(default_factory=dict)  # with the reason


class _Located(NamedTuple):
    part: Part
    source: Source


def touched(sources: Sources, changes: Iterable[Change]) -> Touched:
    result = Touched()
    removed: list[_Located] = []
    added: list[_Located] = []
    for change in changes:
        before, after = change
        old, new = (side and sources.outline(side.blob) for side in change)
        if before and not old:
            result.unparsable[change] = UNPARSABLE_IN_BASE
        elif before and old and after and not new:
            result.unparsable[change] = BROKEN
            owners = _on_changed_lines(sources.store, old, before.blob, after.blob)
            result.by_lines |= {Touch(owner, before.path, before.role) for owner in owners}
        elif after and not new:
            result.unparsable[change] = NEW_AND_UNPARSABLE
        else:
            gone = [_Located(part, before) for part in old.parts] if before and old else []
            come = [_Located(part, after) for part in new.parts] if after and new else []
            # Equal bytes settle nearly every member, and cost far less than tokens.
            gone, come = _unmatched(gone, come, lambda text: text)
            removed += gone
            added += come
    # Across files, since a class that only moves is not touched.
    removed, added = _unmatched(removed, added, tokens)
    result.by_tokens = {Touch(part.owner, at.path, at.role) for part, at in removed + added}
    return result


def _unmatched(
    old: list[_Located], new: list[_Located], content: Callable[[bytes], Hashable]
) -> tuple[list[_Located], list[_Located]]:
    """The parts of each side that have no equal on the other."""

    def key(located: _Located) -> Hashable:
        # Code that moves into a scratch file has left the project.
        return located.part.owner, located.source.role == "scratch", content(located.part.text)

    return unmatched(old, new, key)


def _on_changed_lines(store: Store, base: Outline, old: str, new: str) -> Iterator[Owner]:
    if store.is_too_large(new):
        return
    old_code, new_code = code_lines(store.read(old)), code_lines(store.read(new))
    for removed, added in store.hunks(old, new):
        if lines := old_code.intersection(removed):
            for line in lines:
                yield from _enclosing(base, line, line)
        elif new_code.intersection(added):
            yield from _enclosing(base, removed.start - 1, removed.stop)


def _enclosing(base: Outline, first: int, last: int) -> list[Owner]:
    parts = [part.owner for part in base.parts if first in part.lines and last in part.lines]
    classes = [owner for owner, lines in base.classes if first in lines and last in lines]
    return parts or classes[-1:]
