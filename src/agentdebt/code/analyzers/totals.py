"""Adding up values by the catalogue's rules."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.report import Values

# Sums are kept in whole millionths: floats would depend on the order of adding and removing.
_UNITS = 1_000_000

Key = TypeVar("Key")


class Subtotal(NamedTuple):
    """Some parts' values, added up once so that they are cheap to add to totals and take out."""

    sums: dict[str, int]  # in units
    extremes: dict[str, float]


class Rules(NamedTuple):
    """The names of the metrics that add up in each way."""

    sums: frozenset[str]
    maxima: frozenset[str]
    minima: frozenset[str]

    def subtotal(self, parts: Iterable[Iterable[tuple[str, float]]]) -> Subtotal:
        """Add up some parts, each given as its metrics' names with their values."""
        sums: dict[str, int] = {}
        extremes: dict[str, float] = {}
        summed, maxima, minima = self
        for name, value in chain.from_iterable(parts):
            if name in summed:
                sums[name] = sums.get(name, 0) + round(value * _UNITS)
            elif name in maxima:
                extremes[name] = max(extremes.get(name, value), value)
            elif name in minima:
                extremes[name] = min(extremes.get(name, value), value)
        return Subtotal(sums, extremes)

    def combined(self, parts: Iterable[Values]) -> dict[str, float]:
        """Return the totals of these parts."""
        sums, extremes = self.subtotal(part.items() for part in parts)
        return {name: total / _UNITS for name, total in sums.items()} | extremes


def rules_of(metrics: Sequence[Metric]) -> Rules:
    kinds = ("sum",), ("max", "rating"), ("min",)
    return Rules(*(frozenset(m.name for m in metrics if m.aggregation in own) for own in kinds))


class Totals:
    """The sums and extremes of parts that come and go.

    A metric for which no part has a value has no total.
    """

    def __init__(self, metrics: Sequence[Metric]) -> None:
        self.rules = rules = rules_of(metrics)
        self._sums = {m.name: 0 for m in metrics if m.name in rules.sums}
        self._parts = dict.fromkeys(self._sums, 0)
        self._extremes: dict[str, dict[float, int]] = {
            m.name: {} for m in metrics if m.name in rules.maxima or m.name in rules.minima
        }

    def add(self, values: Values, sign: int = 1) -> None:
        """Add a part's values or, with a sign of -1, take them out again."""
        self.add_subtotal(self.rules.subtotal([values.items()]), sign)

    def add_subtotal(self, subtotal: Subtotal, sign: int = 1) -> None:
        sums, parts = self._sums, self._parts
        for name, units in subtotal.sums.items():
            sums[name] += sign * units
            parts[name] += sign
        for name, value in subtotal.extremes.items():
            seen = self._extremes[name]
            if count := seen.pop(value, 0) + sign:
                seen[value] = count

    def replace(self, parts: dict[Key, Values], key: Key, values: Values | None) -> None:
        """Set `parts[key]` to the new values, and change the totals to match."""
        if parts.get(key) != values:
            self.add(parts.pop(key, {}), -1)
            if values:
                self.add(parts.setdefault(key, values))

    def values(self) -> dict[str, float]:
        sums = {name: total / _UNITS for name, total in self._sums.items() if self._parts[name]}
        return sums | {
            name: (min if name in self.rules.minima else max)(seen)
            for name, seen in self._extremes.items()
            if seen
        }


def combine(parts: Iterable[Values], metrics: Sequence[Metric]) -> dict[str, float]:
    """Return the totals of these parts."""
    return rules_of(metrics).combined(parts)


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
