"""A state's metrics, folded from its files' facts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from agentdebt.analyzers.facts import UNPARSABLE, Facts
from agentdebt.java.roles import SCOPES
from agentdebt.java.sources import Change, Source, Sources
from agentdebt.tables.catalogue import Metric
from agentdebt.tables.table import Row

_FOLDS: dict[str, Callable[[list[Any]], Any]] = {"sum": sum, "max": max}

# A role with the facts of one file, or of many folded into one.
Share = tuple[str, dict[str, Any]]


@dataclass
class Measurements:
    metrics: dict[str, list[Row]]  # by model
    releases: list[Row] = field(default_factory=list)
    unmeasured: list[Row] = field(default_factory=list)


def measure_states(
    sources: Sources,
    metrics: list[Metric],
    facts_of: Callable[[Iterable[str]], Mapping[str, Facts]],
    tasks: list[Row],
    patches: Mapping[str, list[Row]],
    releases: list[Row],
) -> Measurements:
    """Every base, patch and release of a project at once, so that each file is measured once."""
    bases = {task["issue"]: task["base_tree"] for task in tasks}
    statuses = {(p["issue"], model): p["status"] for model in patches for p in patches[model]}
    changes = {
        (patch["issue"], model): sources.changes(bases[patch["issue"]], patch["tree"])
        for model in patches
        for patch in patches[model]
        if patch["status"] in ("applied", "empty")
    }
    trees = {*bases.values(), *(release["tree"] for release in releases)}
    files = {source for tree in trees for source in sources.of(tree)}
    files |= {c.after for changed in changes.values() for c in changed if c.after}
    facts = facts_of(source.blob for source in files)
    fold = _Fold(metrics, facts)

    result = Measurements({model: [] for model in patches})
    for issue, base in bases.items():
        own = {model: changes.get((issue, model)) for model in patches}
        for model, row in _before_and_after(fold, sources.of(base), own):
            if own[model] is None:
                row |= {"after": None, "missing": statuses[issue, model]}
            result.metrics[model].append(row | {"issue": issue})
    for release in releases:
        values = fold.values(fold.by_role(sources.of(release["tree"])))
        result.releases += (
            {"release": release["tag"], "position": release["position"]}
            | {"scope": scope, "metric": metric, "value": value}
            for (scope, metric), value in values.items()
        )
    result.unmeasured = [
        {"path": path, "blob": blob, "reason": facts[blob]}
        for path, blob in {source[:2] for source in files}
        if isinstance(facts[blob], str)
    ]
    return result


def _before_and_after(
    fold: "_Fold", base: list[Source], patches: Mapping[str, list[Change] | None]
) -> Iterator[tuple[str, Row]]:
    """The files that no patch changes are folded once for all of them."""
    contested = {c.before for changes in patches.values() for c in changes or () if c.before}
    untouched = fold.by_role(source for source in base if source not in contested)
    before = fold.values(untouched + fold.by_role(contested))
    for model in patches:
        changes = [change for change in patches[model] or () if not fold.is_left_out(change)]
        kept = contested - {change.before for change in changes}
        written = [change.after for change in changes if change.after]
        after = fold.values(untouched + fold.by_role([*kept, *written]))
        for (scope, metric), value in after.items():
            missing = fold.failure(changes, scope) or ("undefined" if value is None else None)
            row = {"scope": scope, "metric": metric, "before": before[scope, metric]}
            yield model, row | {"after": None if missing else value, "missing": missing}


class _Fold:
    def __init__(self, metrics: list[Metric], facts: Mapping[str, Facts]) -> None:
        self._metrics, self._facts = metrics, facts

    def by_role(self, files: Iterable[Source]) -> list[Share]:
        measured = defaultdict(list)
        for file in files:
            if isinstance(facts := self._facts[file.blob], dict):
                measured[file.role].append(facts)
        return [(role, self._combine(facts)) for role, facts in measured.items()]

    def values(self, shares: list[Share]) -> dict[tuple[str, str], float | None]:
        return {
            (scope, metric): value
            for scope, roles in SCOPES.items()
            for metric, value in self._finish([facts for role, facts in shares if role in roles])
        }

    def is_left_out(self, change: Change) -> bool:
        """Or mending an unparsable file would add all of its debt."""
        return bool(change.before and self._facts[change.before.blob] == UNPARSABLE)

    def failure(self, changes: list[Change], scope: str) -> str | None:
        """If the analyzer failed on a changed file, the change is unknown rather than zero."""
        for change in changes:
            for side in change.sides:
                facts = self._facts[side.blob]
                if side.role in SCOPES[scope] and isinstance(facts, str) and facts != UNPARSABLE:
                    return f"{facts} ({side.path})"
        return None

    def _combine(self, facts: list[dict[str, Any]]) -> dict[str, Any]:
        return {
            metric.name: _FOLDS[metric.aggregation]([file[metric.name] for file in facts] or [0])
            for metric in self._metrics
            if metric.aggregation in _FOLDS
        }

    def _finish(self, facts: list[dict[str, Any]]) -> Iterator[tuple[str, float | None]]:
        totals = self._combine(facts)
        yield from totals.items()
        for metric in self._metrics:
            if metric.aggregation == "ratio":
                denominator = totals[metric.denominator]
                yield metric.name, totals[metric.numerator] / denominator if denominator else None
