"""The places of the duplicated code that a change adds or removes."""

from collections.abc import Iterator, Sequence

from agentdebt.code.analyzers.incremental_state import IncrementalState
from agentdebt.code.analyzers.report import Finding
from agentdebt.code.analyzers.syntax.duplication import Duplication
from agentdebt.code.analyzers.syntax.state import SyntaxState
from agentdebt.code.debt.places import entities_in
from agentdebt.code.sources import FileChange, Source, Sources

RULE = "duplicated_code"


def changed_duplicates(
    sources: Sources, walk: IncrementalState, changes: Sequence[FileChange]
) -> tuple[list[Finding], list[Finding]]:
    """Return the duplicated blocks that a patch removes, and those that it introduces.

    A file's blocks count as introduced only if it has more duplicated tokens than before, and as
    removed only if it has fewer. Otherwise any edit of an old copy would read as a new one.
    `walk` must stand at the patch's base.
    """
    removed: list[Finding] = []
    introduced: list[Finding] = []
    old = [_tokens(walk, before) for before, _ in changes]
    with walk.patched(changes):
        growth = [_tokens(walk, c.after) - had for c, had in zip(changes, old, strict=True)]
        for (before, after), grown in zip(changes, growth, strict=True):
            if after and grown > 0:
                introduced += _on_own_lines(sources, _of(walk), after, before)
    for (before, after), grown in zip(changes, growth, strict=True):
        if before and grown < 0:
            removed += _on_own_lines(sources, _of(walk), before, after)
    return removed, introduced


def _on_own_lines(
    sources: Sources, duplication: Duplication, file: Source, other: Source | None
) -> Iterator[Finding]:
    """Yield the file's duplicated blocks that have lines which its other version lacks."""
    hunks = sources.store.hunks(other.blob, file.blob) if other else []
    own = {line for hunk in hunks for line in hunk.added}
    entities = list(entities_in(sources, file))
    for block in duplication.blocks(file.path):
        if changed := sorted(own.intersection(block.lines)) if other else block.lines:
            middle = changed[len(changed) // 2]
            holder = next((name for name, lines in reversed(entities) if middle in lines), "")
            path, line = duplication.twin(file.path, block)
            said = f"lines {block.lines[0]} to {block.lines[-1]} repeat {path}:{line}"
            yield Finding(RULE, "", file.path, changed[0], holder, said)


def _of(walk: IncrementalState) -> Duplication:
    state = walk.of_production()
    assert isinstance(state, SyntaxState)
    return state.duplication


def _tokens(walk: IncrementalState, file: Source | None) -> int:
    return sum(len(block.tokens) for block in _of(walk).blocks(file.path)) if file else 0
