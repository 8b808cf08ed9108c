"""One repository state, moved from tree to tree by the files that differ."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.report import Reading, Report, Values
from agentdebt.code.languages.registry import language_of
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import FileChange, Source, sides


class AnalyzerState(Protocol):
    """An analyzer's view of a set of files. Its values depend on that set alone."""

    def update(self, removed: list[Source], added: list[Source]) -> None:
        """Remove and add files, at a cost that grows with these files and not with the others."""

    def values(self) -> Values:
        """Return the metrics of the whole set, except for ratios."""

    def report(self, file: Source) -> Report:
        """Return the readings and findings of one file's classes and methods."""


NewState = Callable[[FactStore, Sequence[Metric], CoChanges], AnalyzerState]


class Fold(NamedTuple):
    """What turns an analyzer's facts into metrics: its state's class, and the list of metrics."""

    new_state: NewState
    metrics: Sequence[Metric]


class StateMetrics(NamedTuple):
    """The metrics of one state, with reports on some of its files."""

    values: dict[str, Values]  # by scope
    reports: dict[Source, Report]


class IncrementalState:
    """One analyzer's metrics of a repository, in every scope, as its files change.

    Changes are applied only at the next `view`, since undoing one patch and moving to the next base
    largely cancel out.
    """

    def __init__(self, fold: Fold, facts: FactStore, history: CoChanges) -> None:
        self.metrics, self.failure = fold.metrics, facts.failure
        self._production, self._all = (
            _DeferredState(fold.new_state(facts, fold.metrics, history)) for _ in range(2)
        )
        self._scratch: set[Source] = set()
        self._history = history

    def update(self, removed: Collection[Source], added: Collection[Source]) -> None:
        for scope, state in (("production", self._production), ("all", self._all)):
            state.change(self._among(removed, SCOPES[scope]), self._among(added, SCOPES[scope]))
        self._scratch -= set(removed)
        self._scratch |= set(self._among(added, ["scratch"]))

    @contextmanager
    def patched(self, changes: Sequence[FileChange]) -> Iterator[None]:
        """Apply a patch for the length of the block.

        A file that the patch moves keeps its history, or moving it would read as less debt.
        """
        removed, added = sides(changes)
        moves = {old.path: new.path for old, new in changes if old and new and old.path != new.path}
        self.update(removed, added)
        with self._history.moved(moves):
            yield
        self.update(added, removed)

    def view(self, files: Collection[Source]) -> StateMetrics:
        """Return the current metrics, with reports on these files.

        Scratch files are few, so they are added to the state of `all` for a moment, and the scope
        `with_scratch` needs no state of its own.
        """
        has_tests = self._all.files > self._production.files
        state = self._all.current() if has_tests else self.of_production()
        values = dict.fromkeys(SCOPES, state.values())
        if has_tests:
            values["production"] = self.of_production().values()
        reports = {file: _report(state, file) for file in self._among(files, SCOPES["all"])}
        if self._scratch:
            self._all.change([], self._scratch)
            state = self._all.current()
            values["with_scratch"] = state.values()
            reports |= {file: _report(state, file) for file in self._among(files, ["scratch"])}
            self._all.change(self._scratch, [])
        return StateMetrics(values, reports)

    def of_production(self) -> AnalyzerState:
        """Return the analyzer's view of the production files, as they now are."""
        return self._production.current()

    def is_empty(self, scope: str) -> bool:
        """Return whether the scope has no file that could be measured."""
        own = self._production if scope == "production" else self._all
        return not own.files and not (scope == "with_scratch" and self._scratch)

    def _among(self, files: Iterable[Source], roles: Collection[str]) -> list[Source]:
        return [file for file in files if file.role in roles and not self.failure(file)]


def _report(state: AnalyzerState, file: Source) -> Report:
    readings, findings = state.report(file)
    named = language_of(file.path).named
    return Report(
        [Reading(level, named(own, file.path), path, of) for level, own, path, of in readings],
        [each._replace(entity=named(each.entity, file.path)) for each in findings],
    )


class _DeferredState:
    """A state whose changes are collected, and applied only when it is needed."""

    def __init__(self, state: AnalyzerState) -> None:
        self._state, self._pending = state, Counter[Source]()
        self.files = 0

    def change(self, removed: Collection[Source], added: Collection[Source]) -> None:
        self.files += len(added) - len(removed)
        self._pending.subtract(removed)
        self._pending.update(added)

    def current(self) -> AnalyzerState:
        removed, added = list(-self._pending), list(+self._pending)
        if removed or added:
            self._state.update(removed, added)
        self._pending.clear()
        return self._state
