"""Adding up values by the catalogue's rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.report import Values

# Sums are kept in whole millionths: floats would depend on the order of adding and removing.
_UNITS = 1_000_000

Key = TypeVar("Key")


class Totals:
    """The sums and extremes of parts that come and go.

    A metric for which no part has a value has no total.
    """

    def __init__(self, metrics: Sequence[Metric]) -> None:
        self._sums = {m.name: 0 for m in metrics if m.aggregation == "sum"}
        self._parts = dict.fromkeys(self._sums, 0)
        self._extremes = {
            m.name: (min if m.aggregation == "min" else max, Counter[float]())
            for m in metrics
            if m.aggregation in ("max", "min", "rating")
        }

    def add(self, values: Values, sign: int = 1) -> None:
        """Add a part's values or, with a sign of -1, take them out again."""
        for name, value in values.items():
            if name in self._sums:
                self._sums[name] += sign * round(value * _UNITS)
                self._parts[name] += sign
            elif name in self._extremes:
                seen = self._extremes[name][1]
                seen[value] += sign
                if not seen[value]:
                    del seen[value]

    def replace(self, parts: dict[Key, Values], key: Key, values: Values | None) -> None:
        """Set `parts[key]` to the new values, and change the totals to match."""
        if parts.get(key) != values:
            self.add(parts.pop(key, {}), -1)
            if values:
                self.add(parts.setdefault(key, values))

    def values(self) -> dict[str, float]:
        sums = {name: total / _UNITS for name, total in self._sums.items() if self._parts[name]}
        return sums | {name: pick(seen) for name, (pick, seen) in self._extremes.items() if seen}


def combine(parts: Iterable[Values], metrics: Sequence[Metric]) -> dict[str, float]:
    """Return the totals of these parts."""
    totals = Totals(metrics)
    for part in parts:
        totals.add(part)
    return totals.values()


def with_ratios(values: Values, metrics: Sequence[Metric]) -> dict[str, float]:
    """Return the values with each ratio added whose terms they have, unless it divides by 0."""
    return dict(values) | {
        metric.name: values[metric.numerator] / values[metric.denominator]
        for metric in metrics
        if metric.numerator in values and values.get(metric.denominator)
    }


def zeros(metrics: Sequence[Metric]) -> dict[str, float]:
    """Return the values of no code at all, for an analyzer that always measures every metric."""
    return {metric.name: 0 for metric in metrics if metric.aggregation != "ratio"}
