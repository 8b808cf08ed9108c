"""Finding where each fix lands in the history, and separating it from the rest of that commit.

A fix lands, on each line, in the first commit after its base whose files hold it whole. Going by
content serves merges, squashes, fixes of several commits and a benchmark's bare patches alike.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from agentdebt.code.sources import FileChange, Sources
from agentdebt.core.git.merge import ConflictError, merge
from agentdebt.core.git.store import Commit, File, Store
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.steps import Edit, Step, along, apply_edits


class _Fix(NamedTuple):
    issue: str
    changes: list[FileChange]
    paths: frozenset[str]
    added: dict[str, set[bytes]]  # the lines that it adds, by path


@dataclass
class _Line:
    position: int | None = None  # of its last step
    files: dict[str, str] = field(default_factory=dict)
    begun: int = 0  # a bit for each fix whose base it has passed
    waiting: set[int] = field(default_factory=set)  # those of them that have not landed

    def copy(self) -> Self:
        return type(self)(self.position, dict(self.files), self.begun, set(self.waiting))


def production_changes(sources: Sources, parent: str, tree: str) -> list[FileChange]:
    """Return the part of a patch that a history takes: its changes of production source."""
    changes = sources.changes(parent, tree)
    return [own for own in changes if any(side.role == "production" for side in own.sides)]


def find_steps(sources: Sources, tasks: Sequence[Row], releases: Sequence[Row]) -> list[Step]:
    """Return the steps from the tasks' earliest base to each release and each base."""
    if not (tasks and releases):
        return []
    store, bases = sources.store, sorted({task["base"] for task in tasks})
    tips = [*(release["commit"] for release in releases), *bases]
    commits = {commit.id: commit for commit in store.log_between(bases, tips)}
    order = {name: at for at, name in enumerate(commits)}
    tasks = sorted(tasks, key=lambda task: (order.get(task["base"], -1), task["issue"]))
    fixes = [_fix_of(sources, task) for task in tasks]
    passed = _bases_passed(commits.values(), tasks)
    parents = _first_parents(commits, tips)
    inner = [commits[name] for name, parent in parents.items() if parent]
    changes = store.changes_by_commit(inner, *sources.language.suffixes)

    steps: list[Step] = []
    for name, line in along(parents, _Line):
        commit = commits.get(name) or store.commit(name)
        assert commit
        if parents[name]:
            edits = [_edit(*pair) for pair in changes.pop(name)]
            parts = _split(store, line, edits, fixes, passed[name])
        else:
            line.files = dict(sources.files(commit.tree))
            parts = [(None, [Edit(None, *file) for file in line.files.items()])]
        for issue, edits in parts:
            steps.append(Step(line.position, name, commit.committed, issue, edits))
            line.position = len(steps) - 1
    return steps


def _fix_of(sources: Sources, task: Row) -> _Fix:
    changes = production_changes(sources, task["base_tree"], task["human_tree"])
    added = {}
    for before, after in changes:
        if after:
            old = sources.read(before.blob).splitlines() if before else []
            added[after.path] = set(sources.read(after.blob).splitlines()).difference(old)
    paths = frozenset(side.path for change in changes for side in change.sides)
    return _Fix(task["issue"], changes, paths, added)


def _bases_passed(commits: Iterable[Commit], tasks: Sequence[Row]) -> dict[str, int]:
    """Return for each commit a bit for each task whose base is one of its ancestors."""
    own: dict[str, int] = {}
    for number, task in enumerate(tasks):
        own[task["base"]] = own.get(task["base"], 0) | 1 << number
    passed: dict[str, int] = {}
    for commit in commits:
        passed[commit.id] = 0
        for parent in commit.parents:
            passed[commit.id] |= passed.get(parent, 0) | own.get(parent, 0)
    return passed


def _first_parents(commits: dict[str, Commit], tips: Iterable[str]) -> dict[str, str | None]:
    """Return the parent of each commit on the tips' first-parent lines, with parents first.

    A line starts with the last commit that is older than `commits`.
    """
    parents: dict[str, str | None] = {}
    name: str | None
    for name in filter(commits.__contains__, tips):
        while name and name not in parents:
            parents[name] = next(iter(commits[name].parents), None) if name in commits else None
            name = parents[name]
    older = sorted(parents.keys() - commits.keys())
    return {name: parents[name] for name in (*older, *commits) if name in parents}


def _split(
    store: Store, line: _Line, edits: list[Edit], fixes: list[_Fix], passed: int
) -> list[tuple[str | None, list[Edit]]]:
    """Move the line past a commit, and return that commit's parts: the rest, and then each fix."""
    begun, line.begun = set(_bits(passed & ~line.begun)), passed
    line.waiting |= {number for number in begun if fixes[number].changes}
    touched = {path for edit in edits for path in edit[:2] if path}
    due = [n for n in line.waiting if n in begun or not fixes[n].paths.isdisjoint(touched)]
    if not due:
        apply_edits(line.files, edits)
        return [(None, edits)]
    before = dict(line.files)
    apply_edits(line.files, edits)
    without, reverted = dict(line.files), set[str]()
    landed: list[tuple[str | None, list[Edit]]] = []
    for number in sorted(due, reverse=True):  # A later fix may have changed an earlier one's lines.
        with suppress(ConflictError):
            landed.insert(0, (fixes[number].issue, _take_out(store, fixes[number], without)))
            line.waiting.remove(number)
            reverted |= fixes[number].paths
    for number in line.waiting.intersection(due) if landed else ():
        with suppress(ConflictError):  # It has landed too, but shares its lines with another fix.
            _take_out(store, fixes[number], dict(line.files))
            line.waiting.remove(number)
    rest = [edit for edit in edits if reverted.isdisjoint(edit[:2])]
    rest += (  # The rest of the commit may have moved a file to where a fix then changes it.
        Edit(old, new, without[new])
        for old, new, _ in edits
        if old and old not in reverted and new in reverted and new in without
    )
    for path in sorted((touched | reverted).difference(*(edit[:2] for edit in rest))):
        old, new = before.get(path), without.get(path)
        rest += [Edit(old and path, new and path, new)] if old != new else []
    return [(None, rest), *landed] if rest or not landed else landed


def _take_out(store: Store, fix: _Fix, files: dict[str, str]) -> list[Edit]:
    """Undo a fix in the files, and return the edits that redo it, or raise `ConflictError`."""
    undo, redo = [], []
    for before, after in fix.changes:
        old_path, path = before and before.path, after and after.path
        blob = files.get(path) if path else None
        if (path and not blob) or (old_path != path and old_path in files):
            raise ConflictError
        old = before and before.blob
        if after and blob and blob != after.blob:
            old = _blob_without(store, old, after.blob, blob, fix.added[after.path])
        undo.append(Edit(path, old_path, old))
        redo.append(Edit(old_path, path, blob))
    apply_edits(files, undo)
    return redo


def _blob_without(store: Store, before: str | None, after: str, now: str, added: set[bytes]) -> str:
    """Return the blob `now` without the change from `before` to `after`, which it must hold."""
    if not before or any(map(store.is_too_large, (before, after, now))):
        raise ConflictError
    current = store.read(now)
    if not all(line in current for line in added):  # This saves most merges.
        raise ConflictError
    old, new = store.read(before), store.read(after)
    if merge(store, old, current, new) != current:
        raise ConflictError
    return store.write(merge(store, new, current, old) or b"").decode()


def _edit(old: File | None, new: File | None) -> Edit:
    return Edit(old and old.path, new and new.path, new and new.blob)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (number := mask.bit_length() - 1)
        mask ^= 1 << number
