"""What becomes of the lines that patches add, on the human's real history.

A model's own history would not do: there a conflict takes a whole file. So each added line, whoever
wrote it, stands for a line of the human's file at the landing, and shares that line's fate.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from agentdebt.code.sources import FileChange, Sources
from agentdebt.core.git.diffs import LineEdit
from agentdebt.core.git.line_tracking import edited_marks, hunks_between
from agentdebt.core.git.store import Store
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.landings import production_changes
from agentdebt.replay.chains.steps import Step, apply_edits, ends_of, lines_to
from agentdebt.replay.tables.rewrites import APART, OF_THE_HUMAN, OF_THE_MODEL, PRESENT, REWRITTEN

_DAY = timedelta(days=1)


class Placed(NamedTuple):
    """A patch that a history has in place of a fix."""

    model: str
    trajectory: str
    issue: str
    parent: str
    tree: str


class _Patch(NamedTuple):
    issue: str
    parent: str
    tree: str


class _Place(NamedTuple):
    """A line of the human's files just after a fix has landed."""

    landing: int  # the fix's step, by its place on the line
    path: str
    number: int


class _Written(NamedTuple):
    """A production file of a patch, with the human's version of it at the landing, if any."""

    patch: _Patch
    landing: int
    before: str | None
    after: str
    path: str
    human: str | None


def line_fates(
    sources: Sources,
    steps: list[Step],
    tasks: Iterable[Row],
    releases: Sequence[Row],
    placed: Sequence[Placed],
) -> Iterator[Row]:
    """Yield one project's rows of the table `line_fates`, with one pass for all authors."""
    fixes = {t["issue"]: _Patch(t["issue"], t["base_tree"], t["human_tree"]) for t in tasks}
    sides = defaultdict(list)  # for each patch, the keys under which it has rows
    for model, trajectory, issue, parent, tree in placed:
        key = {"model": model, "trajectory": trajectory, "issue": issue}
        sides[_Patch(issue, parent, tree)].append(key | {"side": OF_THE_MODEL})
        sides[fixes[issue]].append(key | {"side": OF_THE_HUMAN})
    for line, patches in _lines_with(steps, releases, sides):
        places = _places_of(sources, list(_files_written(sources, line, patches)))
        rewritten = _rewrites(sources.store, line, set().union(*places.values()))
        for patch, own in places.items():
            fixed = places.get(fixes[patch.issue], Counter())
            fates = Counter[tuple[str, float | None, bool]]()
            for place, lines in own.items():
                if place:
                    took = line[rewritten.get(place, -1)].date - line[place.landing].date
                    fate = REWRITTEN if place in rewritten else PRESENT
                    fates[fate, max(took / _DAY, 0), place in fixed] += lines
                else:
                    fates[APART, None, False] += lines
            for (fate, days, in_fix), lines in fates.items():
                row = {"fate": fate, "days": days, "in_fix": in_fix, "lines": lines}
                yield from (key | row for key in sides[patch])


def _lines_with(
    steps: list[Step], releases: Sequence[Row], patches: Iterable[_Patch]
) -> Iterator[tuple[list[Step], dict[str, list[_Patch]]]]:
    """Yield the line to each release that is the last to have some fixes, with their patches."""
    waiting = defaultdict(list)
    for patch in patches:
        waiting[patch.issue].append(patch)
    ends = ends_of(steps, {release["commit"] for release in releases})
    for end in (ends[own["commit"]] for own in reversed(releases) if own["commit"] in ends):
        line = [steps[at] for at in lines_to(steps, [end])] if waiting else []
        if landed := waiting.keys() & {step.issue for step in line}:
            yield line, {issue: waiting.pop(issue) for issue in landed}


def _files_written(
    sources: Sources, line: list[Step], patches: Mapping[str, list[_Patch]]
) -> Iterator[_Written]:
    files: dict[str, str] = {}
    for at, step in enumerate(line):
        apply_edits(files, step.edits)
        for patch in patches.get(step.issue or "", ()):
            for change in production_changes(sources, patch.parent, patch.tree):
                before, after = change
                if after and after.role == "production":
                    path = _humans_path(change, step, files)
                    blobs = before and before.blob, after.blob
                    yield _Written(patch, at, *blobs, path, files.get(path))


