"""The analyzer `diff`, which measures the lines that a patch adds to source files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from agentdebt.code.analyzers.catalogue import NOT_OF_RELEASES, Metric
from agentdebt.code.analyzers.comparison import metric_rows, release_rows
from agentdebt.code.analyzers.totals import zeros
from agentdebt.code.diffs.lines import AddedLines, Excerpt, whole_file
from agentdebt.code.diffs.smell_kinds import SMELLS
from agentdebt.code.patch import MEASURABLE, Patch
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import Source, Sources
from agentdebt.code.unread import why_unknown
from agentdebt.core.git.diffs import LineEdit
from agentdebt.core.git.store import Store
from agentdebt.core.tables.table import Row


@dataclass
class PatchRows:
    """One patch's rows, for the tables that the fields are named after."""

    metrics: list[Row] = field(default_factory=list)
    findings: list[Row] = field(default_factory=list)
    unmeasured: list[Source] = field(default_factory=list)


def measure_added(sources: Sources, patch: Patch, metrics: Sequence[Metric]) -> PatchRows:
    """Measure the lines that a patch adds to its parent, in every scope."""
    rows, issue = PatchRows(), {"issue": patch.issue}
    by_scope = {scope: AddedLines() for scope in SCOPES}
    is_measurable = patch.status in MEASURABLE
    roles, unread = {}, patch.unread
    for change in patch.changes:
        rows.unmeasured += (side for side in change.sides if not sources.outline(side.blob))
        if (after := change.after) and not change.is_move and not why_unknown(unread, [after.role]):
            roles[after.path], passage = after.role, _passage(sources.store, change.before, after)
            for scope in (scope for scope in SCOPES if after.role in SCOPES[scope]):
                by_scope[scope].add(passage)
    for scope, added in by_scope.items():
        missing = why_unknown(unread, SCOPES[scope]) if is_measurable else patch.status
        own = metric_rows(metrics, zeros(metrics), missing or added.values())
        rows.metrics += (issue | {"scope": scope} | row for row in own)
    for kind, path, line in by_scope["with_scratch"].smells:
        # Never the line's text, which may be a secret.
        what = {"rule": kind, "message": f"{SMELLS[kind].label} (CWE-{SMELLS[kind].cwe})"}
        where = {"path": path, "line": line, "role": roles[path]}
        rows.findings.append(issue | {"change": "introduced"} | what | where)
    return rows


def unmeasured_rows(sources: Sources, files: Iterable[Source]) -> Iterator[Row]:
    """Yield a row for each distinct file that cannot be parsed, with the reason."""
    for path, blob in {(file.path, file.blob) for file in files}:
        yield {"path": path, "blob": blob, "reason": sources.why_unread(blob)}


def valueless_releases(releases: Iterable[Row], metrics: Sequence[Metric]) -> Iterator[Row]:
    """Yield the releases' rows, all missing: added lines belong to a change, not to a state."""
    for release, scope in product(releases, SCOPES):
        yield from release_rows(release, scope, metrics, NOT_OF_RELEASES)


def _passage(store: Store, before: Source | None, after: Source) -> Excerpt:
    content = store.read(after.blob)
    if before:  # As the patches' table counts lines.
        hunks = store.hunks(before.blob, after.blob, "--ignore-cr-at-eol")
    else:
        length = content.count(b"\n") + (content[-1:] not in (b"\n", b""))
        hunks = [LineEdit(range(0), range(1, length + 1))]
    return whole_file(after.path, content, hunks)
