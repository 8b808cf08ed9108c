"""What is known of one change's debt."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.report import Finding

# A smaller difference between two ratios comes from the order in which they were added up.
_NOISE = 1e-9


class Value(NamedTuple):
    """A metric before and after the change. Either side is None if it has no value."""

    before: float | None
    after: float | None

    @property
    def change(self) -> float | None:
        if self.before is None or self.after is None:
            return None
        difference = self.after - self.before
        return difference if abs(difference) > _NOISE else 0


class Total(NamedTuple):
    """One metric of all production code in one language."""

    metric: Metric
    value: Value
    missing: str | None  # why the value after the change is missing

    @property
    def worsening(self) -> float | None:
        """Return how much worse the metric gets. If neither way is worse, a rise counts."""
        change = self.value.change
        return change and (-change if self.metric.worse == "lower" else change)


class Method(NamedTuple):
    """A method that the change touches. One that it deletes has the place that it had."""

    name: str
    path: str
    line: int
    definitions: int  # the overloads that share its name, and whose values add up
    values: dict[str, Value]


@dataclass
class Debt:
    """What a change adds and removes, in production code."""

    base: str  # the commit with which it is compared
    languages: list[str] = field(default_factory=list)
    files: int = 0  # the changed files of production code
    totals: dict[str, Total] = field(default_factory=dict)
    methods: list[Method] = field(default_factory=list)
    introduced: list[Finding] = field(default_factory=list)
    removed: list[Finding] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # why the change could not be measured
    notes: list[str] = field(default_factory=list)  # what else was left out
