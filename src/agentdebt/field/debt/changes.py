"""Each landed change as a patch of production code, and its metrics before and after."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from agentdebt.code.analyzers.incremental_state import IncrementalState
from agentdebt.code.analyzers.states import Gauge, visits
from agentdebt.code.analyzers.visit_order import Stop, production_of
from agentdebt.code.assessment import patch_of
from agentdebt.code.patch import Patch
from agentdebt.code.unread import FILE_NOT_READ
from agentdebt.core.git.limits import TOO_LARGE
from agentdebt.core.git.store import Commit, Store
from agentdebt.core.tables.row_buffer import RowBuffer
from agentdebt.core.tables.table import Row
from agentdebt.field.debt.production import Production
from agentdebt.field.debt.tables import FINDINGS_PART, METRICS_PART
from agentdebt.field.tables import MEASURED

# The authors of a change's two patches. It has the second only if Replay's roles make it differ.
_LANDED, _AS_REPLAY = "landed", "as Replay"
_STATUSES = {"applied": MEASURED, "empty": "cosmetic", "broken": "broken", "missing": TOO_LARGE}


def assess(production: Production, base: Commit, tree: str, name: str) -> tuple[Row, list[Patch]]:
    """Return a change's status and size, with the patches to measure, which are given its name."""
    sources = production.sources
    if not (landed := production.changes(base.tree, tree)):
        has_source = sources.store.changes(base.tree, tree, *sources.language.suffixes)
        status = "no_production" if has_source else "no_source"
        return {"status": status, "files": 0, "added_lines": 0, "removed_lines": 0}, []
    # This comes first, since it tells the outliners which blobs are versions of one file.
    by_replay = sources.changes(base.tree, tree)
    patches = [patch_of(sources, base, landed, name, _LANDED)]
    scratch = {new.path for _, new in by_replay if new and new.role == "scratch"}
    if (counted := production_of(by_replay)) != landed:
        patches.append(patch_of(sources, base, counted, name, _AS_REPLAY))
    status = _STATUSES[patches[0].status]
    if patches[0].unread and status != "broken":
        status = FILE_NOT_READ
    if status == MEASURED and production.by_hand(landed) != landed:
        status = "generated"
    row: Row = {"status": status, "files": len(landed)}
    row["scratch_files"] = sum(new.path in scratch for _, new in landed if new)
    if status in (MEASURED, "cosmetic"):
        row["removed_lines"], row["added_lines"] = production.size_of(landed)
    # Without touched entities, the engine spares itself their metrics.
    return row, [patch._replace(touched=()) for patch in patches]


def follow(
    route: list[Stop],
    gauges: Mapping[str, Gauge],
    keys: Mapping[str, Row],
    repository: Path,
    suffixes: tuple[str, ...],
) -> tuple[RowBuffer, RowBuffer]:
    """Return the metrics and the findings of a route's changes. `keys` has each one's, by name."""
    metrics, findings = RowBuffer(METRICS_PART), RowBuffer(FINDINGS_PART)
    for visit in visits(route, gauges, Store(repository), suffixes):
        for change, patches in _by_change(visit.stop.patches).items():
            tables = list(map(visit.production_tables, patches))
            landed, as_replay = tables[0], tables[-1]
            rows = _metric_rows(visit.walk, landed["metrics"], as_replay["metrics"])
            metrics.extend(rows, **keys[change], analyzer=visit.analyzer)
            findings.extend(landed["findings"], **keys[change], analyzer=visit.analyzer)
    return metrics, findings


def _by_change(patches: Sequence[Patch]) -> dict[str, list[Patch]]:
    by_change = defaultdict(list)
    for patch in patches:
        by_change[patch.issue].append(patch)
    return by_change


def _metric_rows(walk: IncrementalState, landed: list[Row], as_replay: list[Row]) -> Iterator[Row]:
    for metric, own, other in zip(walk.metrics, landed, as_replay, strict=True):
        if not metric.term:
            yield own | {"landed": own["after"], "after": other["after"]}
