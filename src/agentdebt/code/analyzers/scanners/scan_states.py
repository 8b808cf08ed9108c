"""A task's or a release's states, measured by a whole-repository tool, as rows of the tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.comparison import (
    NO_SOURCES,
    Measured,
    metric_rows,
    patch_rows,
    release_rows,
)
from agentdebt.code.analyzers.report import Finding, Reading, Report
from agentdebt.code.analyzers.scanners.files import ScannedFiles
from agentdebt.code.analyzers.scanners.scanner import (
    ScanError,
    StateFiles,
    in_canonical_names,
    state_values,
)
from agentdebt.code.patch import MEASURABLE, Patch
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import Source, sides
from agentdebt.code.unread import why_unknown
from agentdebt.core.tables.table import Row

SKIPPED = "skipped_by_tool"

# The scope whose scan speaks for a role's entities and findings, as for the other analyzers.
_SCOPE_OF = {"production": "all", "test": "all", "scratch": "with_scratch"}


class Scan(NamedTuple):
    """What a tool said about one state in one scope."""

    values: Measured
    report: Report = Report([], [])
    skipped: frozenset[Source] = frozenset()


Scans = Mapping[str, Scan]  # by scope
# Returns a tool's report on a state, in the tool's own names, or raises a `ScanError`.
Reporter = Callable[[StateFiles], Report]


class ScanJob:
    """Scans the states of one job's patches and releases, and collects the tables' rows."""

    def __init__(
        self, project: str, report: Reporter, files: ScannedFiles, metrics: Sequence[Metric]
    ) -> None:
        self._project, self._report, self._files, self._metrics = project, report, files, metrics
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._skipped: set[Source] = set()
        self._before = lru_cache(1)(self._scan_scopes)  # A task's patches share their parent.
        self.sources = files.sources

    def rows(self) -> dict[str, list[Row]]:
        """Return the rows by table. `failures` lists the states on which the tool failed."""
        reasons = self._files.unparsable | dict.fromkeys(self._skipped, SKIPPED)
        left_out = [{"path": f.path, "blob": f.blob, "reason": why} for f, why in reasons.items()]
        return self._rows | {"unmeasured": left_out}

    def release(self, release: Row) -> None:
        """Scan a release in every scope."""
        scans = self._scan_scopes((release["tag"],), self._files.of(release["tree"]), True)
        for scope, scan in scans.items():
            self._rows["releases"] += release_rows(release, scope, self._metrics, scan.values)

    def patch(self, patch: Patch) -> dict[str, Report | None]:
        """Scan a patch and its parent, and return what the tool says `before` and `after` it.

        Those two reports cover the project as a whole and the changed files.
        """
        key = {"issue": patch.issue, "model": patch.model}
        before = self._before((patch.issue,), self._files.of(patch.parent))
        after = self._after(before, patch)
        for scope in SCOPES:
            rows = metric_rows(self._metrics, before[scope].values, after[scope].values)
            self._add("metrics", rows, key | {"scope": scope})
        removed, added = sides(patch.changes)
        untouched = self._files.of(patch.parent).difference(removed)
        for role, scope in _SCOPE_OF.items():
            if not any(isinstance(scans[scope].values, str) for scans in (before, after)):
                # A patch can also cause a finding in a file that it leaves alone.
                differ = set(before[scope].report.findings) ^ set(after[scope].report.findings)
                paths = {finding.path for finding in differ}
                affected = [file for file in untouched if file.path in paths]
                old = self._about(before[scope].report, [*removed, *affected], role)
                new = self._about(after[scope].report, [*added, *affected], role)
                for table, listed in patch_rows(self._metrics, patch.touched, role, [old], [new]):
                    self._add(table, listed, key)
        return {"before": _excerpt(before, removed), "after": _excerpt(after, added)}

    def _after(self, before: Scans, patch: Patch) -> Scans:
        if patch.status not in MEASURABLE:
            return dict.fromkeys(SCOPES, Scan(patch.status))
        base, files = self._files.of(patch.parent), self._files.patched(patch)
        after = {}
        for scope, old in before.items():
            if unread := why_unknown(patch.unread, SCOPES[scope]):
                after[scope] = Scan(unread)
                continue
            # Without a base there is no change to speak of, so no time is spent on the patch.
            if isinstance(old.values, str) or _within(files, scope) == _within(base, scope):
                after[scope] = old
                continue
            new = self._scan((patch.issue, patch.model), files, scope, False)
            # A skipped file is harmless only if it is the same, and skipped, on both sides.
            if not isinstance(new.values, str) and (unknown := old.skipped ^ new.skipped):
                new = Scan(f"{SKIPPED} ({min(unknown).path})")
            after[scope] = new
        return after

    def _scan_scopes(
        self, name: tuple[str, ...], files: frozenset[Source], is_release: bool = False
    ) -> Scans:
        return {scope: self._scan(name, files, scope, is_release) for scope in SCOPES}

    def _scan(
        self, name: tuple[str, ...], files: frozenset[Source], scope: str, is_release: bool
    ) -> Scan:
        files = _within(files, scope)
        if not files:
            return Scan(NO_SOURCES)
        tree = self._files.tree(files)
        state = StateFiles(self._project, name, is_release, scope, tree, files, self._files.content)
        try:
            report = self._report(state)
        except ScanError as error:
            self._add("failures", [{"reason": str(error)}], {"state": "/".join(name)})
            return Scan(str(error))
        seen = {reading.path for reading in report.readings}
        skipped = frozenset(f for f in files if f.path not in seen and self._files.has_class(f))
        self._skipped |= skipped
        if skipped and not any(file.path in seen for file in files):
            return Scan(f"{SKIPPED} (every file)")
        return Scan(state_values(report.readings, self._metrics), report, skipped)

    def _about(self, report: Report, files: Collection[Source], role: str) -> Report:
        """Return the part of a report that is about those of the files that have the role.

        Its readings get the catalogue's names, and its findings the entities that hold them.
        """
        by_path = {file.path: file for file in files if file.role == role}
        readings: list[Reading] = [
            in_canonical_names(reading, self._metrics)
            for reading in report.readings
            if reading.path in by_path
        ]
        findings: list[Finding] = [
            f._replace(entity=f.entity or self._files.entity_at(by_path[f.path], f.line))
            for f in report.findings
            if f.path in by_path
        ]
        return Report(readings, findings)

    def _add(self, table: str, rows: Iterable[Row], key: Row) -> None:
        self._rows[table] += (row | key for row in rows)


def _within(files: frozenset[Source], scope: str) -> frozenset[Source]:
    return frozenset(file for file in files if file.role in SCOPES[scope])


def _excerpt(scans: Scans, files: Iterable[Source]) -> Report | None:
    """Return the readings and findings of these files, with the project's in the scope `all`."""
    if isinstance(scans["all"].values, str):
        return None
    excerpt = Report([r for r in scans["all"].report.readings if r.level == "project"], [])
    for file in files:
        readings, findings = scans[_SCOPE_OF[file.role]].report
        excerpt.readings.extend(reading for reading in readings if reading.path == file.path)
        excerpt.findings.extend(finding for finding in findings if finding.path == file.path)
    return excerpt
