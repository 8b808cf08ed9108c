"""What a pull request changes: its size, and the measures of its added lines."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from agentdebt.code.diffs.lines import AddedLines, Excerpt, Sighting, hunks_of, whole_file
from agentdebt.code.diffs.masking import language_of
from agentdebt.core.git.edits import FileEdit
from agentdebt.core.git.limits import LARGEST_SOURCE, TOO_LARGE
from agentdebt.core.git.store import Store
from agentdebt.core.tables.table import Row
from agentdebt.field.pull_request import FilePatch
from agentdebt.field.tables import MEASURED

# As published.
_MOST_FILES, _MOST_LINES = 100, 5000


class ChangedFile(NamedTuple):
    path: str
    additions: int
    deletions: int
    read: Callable[[], list[Excerpt] | str]  # or why its lines are not to be had


def from_clone(store: Store, edits: Iterable[FileEdit]) -> list[ChangedFile]:
    def read(edit: FileEdit) -> list[Excerpt] | str:
        if not edit.blob:  # A link.
            return []
        if store.is_too_large(edit.blob):
            return TOO_LARGE
        return [whole_file(edit.path, store.read(edit.blob), edit.hunks)]

    return [ChangedFile(e.path, e.additions, e.deletions, partial(read, e)) for e in edits]


def from_patches(files: Iterable[FilePatch]) -> list[ChangedFile]:
    def read(file: FilePatch) -> list[Excerpt] | str:
        if len(file.patch or "") > LARGEST_SOURCE:
            return TOO_LARGE
        passages = list(hunks_of(file.path, file.patch or ""))
        is_whole = sum(len(passage.added) for passage in passages) == file.additions
        return passages if is_whole else "missing_patch"

    return [ChangedFile(f.path, f.additions, f.deletions, partial(read, f)) for f in files]


def size_of(files: Sequence[ChangedFile]) -> Row:
    changed = Counter[str]()
    for file in files:
        changed[file.path] += file.additions + file.deletions
    return {
        "files": len(changed),
        "additions": sum(file.additions for file in files),
        "deletions": sum(file.deletions for file in files),
        "changed_lines": changed.total(),
        "main_file": min(changed, key=lambda path: (-changed[path], path), default=None),
    }


def measure_lines(files: Sequence[ChangedFile]) -> tuple[Row, list[Sighting]]:
    added, paths, status = AddedLines(), set[str](), MEASURED
    for file in sorted(files, key=lambda file: file.path):
        if not (file.additions and language_of(file.path)):
            continue
        paths.add(file.path)
        if len(paths) > _MOST_FILES or added.lines > _MOST_LINES:
            status = "measured_in_part"
            break
        if isinstance(passages := file.read(), str):
            return {"lines_status": passages}, []
        for passage in passages:
            added.add(passage)
    if not added.lines:
        return {"lines_status": "no_source_lines"}, []
    return added.values() | {"lines_status": status, "any_smell": bool(added.smells)}, added.smells
