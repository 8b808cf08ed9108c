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

# The limits of the published study.
_MOST_FILES, _MOST_LINES = 100, 5000


class ChangedFile(NamedTuple):
    """A file that a pull request changes. Its lines are read only when they are needed."""

    path: str
    additions: int
    deletions: int
    read: Callable[[], list[Excerpt] | str]  # gives the lines, or why they are unavailable


def from_clone(store: Store, edits: Iterable[FileEdit]) -> list[ChangedFile]:
    """Return the changed files of a diff in a clone, which can be read whole."""

    def read(edit: FileEdit) -> list[Excerpt] | str:
        if not edit.blob:  # A link.
            return []
        if store.is_too_large(edit.blob):
            return TOO_LARGE
        return [whole_file(edit.path, store.read(edit.blob), edit.hunks)]

    return [ChangedFile(e.path, e.additions, e.deletions, partial(read, e)) for e in edits]


def from_patches(files: Iterable[FilePatch]) -> list[ChangedFile]:
    """Return the changed files that a source lists, of which only the hunks are known."""

    def read(file: FilePatch) -> list[Excerpt] | str:
        if len(file.patch or "") > LARGEST_SOURCE:
            return TOO_LARGE
        passages = list(hunks_of(file.path, file.patch or ""))
        is_whole = sum(len(passage.added) for passage in passages) == file.additions
        return passages if is_whole else "missing_patch"

    return [ChangedFile(f.path, f.additions, f.deletions, partial(read, f)) for f in files]


def size_of(files: Sequence[ChangedFile]) -> Row:
    """Return a pull request's size in files and lines, and its most changed file."""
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
    """Return the measures of a pull request's added source lines, and the smells in them."""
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
