"""SonarQube's measures of a set of files, folded from the facts of each."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore, placed
from agentdebt.code.analyzers.report import Finding, Reading, Report, Values
from agentdebt.code.analyzers.scanners.scanner import state_values
from agentdebt.code.analyzers.scanners.sonarqube.duplicates import Duplicates
from agentdebt.code.analyzers.scanners.sonarqube.terms import DUPLICATED_BLOCKS, EMPTY_PACKAGE
from agentdebt.code.analyzers.totals import zeros
from agentdebt.code.analyzers.violations import violations_in
from agentdebt.code.languages.outline import DEFAULT_PACKAGE
from agentdebt.code.sources import Source


class SonarQubeState:
    """The sums of the files' own measures, with duplication and the rules that span files."""

    def __init__(self, facts: FactStore, metrics: Sequence[Metric], _: CoChanges) -> None:
        self._facts, self._metrics = facts, metrics
        self._sums = Counter[str]()
        self._duplicates = Duplicates(lambda file: facts[placed(file)]["blocks"])
        self._packages = _Packages()
        self._terms: Any = None  # the server's, which every file's facts repeat

    def update(self, removed: list[Source], added: list[Source]) -> None:
        for sign, files in ((-1, removed), (1, added)):
            for file in files:
                facts = self._facts[placed(file)]
                self._sums.update({name: sign * value for name, value in facts["values"].items()})
                self._packages.add(file, facts["package"], sign)
                self._terms = facts["terms"]
        self._duplicates.update(removed, added)

    def values(self) -> Values:
        totals = self._sums.copy()
        empty = self._packages.empty()
        for file in {*self._duplicates.found, *empty}:
            totals.update(self._across(file, file in empty)[0])
        rating = 1
        if totals["ncloc"]:
            ratio = totals["sqale_index"] / (totals["ncloc"] * self._terms["minutes_per_line"])
            rating += bisect_left(self._terms["grid"], ratio)
        project = Reading("project", "", "", {**totals, "sqale_rating": rating})
        return zeros(self._metrics) | state_values([project], self._metrics)

    def report(self, file: Source) -> Report:
        """Report the file's measures, under SonarQube's own names, and its smells."""
        facts = self._facts[placed(file)]
        values, findings = self._across(file, file in self._packages.empty())
        values.update(facts["values"])
        findings += (
            Finding(v.rule, str(v.priority), file.path, v.line or None, *v[4:])
            for v in violations_in(facts)
        )
        return Report([Reading("file", "", file.path, dict(values))], findings)

    def _across(self, file: Source, is_empty_package: bool) -> tuple[Counter[str], list[Finding]]:
        """Return the measures and smells that a file has because of the others."""
        values, findings = Counter(self._duplicates.found.get(file)), []
        blocks = values["duplicated_blocks"]
        for key, count, message in (
            (DUPLICATED_BLOCKS, blocks, f"This file has {blocks} duplicated blocks."),
            (EMPTY_PACKAGE, is_empty_package, "This package has no file but this one."),
        ):
            if count and (rule := self._terms["rules"].get(key)):
                minutes = rule["minutes"] + count * rule["minutes_each"]
                values.update(code_smells=1, sqale_index=minutes)
                findings.append(Finding(key, rule["severity"], file.path, None, "", message))
        return values, findings


class _Packages:
    """Tells which packages consist of nothing but their description."""

    def __init__(self) -> None:
        self._below = Counter[PurePosixPath]()  # the files in each folder, at any depth
        self._declaring = Counter[str]()  # the files of each package
        self._descriptions: dict[Source, tuple[str, PurePosixPath]] = {}
        self._empty: set[Source] | None = None

    def add(self, file: Source, package: str, sign: int) -> None:
        path = PurePosixPath(file.path)
        self._below.update(dict.fromkeys(path.parents, sign))
        self._declaring[package] += sign
        self._empty = None
        if sign < 0:
            self._descriptions.pop(file, None)
        elif path.name == "package-info.java" and package != DEFAULT_PACKAGE:
            self._descriptions[file] = package, path.parent

    def empty(self) -> set[Source]:
        """Return one file of each package whose files are all alone in their folders."""
        if self._empty is None:
            alone = defaultdict(list)
            for file, (package, folder) in self._descriptions.items():
                if self._below[folder] == 1:
                    alone[package].append(file)
            self._empty = {max(own) for p, own in alone.items() if len(own) == self._declaring[p]}
        return self._empty
