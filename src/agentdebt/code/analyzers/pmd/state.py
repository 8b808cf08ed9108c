"""A state's `pmd` metrics: counts of its files' violations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.pmd.files import Violation
from agentdebt.code.analyzers.report import Finding, Reading, Report, Values
from agentdebt.code.analyzers.totals import Totals, zeros
from agentdebt.code.sources import Source


class PmdState:
    """The counts of violations in a set of files."""

    def __init__(self, facts: FactStore, metrics: Sequence[Metric], _: CoChanges) -> None:
        self._facts, self._zeros, self._totals = facts, zeros(metrics), Totals(metrics)
        # By the catalogue's words for what a metric counts, such as `priority 1`.
        self._metric_of = {metric.sources["file"][0]: metric.name for metric in metrics}

    def update(self, removed: list[Source], added: list[Source]) -> None:
        for sign, files in ((-1, removed), (1, added)):
            for file in files:
                self._totals.add(self._counts(self._violations(file)), sign)

    def values(self) -> Values:
        return self._zeros | self._totals.values()

    def report(self, file: Source) -> Report:
        """Report the file's violations. A class's counts include those of its methods."""
        violations = self._violations(file)
        held = defaultdict(list)
        for violation in violations:
            for name in {violation.entity, violation.entity.partition("#")[0]}:
                held[name].append(violation)
        readings = [
            Reading("method" if "#" in name else "class", name, file.path, self._counts(held[name]))
            for name in self._facts[file.blob]["entities"]
        ]
        findings = [
            Finding(v.rule, str(v.priority), file.path, v.line, v.entity, v.message, v.anchor)
            for v in violations
        ]
        return Report(readings, findings)

    def _violations(self, file: Source) -> list[Violation]:
        return [Violation(*row) for row in self._facts[file.blob]["violations"]]

    def _counts(self, violations: Iterable[Violation]) -> Values:
        found = Counter(
            kind
            for v in violations
            for kind in ("violations", v.category, f"priority {v.priority}")
        )
        return {metric: found[kind] for kind, metric in self._metric_of.items()}
