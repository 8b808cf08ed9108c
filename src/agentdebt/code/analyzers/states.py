"""Every base, patch and release of a project, measured from its files' facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.analyzers import comparison
from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.incremental_state import Fold, IncrementalState, StateMetrics
from agentdebt.code.analyzers.tables import BY_PATCH
from agentdebt.code.analyzers.visit_order import Stop
from agentdebt.code.analyzers.workers import in_parallel
from agentdebt.code.patch import MEASURABLE, Patch
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import Source, Sources, sides
from agentdebt.code.unread import CAUSES, why_unknown
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.row_buffer import RowBuffer
from agentdebt.core.tables.table import Row


class Gauge(NamedTuple):
    """An analyzer with its facts, which is ready to measure states of one repository."""

    fold: Fold
    facts: FactStore


class Visit(NamedTuple):
    """One analyzer at one stop of a route. It holds only until the next visit begins."""

    stop: Stop
    analyzer: str
    walk: IncrementalState
    base: StateMetrics  # with the reports on the files that the stop's patches change

    def production_tables(self, patch: Patch) -> dict[str, list[Row]]:
        """Measure a patch, and return its rows by table, with the metrics of production code."""
        tables: dict[str, list[Row]] = defaultdict(list)
        for table, rows in measure_patch(self.walk, self.base, patch):
            tables[table] += (row for row in rows if row.get("scope", "production") == "production")
        return tables


@dataclass
class Measurements:
    """One analyzer's rows for a project's patches and releases."""

    by_patch: dict[tuple[str, str], RowBuffer] = field(default_factory=dict)  # by table and model
    releases: list[Row] = field(default_factory=list)

    def rows_of(self, table: str, model: str) -> RowBuffer:
        """Return the buffer of one model's rows of a table."""
        if (table, model) not in self.by_patch:
            self.by_patch[table, model] = RowBuffer(BY_PATCH[table])
        return self.by_patch[table, model]


def files_on(routes: list[list[Stop]]) -> list[Source]:
    """Return every version of every file on the routes.

    A file's versions come together, oldest first, beside those of other files of its name.
    """
    by_name = defaultdict(list)
    for stop in (stop for route in routes for stop in route):
        written = (change.after for patch in stop.patches for change in patch.changes)
        for file in (*stop.added, *filter(None, written)):
            by_name[file.path.rpartition("/")[2]].append(file)
    ordered = (sorted(versions, key=attrgetter("path")) for versions in by_name.values())
    return list(dict.fromkeys(chain.from_iterable(ordered)))


def unmeasured(files: list[Source], facts: FactStore) -> list[Row]:
    """Return the rows of the table `unmeasured`: the files without facts, and why."""
    failed = {(file.path, file.blob): why for file in files if (why := facts.failure(file))}
    return [{"path": path, "blob": blob, "reason": why} for (path, blob), why in failed.items()]


def warn_of_skipped(
    project: str, analyzer: str, left_out: Iterable[Row], listed: bool = True
) -> None:
    """Warn of the rows of `unmeasured` whose files can be read, though not by this analyzer."""
    if skipped := [row["path"] for row in left_out if row["reason"] not in CAUSES]:
        warn(
            f"{project}: {analyzer} could not analyse {len(skipped)} of the files' versions, such "
            f"as {min(skipped)}. Its totals lack them, and a patch that changes one has no value"
            + f"; see unmeasured/{analyzer}.parquet"
            * listed
        )


def measure_states(
    routes: list[list[Stop]], folds: Mapping[str, Fold], facts: FactStore, sources: Sources
) -> dict[str, Measurements]:
    """Measure all states on the routes with each analyzer, in a process for each route.

    Both `folds` and the result are keyed by analyzer.
    """
    results = {name: Measurements() for name in folds}
    project = sources.store.path, sources.language.suffixes
    gauges = {name: Gauge(fold, facts) for name, fold in folds.items()}
    calls = [(route, gauges, *project) for route in routes]
    for parts in in_parallel(_follow, calls, len(routes)):
        for name, part in parts.items():
            results[name].releases += part.releases
            for key, rows in part.by_patch.items():
                results[name].rows_of(*key).absorb(rows)
    return results


def visits(
    route: list[Stop], gauges: Mapping[str, Gauge], store: Store, suffixes: tuple[str, ...]
) -> Iterator[Visit]:
    """Take each analyzer to each stop of a route in turn."""
    history = CoChanges(store, suffixes, [stop.commit for stop in route])
    walks = {name: IncrementalState(*gauge, history) for name, gauge in gauges.items()}
    for stop in counted(route, "states measured"):
        history.end = stop.commit
        changed = {c.before for patch in stop.patches for c in patch.changes if c.before}
        for name, walk in walks.items():
            walk.update(stop.removed, stop.added)
            yield Visit(stop, name, walk, walk.view(changed))


def measure_patch(
    walk: IncrementalState, base: StateMetrics, patch: Patch
) -> Iterator[tuple[str, list[Row]]]:
    """Measure one patch on the current state, and yield tables' names with their rows.

    A table may come several times.
    """
    removed, added = sides(patch.changes)
    with walk.patched(patch.changes):
        patched = walk.view(added)
    for scope, roles in SCOPES.items():
        after: comparison.Measured = _failure(patch, roles, walk) or patched.values[scope]
        if patch.status not in MEASURABLE:
            after = patch.status
        rows = comparison.metric_rows(walk.metrics, base.values[scope], after)
        yield "metrics", [row | {"scope": scope} for row in rows]
    for role in SCOPES["with_scratch"]:
        if not _failure(patch, [role], walk):
            old = [base.reports[f] for f in removed if f.role == role and f in base.reports]
            new = [report for f, report in patched.reports.items() if f.role == role]
            yield from comparison.patch_rows(walk.metrics, patch.touched, role, old, new)


def _follow(
    route: list[Stop], gauges: Mapping[str, Gauge], repository: Path, suffixes: tuple[str, ...]
) -> dict[str, Measurements]:
    results = {name: Measurements() for name in gauges}
    for stop, name, walk, base in visits(route, gauges, Store(repository), suffixes):
        result = results[name]
        for release, (scope, values) in product(stop.releases, base.values.items()):
            measured = comparison.NO_SOURCES if walk.is_empty(scope) else values
            result.releases += comparison.release_rows(release, scope, walk.metrics, measured)
        for patch in stop.patches:
            for table, rows in measure_patch(walk, base, patch):
                result.rows_of(table, patch.model).extend(rows, issue=patch.issue)
    return results


def _failure(patch: Patch, roles: Sequence[str], walk: IncrementalState) -> str | None:
    """Say why the change is unknown, if a changed file was not read or not measured.

    A file that only moves does no harm, unless it was measured at just one of its two paths.
    """
    changed = (
        side
        for change in patch.changes
        if not change.is_move or len({not walk.failure(own) for own in change.sides}) > 1
        for side in change.sides
    )
    counted = (side for side in changed if side.role in roles)
    reasons = (f"{why} ({side.path})" for side in counted if (why := walk.failure(side)))
    return why_unknown(patch.unread, roles) or next(reasons, None)
