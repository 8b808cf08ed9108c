"""A state's `syntax` metrics: its files' own numbers, and those that depend on other files."""

from collections import defaultdict
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.links import LinkedClass, Type, blobs_after
from agentdebt.code.analyzers.readers import reading_of
from agentdebt.code.analyzers.report import Finding, Reading, Report, Values
from agentdebt.code.analyzers.syntax.duplication import Duplication, Windows, windows_of
from agentdebt.code.analyzers.syntax.hierarchy import Hierarchy
from agentdebt.code.analyzers.syntax.scores import added_up, erosion
from agentdebt.code.analyzers.syntax.smells import METHOD_SMELLS, smell_counts
from agentdebt.code.analyzers.totals import Rules, Subtotal, Totals, zeros
from agentdebt.code.languages.language import Language
from agentdebt.code.sources import Source

_VALUE = itemgetter(1)


@dataclass
class _Digest:
    """All that a state needs of one version of a file, apart from its links."""

    own: Subtotal  # what no other file can change
    windows: Windows


@dataclass(frozen=True)
class _Digester:
    """Makes a file's digest. It is a value, so that states with equal rules share their digests."""

    rules: Rules

    def __call__(self, facts: Mapping[str, Any]) -> _Digest:
        # The file has counted its lines already, and those of nested classes only once.
        classes = (_own_values(each) | {"code_lines": 0} for each in facts["classes"])
        # Most values are 0, which is what a state starts from. Only a minimum needs those.
        is_needed = None if self.rules.minima else _VALUE
        parts = (filter(is_needed, part.items()) for part in (facts["values"], *classes))
        return _Digest(self.rules.subtotal(parts), windows_of(facts["tokens"]))


class SyntaxState:
    """The `syntax` metrics of a set of files, kept current as files come and go."""

    def __init__(
        self, facts: FactStore, metrics: Sequence[Metric], _: CoChanges, language: Language
    ) -> None:
        self._facts, self._zeros, self._totals = facts, zeros(metrics), Totals(metrics)
        self._links, self._hierarchy = reading_of(language).resolver(facts), Hierarchy()
        self._digester, self.duplication = _Digester(self._totals.rules), Duplication()
        self._digests: dict[str, _Digest] = {}  # by path, as are the next two
        self._duplicated: dict[str, Values] = {}
        self._linked: dict[str | None, dict[Type, LinkedClass]] = {}
        self._related: dict[Type, Values] = {}

    def update(self, removed: list[Source], added: list[Source]) -> None:
        windows: dict[str, Windows | None] = {}
        for path, blob in blobs_after(removed, added).items():
            if old := self._digests.pop(path, None):
                self._totals.add_subtotal(old.own, -1)
            if new := blob and self._facts.part(blob, self._digester):
                self._digests[path] = new
                self._totals.add_subtotal(new.own)
            windows[path] = new.windows if new else None
            self._links.put(path, blob)  # In this loop, the file's facts are decoded only once.
        for path in self.duplication.update(windows):
            self._totals.replace(self._duplicated, path, self.duplication.values(path))
        for each in self._relink():
            self._totals.replace(self._related, each, self._relations(each))

    def values(self) -> Values:
        return self._zeros | self._totals.values()

    def report(self, file: Source) -> Report:
        report = Report([], [])
        for each in self._facts[file.blob]["classes"]:
            name = each["name"]
            values = {**_own_values(each), **self._related[Type(name, file.path)]}
            report.readings.append(Reading("class", name, file.path, values))
            report.readings.extend(_methods(each, file.path))
            for kind, line, method, evidence in each["smells"]:
                entity = f"{name}#{method}" if method else name
                report.findings.append(Finding(kind, "", file.path, line, entity, evidence))
        return report

    def _relink(self) -> set[Type]:
        """Resolve the changed files' types, and return the classes whose relations may differ."""
        parents: dict[Type, frozenset[Type]] = {}
        for path, linked in self._links.relink().items():
            old, new = self._linked.pop(path, {}), linked.classes if linked else {}
            if linked:
                self._linked[path] = new
            parents |= dict.fromkeys(old.keys() - new.keys(), frozenset())
            parents |= {own: each.superclasses for own, each in new.items() if each != old.get(own)}
        return self._hierarchy.update(parents).union(parents)

    def _relations(self, each: Type) -> Values | None:
        if (linked := self._linked.get(each.path, {}).get(each)) is None:
            return None
        return _related(
            len(linked.uses), self._hierarchy.depth(each), self._hierarchy.children(each)
        )


@cache  # Few combinations occur.
def _related(coupling: int, depth: int, children: int) -> Values:
    values = {"cbo": coupling, "dit": depth, "noc": children}
    return values | {f"max_{name}": value for name, value in values.items()}


def _own_values(facts: Mapping[str, Any]) -> dict[str, float]:
    """Return those values of a class that no other file can change."""
    return {**facts["values"], **erosion([scores for _, scores in facts["methods"]])}


def _methods(facts: Mapping[str, Any], path: str) -> Iterator[Reading]:
    overloads, smells = defaultdict(list), defaultdict(list)
    for name, scores in facts["methods"]:
        overloads[name].append(scores)
    for kind, _, name, _ in facts["smells"]:
        smells[name].append(kind)
    for name, rows in overloads.items():
        yield Reading("method", f"{facts['name']}#{name}", path, _MethodValues(rows, smells[name]))


class _MethodValues(Mapping[str, float]):
    """A method's values, worked out when they are read: a patch touches few of a file's methods."""

    def __init__(self, overloads: list[Sequence[float]], smells: list[str]) -> None:
        self._overloads, self._smells = overloads, smells

    @cached_property
    def _values(self) -> dict[str, float]:
        values = added_up(self._overloads) | erosion(self._overloads)
        values |= smell_counts(METHOD_SMELLS, self._smells)
        return values | {"code_lines": values["method_lines_sum"]}

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def items(self) -> ItemsView[str, float]:
        return self._values.items()
