"""Which cohort wrote each line of production code, kept current from step to step.

This is `git blame --first-parent -w` for all files and dates at once. Lines also keep their writer
if a change only moves them or breaks them anew.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from agentdebt.code.sources import FileChange, Source
from agentdebt.core.git.line_tracking import edited_marks
from agentdebt.field.debt.production import Production

_SHORTEST_MOVE = 40  # letters and digits, as in `git blame -C`
_MOST_ORIGINS = 50  # that are tried for a line such as `}`
_LAYOUT = b" \t\r\f,'\""  # what a formatter adds or changes
_LETTER = re.compile(rb"[A-Za-z0-9]")


class Version(NamedTuple):
    """A version of a file, with an id for each line. An id lasts as long as its line does."""

    file: Source
    ids: list[int]


class _Line(NamedTuple):
    """A line that a change removes or adds, and that is not blank."""

    text: bytes  # without its layout
    ids: list[int | None]  # those of its whole file
    at: int  # its place among them


class Blame:
    """The versions of all production files, by path, and the writers of their lines."""

    def __init__(self, production: Production) -> None:
        self.versions: dict[str, Version] = {}
        self._production = production
        self._count = 0
        self._first_ids: list[int] = []  # of each step
        self._cohorts: list[str] = []

    def cohort_of(self, line: int) -> str:
        """Return who wrote the line with this id."""
        return self._cohorts[bisect_right(self._first_ids, line) - 1]

    def apply(self, changes: Sequence[FileChange], cohort: str) -> None:
        """Take a step. The lines that are new in it become the cohort's."""
        before = [self.versions.pop(old.path).ids if old else [] for old, _ in changes]
        after, removed, added = [], [], []
        for change, ids in zip(changes, before, strict=True):
            old: list[int | None] = list(ids)
            hunks, texts = self._production.hunks(change), list(map(self._production.lines, change))
            after.append(new := edited_marks(old, hunks)[0])
            for hunk in hunks:
                gone, come = map(_lines, texts, (old, new), hunk)
                if not _keep_rewrapped(gone, come):
                    removed.append(gone)
                    added.append(come)
        _keep_moved(removed, added)
        self._first_ids.append(self._count)
        self._cohorts.append(cohort)
        for (_, file), marks in zip(changes, after, strict=True):
            if file:
                self.versions[file.path] = Version(file, list(map(self._id, marks)))

    def _id(self, kept: int | None) -> int:
        if kept is not None:
            return kept
        self._count += 1
        return self._count - 1


def _lines(texts: list[bytes], ids: list[int | None], numbers: range) -> list[_Line]:
    bare = ((texts[number - 1].translate(None, _LAYOUT), number - 1) for number in numbers)
    return [_Line(text, ids, at) for text, at in bare if text]


def _keep_rewrapped(gone: list[_Line], come: list[_Line]) -> bool:
    """Say whether a hunk changes only the layout, and if so pass the old lines' ids to the new."""
    if b"".join(line.text for line in gone) != b"".join(line.text for line in come):
        return False
    old, new = (
        list(accumulate((len(own.text) for own in side), initial=0)) for side in (gone, come)
    )
    for line, start in zip(come, new, strict=False):
        origin = gone[bisect_right(old, start) - 1]
        line.ids[line.at] = origin.ids[origin.at]
    return True


def _keep_moved(removed: list[list[_Line]], added: list[list[_Line]]) -> None:
    """Give the ids of removed lines to the added ones that repeat them, if the run is long enough.

    Both are given by hunk. A removed line moves to one place only: a second copy is new code.
    """
    waiting: list[_Line | None] = [line for hunk in removed for line in (*hunk, None)]
    places = defaultdict(list)
    for place, line in enumerate(waiting):
        if line:
            places[line.text].append(place)
    for come in added if places else ():
        at = 0
        while at < len(come):
            origins = places.get(come[at].text, [])[:_MOST_ORIGINS]
            run = max((list(_run(waiting, own, come, at)) for own in origins), key=len, default=[])
            if sum(len(_LETTER.findall(line.text)) for *_, line in run) < _SHORTEST_MOVE:
                at += 1
                continue
            for place, origin, line in run:
                line.ids[line.at], waiting[place] = origin.ids[origin.at], None
                places[origin.text].remove(place)
            at += len(run)


def _run(
    waiting: list[_Line | None], place: int, come: list[_Line], at: int
) -> Iterator[tuple[int, _Line, _Line]]:
    """Yield the removed lines from `place` and the added ones from `at`, while they are equal."""
    while at < len(come) and (origin := waiting[place]) and origin.text == come[at].text:
        yield place, origin, come[at]
        place, at = place + 1, at + 1
