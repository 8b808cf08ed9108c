"""What a patch is, from the two trees that it lies between: its status, the cause, and its size."""

from collections.abc import Mapping, Sequence

from agentdebt.code.patch import MEASURABLE, Patch
from agentdebt.code.refusal import BROKEN, NEW_AND_UNPARSABLE, Refusal
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import FileChange, Sources
from agentdebt.code.touched import Touched, touched
from agentdebt.code.unread import UNPARSABLE
from agentdebt.core.git.store import Commit
from agentdebt.core.tables.table import Row


def patch_between(sources: Sources, base: Commit, tree: str, name: str, author: str) -> Patch:
    """Return the patch that turns a commit into a tree, as Replay would give it to the analyzers.

    One that is too large to read has the status `missing`.
    """
    return patch_of(sources, base, sources.changes(base.tree, tree), name, author)


def patch_of(
    sources: Sources, base: Commit, changes: list[FileChange], name: str, author: str
) -> Patch:
    """Return the patch that makes these changes to a commit."""
    patch = Patch(name, author, base.id, base.tree, "missing", None, [], ())
    if sources.excess(changes):
        return patch
    found = touched(sources, changes)
    columns = status_columns(found)
    patch = patch._replace(status=columns["status"], unread=columns["unread"])
    if patch.status not in MEASURABLE:
        return patch
    entities = {(own.role, *each) for own in found.by_tokens for each in own.owner.entities()}
    return patch._replace(changes=changes, touched={e for e in entities if e[1] != "package"})


def status_columns(found: Touched) -> Row:
    """Return the patch's status, whether it changes production code, and its unread files."""
    roles = {touch.role for touch in found.by_tokens}
    is_broken = any(_breaks(change, refusal) for change, refusal in found.refused.items())
    changes_production = "production" in roles
    for change, (reason, detail, _) in found.refused.items():
        own = {side.role for side in change.sides}
        changes_production |= "production" in own
        if (reason, detail) != (NEW_AND_UNPARSABLE, UNPARSABLE):
            roles |= own  # What it touches there is unknown, which is not nothing.
    unread = [
        {"path": side.path, "role": side.role, "cause": found.refused[change].detail}
        for change in found.unknown
        for side in {side.role: side for side in change.sides}.values()
    ]
    return {
        "status": "broken" if is_broken else "applied" if roles - {"scratch"} else "empty",
        "changes_production": changes_production,
        "unread": unread or None,
    }


def changed_lines(
    sources: Sources, change: FileChange, counts: Mapping[str, tuple[int, int]], scope: str
) -> int:
    """Count the lines that a change adds to or removes from the code of a scope.

    A file that enters or leaves that code counts in full, even by a rename.
    """
    sides = [side for side in change.sides if side.role in SCOPES[scope]]
    if len(sides) == 2 or any(sources.store.is_too_large(side.blob) for side in sides):
        return sum(counts.get(change.sides[-1].path, ()))
    return sum(len(sources.read(side.blob).splitlines()) for side in sides)


def why_broken(found: Touched) -> str:
    """Name the first file that a patch breaks, and count the others."""
    (path, line), *others = sorted(
        (change.sides[-1].path, refusal.line)
        for change, refusal in found.refused.items()
        if _breaks(change, refusal)
    )
    more = f", and in {len(others)} more of its files" if others else ""
    return f"it leaves a syntax error at line {line} of {path}{more}"


def why_empty(
    sources: Sources, parent: str, tree: str, changes: Sequence[FileChange], found: Touched
) -> str:
    """Say what a patch changes, if that is no production or test entity."""

    def kind_of(change: FileChange) -> str:
        if all(side.role == "scratch" for side in change.sides):
            return "scratch files"
        if change in found.refused:
            return "new tests that have a syntax error"
        if change.is_move:
            return "the paths or modes of files"
        return "text of no entity (such as comments, imports or formatting)"

    kinds = sorted(set(map(kind_of, changes)))
    entries = sources.store.tree_changes("--no-renames", parent, tree)
    if len(entries) > len({side.path for change in changes for side in change.sides}):
        kinds.append(f"files that are not {sources.language.name} source")
    return f"it changes only {' and '.join(kinds)}" if kinds else "it changes no file"


def _breaks(change: FileChange, refusal: Refusal) -> bool:
    """Say whether a file that could not be compared makes its patch `broken`."""
    is_new = (refusal.reason, refusal.detail) == (NEW_AND_UNPARSABLE, UNPARSABLE)
    return refusal.reason == BROKEN or (is_new and change.sides[-1].role == "production")
