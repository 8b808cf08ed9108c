"""What an analyzer says before and after a patch, as the rows of the tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.report import Finding, Reading, Report, Values
from agentdebt.code.analyzers.totals import rules_of, with_ratios
from agentdebt.code.matching import unmatched
from agentdebt.core.tables.table import Row

UNDEFINED = "undefined"
NO_SOURCES = "no_sources"

# A state's values in one scope, ratios aside, or the reason that it has none.
Measured = Values | str

# A finding stays the same one if its code moves, or is edited within its method or class.
Likeness = Callable[[Finding], Hashable]
LIKENESSES: tuple[Likeness, ...] = (
    lambda f: (f.rule, f.entity or f.path, f.anchor, f.message),
    lambda f: (f.rule, f.anchor or f),
    lambda f: (f.rule, f.entity or f.path, f.message),
    lambda f: (f.rule, f.entity or f.path),
)


def metric_rows(metrics: Sequence[Metric], before: Measured, after: Measured) -> Iterator[Row]:
    """Yield a row of the table `metrics` for each metric, without its key.

    If the state before was not measured, the change is unknown, so `after` is missing too.
    """
    old, new = (_spread(side, metrics) for side in (before, after))
    for metric in metrics:
        (was, lacking), (now, missing) = old(metric), new(metric)
        if isinstance(before, str) and not missing:
            now, missing = None, lacking
        yield {"metric": metric.name, "before": was, "after": now, "missing": missing}


def release_rows(
    release: Row, scope: str, metrics: Sequence[Metric], measured: Measured
) -> Iterator[Row]:
    """Yield a release's rows of the table `releases`, in one scope."""
    key = {"release": release["tag"], "position": release["position"], "scope": scope}
    key["source"] = "measured"
    value_of = _spread(measured, metrics)
    for metric in metrics:
        value, missing = value_of(metric)
        yield key | {"metric": metric.name, "value": value, "missing": missing}


def patch_rows(
    metrics: Sequence[Metric],
    touched: Collection[tuple[str, str, str]],
    role: str,
    before: Sequence[Report],
    after: Sequence[Report],
) -> Iterator[tuple[str, list[Row]]]:
    """Yield the names and rows of the tables `entity_metrics` and `findings`, for one role.

    `before` and `after` are the reports on the changed files of that role. `touched` has the role,
    level and name of each touched entity.
    """
    own = {entity[1:] for entity in touched if entity[0] == role}
    old, new = ([r for report in side for r in report.readings] for side in (before, after))
    yield "entity_metrics", [row | {"role": role} for row in _entity_rows(metrics, own, old, new)]
    gone, come = ([f for report in side for f in report.findings] for side in (before, after))
    yield "findings", [row | {"role": role} for row in _finding_rows(gone, come)]


def _entity_rows(
    metrics: Sequence[Metric],
    touched: Collection[tuple[str, str]],
    before: Iterable[Reading],
    after: Iterable[Reading],
) -> Iterator[Row]:
    """Yield the touched entities' values before and after. Overloads share a name, and add up."""
    sides: dict[tuple[str, str], tuple[list[Values], list[Values]]] = defaultdict(lambda: ([], []))
    for side, readings in enumerate((before, after)):
        for reading in readings:
            if (reading.level, reading.entity) in touched:
                sides[reading.level, reading.entity][side].append(reading.values)
    if not sides:
        return
    rules, ratios = rules_of(metrics), [metric for metric in metrics if metric.numerator]
    names = [metric.name for metric in metrics if not metric.term]
    for (level, entity), parts in sides.items():
        old, new = (with_ratios(rules.combined(part), ratios) for part in parts)
        for name in names:
            if name in old or name in new:
                was, now = old.get(name), new.get(name)
                yield {
                    "level": level,
                    "entity": entity,
                    "metric": name,
                    "before": was,
                    "after": now,
                }


def _finding_rows(before: Iterable[Finding], after: Iterable[Finding]) -> Iterator[Row]:
    """Yield the findings that a patch removed or introduced."""
    removed, introduced = list(before), list(after)
    for likeness in LIKENESSES:
        removed, introduced = unmatched(removed, introduced, likeness)
    for change, findings in (("removed", removed), ("introduced", introduced)):
        yield from (finding._asdict() | {"change": change} for finding in findings)


def _spread(
    measured: Measured, metrics: Sequence[Metric]
) -> Callable[[Metric], tuple[float | None, str | None]]:
    """Return a function from a metric to its value and, if it has none, the reason."""
    if isinstance(measured, str):
        return lambda _: (None, measured)
    values = with_ratios(measured, metrics)
    return lambda m: (values[m.name], None) if m.name in values else (None, UNDEFINED)
