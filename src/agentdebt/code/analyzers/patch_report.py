"""All that an analyzer of single files says about one patch, as a document."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.incremental_state import Fold, StateMetrics
from agentdebt.code.analyzers.report import Reading, Report, as_json
from agentdebt.code.analyzers.states import Gauge, measure_patch, visits
from agentdebt.code.analyzers.visit_order import Stop
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import Source, Sources, sides


def patch_report(stop: Stop, fold: Fold, facts: FactStore, sources: Sources) -> dict[str, Any]:
    """Return the patch's rows of each table, and the changed files' details before and after.

    `stop` must be the first of its route, and have just that patch.
    """
    (patch,) = stop.patches
    (visit,) = visits([stop], {"": Gauge(fold, facts)}, sources.store, sources.language.suffixes)
    walk, base = visit.walk, visit.walk.view(stop.added)
    tables: dict[str, list[Any]] = {"metrics": [], "entity_metrics": [], "findings": []}
    for table, rows in measure_patch(walk, base, patch):
        tables[table] += (row | {"issue": patch.issue} for row in rows)
    removed, added = sides(patch.changes)
    with walk.patched(patch.changes):
        after = walk.view({*stop.added}.difference(removed).union(added))
    measured = any(row["after"] is not None for row in tables["metrics"] if row["scope"] == "all")
    return {
        "metrics": tables["metrics"],
        "entities": tables["entity_metrics"],
        "findings": tables["findings"],
        "before": _excerpt(base, removed, fold.metrics),
        "after": _excerpt(after, added, fold.metrics) if measured else None,
    }


def _excerpt(
    view: StateMetrics, changed: Collection[Source], metrics: Sequence[Metric]
) -> dict[str, Any]:
    """Return the findings' counts by rule in the scope `all`, and all about the changed files.

    A tool that has values for a whole project gets a reading of those, under its own names.
    """
    rules = Counter(
        (finding.rule, finding.priority)
        for file, report in view.reports.items()
        if file.role in SCOPES["all"]
        for finding in report.findings
    )
    own = [view.reports[file] for file in sorted(changed) if file in view.reports]
    named = {m.sources["project"][0]: m.name for m in metrics if "project" in m.sources}
    if whole := {key: view.values["all"][name] for key, name in named.items()}:
        own.insert(0, Report([Reading("project", "", "", whole)], []))
    counts = [{"rule": r, "priority": p, "count": n} for (r, p), n in sorted(rules.items())]
    return {"rules": counts} | as_json(own)
