"""One analyzer's findings, each followed from its introduction to its end."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial

from agentdebt.code.analyzers.comparison import LIKENESSES, Likeness
from agentdebt.code.analyzers.incremental_state import IncrementalState
from agentdebt.code.analyzers.report import Finding
from agentdebt.code.analyzers.syntax.smells import OF_THE_WHOLE
from agentdebt.code.matching import paired
from agentdebt.code.sources import FileChange, sides
from agentdebt.core.tables.table import Row
from agentdebt.field.debt.blame import Blame, Version
from agentdebt.field.debt.production import Production
from agentdebt.field.debt.steps import Step
from agentdebt.field.debt.tables import EARLIER, UNLISTED

# What each cohort has, by the cohort and a column of the table `ownership`.
Owned = Mapping[tuple[str, str], float]


@dataclass(eq=False)
class _Life:
    """A finding as it was last seen, with the step that introduced it."""

    finding: Finding
    version: Version
    origin: Step
    production: Production

    @property
    def line(self) -> int:
        """Return the id of the line at which it is reported."""
        ids = self.version.ids
        return ids[min(self.finding.line or 1, len(ids)) - 1]

    @cached_property
    def lines(self) -> list[int]:
        """Return the ids of its lines: one, or all the code of a method or class that smells."""
        file, ids = self.version
        sources, finding = self.production.sources, self.finding
        if finding.rule not in OF_THE_WHOLE or not (outline := sources.outline(file.blob)):
            return [self.line]
        name, _, method = finding.entity.partition("#")
        types = {own.type for own, _ in outline.classes}
        types = {own for own in types if sources.language.named(own, file.path) == name}
        parts = [part for part in outline.parts if part.owner.type in types]
        if method:  # Its name alone would include its overloads.
            parts = [part for part in parts if finding.line in part.lines]
        numbers = {number for part in parts for number in part.lines}
        code = sorted(numbers & self.production.code_lines(file.blob))
        return [ids[number - 1] for number in code if number <= len(ids)] or [self.line]


class Lives:
    """The findings of one analyzer in the present production code."""

    def __init__(self, walk: IncrementalState, blame: Blame, production: Production) -> None:
        self._walk, self._blame, self._production = walk, blame, production
        self._by_path: dict[str, list[_Life]] = {}
        self._owned: dict[str, Owned] = {}  # by path, for the files unchanged since it was asked

    def apply(self, changes: Sequence[FileChange], step: Step) -> Iterator[Row]:
        """Take a step that the blame has just taken, and yield the rows of the lives that it ends.

        A file that cannot be read keeps the findings that it had. Nobody is known to have
        introduced those that show once it can be read again.
        """
        walk, (removed, added) = self._walk, sides(changes)
        walk.update(removed, added)
        reports = walk.view(added).reports
        held = {file: self._by_path.pop(file.path) for file in removed}
        old: list[_Life] = []
        new: list[_Life] = []
        deleted: set[_Life] = set()
        for before, after in changes:
            had = held[before] if before else []
            if after:
                self._owned.pop(after.path, None)
                self._by_path[after.path] = [] if after in reports else had
            if not after:
                old += had
                deleted.update(had)
            elif after in reports:
                was_unread = before and walk.failure(before)
                origin = step._replace(cohort=UNLISTED, number=None) if was_unread else step
                seen = self._blame.versions[after.path], origin, self._production
                self._by_path[after.path] += (_Life(f, *seen) for f in reports[after].findings)
                old += had
                new += self._by_path[after.path]
        for life in _pass_on(old, new):
            fate = "deleted" if life in deleted else "removed"
            yield _row(life, step.time) | {"fate": fate, "removed_by": step.commit.id}

    def owned(self) -> Owned:
        """Return what each cohort has of the files that the analyzer can read."""
        total: dict[tuple[str, str], float] = defaultdict(float)
        for path, version in self._blame.versions.items():
            if not self._walk.failure(version.file):
                if path not in self._owned:
                    self._owned[path] = self._owned_in(version)
                for key, amount in self._owned[path].items():
                    total[key] += amount
        return total

    def present(self, end: datetime) -> Iterator[Row]:
        """Yield the rows of the findings that are left when the history ends."""
        for path, lives in self._by_path.items():
            is_read = not self._walk.failure(self._blame.versions[path].file)
            for life in lives:
                ((owner, _),) = self._writers(life.lines).most_common(1)
                yield _row(life, end) | {"fate": "present", "owner": owner if is_read else None}

    def _owned_in(self, version: Version) -> Owned:
        code = self._production.code_lines(version.file.blob)
        lines = self._writers([own for at, own in enumerate(version.ids, 1) if at in code])
        owned = defaultdict(float, {(cohort, "lines"): float(n) for cohort, n in lines.items()})
        for life in self._by_path[version.file.path]:
            owned[life.origin.cohort, "introduced"] += 1
            for cohort, count in self._writers(life.lines).items():
                owned[cohort, "findings"] += count / len(life.lines)
        return owned

    def _writers(self, lines: list[int]) -> Counter[str]:
        return Counter(map(self._blame.cohort_of, lines))


def _pass_on(old: list[_Life], new: list[_Life]) -> list[_Life]:
    """Give each new finding the origin of the old one that it is, and return the other old ones.

    It is the same if its line stays, if Replay would take it for the same, or if most of its lines
    stay, as those of a method do that is renamed or moved.
    """
    pairs, old, new = paired(old, new, lambda life: (life.finding.rule, life.line))
    for likeness in LIKENESSES:
        more, old, new = paired(old, new, partial(_likeness_of, likeness))
        pairs += more
    rules = {life.finding.rule for life in old} & {life.finding.rule for life in new}
    ended = dict.fromkeys(old)
    holders = {
        (o.finding.rule, line): o for o in old if o.finding.rule in rules for line in o.lines
    }
    for life in (life for life in new if life.finding.rule in rules):
        shared = Counter(holders.get((life.finding.rule, line)) for line in life.lines)
        for earlier, count in shared.items():
            if earlier and earlier in ended and 2 * count > len(life.lines):
                pairs.append((earlier, life))
                del ended[earlier]
    for earlier, life in pairs:
        life.origin = earlier.origin
    return list(ended)


def _likeness_of(likeness: Likeness, life: _Life) -> Hashable:
    return likeness(life.finding)


def _row(life: _Life, end: datetime) -> Row:
    row, origin = life.finding._asdict() | {"cohort": life.origin.cohort}, life.origin
    if origin.cohort == EARLIER:
        return row
    row |= {"number": origin.number, "commit": origin.commit.id, "introduced": origin.time}
    return row | {"days": (end - origin.time) / timedelta(days=1)}