def _humans_path(change: FileChange, fix: Step, files: Mapping[str, str]) -> str:
    """Return where a patch's file lies after the fix, since either of them may have moved it."""
    moved = {old: new for old, new, _ in fix.edits if old and new}
    paths = (moved.get(side.path, side.path) for side in change.sides)
    return next(filter(files.__contains__, paths), "")


def _places_of(sources: Sources, files: Sequence[_Written]) -> dict[_Patch, Counter[_Place | None]]:
    """Count each patch's added lines by the line that they stand for, or under None if by none."""
    edits = hunks_between(sources.store, ((f.before, f.after) for f in files if f.before))
    differences = hunks_between(sources.store, ((f.after, f.human) for f in files if f.human))
    places = defaultdict[_Patch, Counter[_Place | None]](Counter)
    for file in files:
        own, human = (_filled(sources, blob) for blob in (file.after, file.human))
        added = {n for hunk in next(edits) for n in hunk.added} & {*own} if file.before else own
        stands_for = _stand_ins(own, human, next(differences)) if file.human else {}
        places[file.patch].update(
            _Place(file.landing, file.path, stands_for[number]) if stands_for else None
            for number in added
        )
    return places


def _filled(sources: Sources, blob: str | None) -> list[int]:
    """Return the numbers of a file's lines that are not blank."""
    lines = sources.read(blob).split(b"\n") if blob else []
    return [number for number, line in enumerate(lines, 1) if line.strip()]


def _stand_ins(own: list[int], human: list[int], hunks: Iterable[LineEdit]) -> dict[int, int]:
    """Map each of a file's filled lines to one of the human's, from which the hunks tell it.

    That is the same line, or the one at the same share of the hunk, or else the last before it.
    """
    found: list[int] = []  # places in `human`
    passed = 0
    for removed, added in hunks:
        first, last = (bisect_left(own, number) for number in (removed.start, removed.stop))
        start, stop = (bisect_left(human, number) for number in (added.start, added.stop))
        found += range(passed, start)
        count, room, passed = last - first, stop - start, stop
        found += (
            start + (2 * at + 1) * room // (2 * count) if room else max(start - 1, 0)
            for at in range(count)
        )
    found += range(passed, len(human))
    return {n: human[at] for n, at in zip(own, found, strict=True)} if own and human else {}


def _rewrites(store: Store, line: list[Step], places: Iterable[_Place | None]) -> dict[_Place, int]:
    """Return the step that changes or deletes each of these lines, if one does."""
    born = defaultdict(list)
    for place in filter(None, places):
        born[place.landing].append(place)
    hunks = hunks_between(store, _versions(line, born))
    marks: dict[str, list[tuple[_Place, ...] | None]] = {}
    ends: dict[_Place, int] = {}
    for at, step in enumerate(line):
        met = [(edit, marks.pop(edit.old_path)) for edit in step.edits if edit.old_path in marks]
        for edit, gone in met:
            if edit.path:
                marks[edit.path], gone = edited_marks(gone, next(hunks))
            ends.update((place, at) for own in filter(None, gone) for place in own)
        for place in born.get(at, ()):
            own = marks.setdefault(place.path, [])
            own += [None] * (place.number - len(own))
            own[place.number - 1] = (*(own[place.number - 1] or ()), place)
    return ends


def _versions(line: list[Step], born: Mapping[int, list[_Place]]) -> Iterator[tuple[str, str]]:
    """Yield the blobs before and after each edit of a file that has had one of these lines."""
    files: dict[str, str] = {}
    watched: set[str] = set()
    for at, step in enumerate(line):
        met = [edit for edit in step.edits if edit.old_path in watched]
        yield from ((files[old], blob) for old, _, blob in met if old and blob)
        apply_edits(files, step.edits)
        watched.difference_update(edit.old_path for edit in met)
        watched.update(edit.path for edit in met if edit.path)
        watched.update(place.path for place in born.get(at, ()))
