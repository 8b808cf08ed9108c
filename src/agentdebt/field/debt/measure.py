"""Measuring the debt of a repository's changes, and following it through the history."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.per_file import gauges_for
from agentdebt.code.analyzers.registry import ANALYZERS, PER_FILE, reads
from agentdebt.code.analyzers.states import files_on
from agentdebt.code.analyzers.visit_order import Stop, only_production, plan_routes
from agentdebt.code.analyzers.workers import few_collections, in_parallel
from agentdebt.code.config import RoleGlobs
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.registry import key_of
from agentdebt.code.patch import Patch
from agentdebt.code.sources import Sources, sides
from agentdebt.core.git.store import LackingObjectError, Store
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.user_messages import warn
from agentdebt.core.tables.row_buffer import RowBuffer
from agentdebt.core.tables.table import Row
from agentdebt.field.debt import tables
from agentdebt.field.debt.changes import assess, follow
from agentdebt.field.debt.ownership import trace
from agentdebt.field.debt.production import Production, language_of
from agentdebt.field.debt.steps import steps_of
from agentdebt.field.merged_pull_requests import MainLine
from agentdebt.field.repositories import Repository


@dataclass(frozen=True)
class Measuring:
    """How one job measures debt."""

    analyzers: Mapping[str, Mapping[str, Any]]  # each with the arguments of its facts
    catalogue: Path
    cache: Path
    threads: int = 1
    language: str | None = None
    roles: Mapping[str, list[str]] = field(default_factory=dict)


@dataclass
class DebtRows:
    """The rows of the tables that measuring fills."""

    changes: RowBuffer = field(default_factory=lambda: RowBuffer(tables.CHANGES_PART))
    metrics: RowBuffer = field(default_factory=lambda: RowBuffer(tables.METRICS_PART))
    findings: RowBuffer = field(default_factory=lambda: RowBuffer(tables.FINDINGS_PART))
    ownership: RowBuffer = field(default_factory=lambda: RowBuffer(tables.OWNERSHIP_PART))
    lives: RowBuffer = field(default_factory=lambda: RowBuffer(tables.LIVES_PART))

    def absorb(self, other: "DebtRows") -> None:
        for name, rows in vars(other).items():
            getattr(self, name).absorb(rows)


def install_tools(
    repositories: Iterable[Repository], analyzers: Iterable[str], given: str | None
) -> None:
    """Install the tools of those analyzers that read the language of one of the repositories."""
    waiting = {name: own for name in analyzers if (own := PER_FILE[name].environment)}
    for repository in repositories:
        if not waiting:
            return
        with repository.history() as history:
            try:
                language = history and _language(repository, history.store, given)
            except LackingObjectError:  # Measuring meets this too, and records it.
                continue
        for name in [name for name in waiting if language and reads(name, key_of(language))]:
            tools.install(waiting.pop(name))


def measure_debt(
    repository: Repository, about: Row, changes: Sequence[Row], measuring: Measuring
) -> DebtRows:
    """Measure a repository's pull requests and lone commits, given their rows and its own."""
    landed = [row for row in changes if row["base"]]
    rows, status = DebtRows(), "repository_gone"
    if landed:
        with repository.history() as history, few_collections():
            try:
                if history:
                    store = history.store
                    # The user's clone may have moved on since its changes were listed.
                    store.git("update-ref", "--no-deref", "HEAD", about["head"])
                    status = "other_language"
                    if language := _language(repository, store, measuring.language):
                        sources = Sources(store, RoleGlobs(**measuring.roles), language)
                        rows, landed = _Measurer(sources, about, measuring).run(landed), []
            except LackingObjectError as error:
                status = "missing_patch"
                warn(f"the debt of {repository.name} is not measured: {error}")
    rows.changes.extend(landed, status=status, files=None)
    unlanded = (row | {"status": row["merge_status"]} for row in changes if not row["base"])
    rows.changes.extend(unlanded, files=None)
    return rows


def _language(repository: Repository, store: Store, given: str | None) -> Language | None:
    return language_of(store, given, repository.settings.since, repository.settings.until)


class _Measurer:
    def __init__(self, sources: Sources, about: Row, measuring: Measuring) -> None:
        self._sources, self._production, self._measuring = sources, Production(sources), measuring
        self._line, self._observed = MainLine(sources.store), about["observed"]
        self._about = {"repository": about["repository"], "language": key_of(sources.language)}

    def run(self, landed: Sequence[Row]) -> DebtRows:
        sources, production, rows = self._sources, self._production, DebtRows()
        keys = {str(at): {k: row[k] for k in tables.CHANGE} for at, row in enumerate(landed)}
        patches = self._assess(dict(zip(keys, landed, strict=True)), rows.changes)
        routes = only_production(plan_routes(sources, patches, [], self._measuring.threads))
        steps = list(steps_of(self._line, landed))
        written = [f for s in steps for f in sides(production.changes(s.old, s.commit.tree))[1]]
        files, given = files_on([[Stop("", "", added=written)], *routes]), self._measuring
        cache = given.cache / self._about["repository"]
        gauges = gauges_for(given.analyzers, files, sources, given.catalogue, cache, given.threads)
        place = sources.store.path, sources.language.suffixes
        calls = [(route, gauges, keys, *place) for route in routes]
        for metrics, findings in in_parallel(follow, calls, len(routes)):
            rows.metrics.absorb(metrics)
            rows.findings.absorb(findings)
        finders = {name: own for name, own in gauges.items() if ANALYZERS[name].has_findings}
        rows.ownership, rows.lives = trace(production, steps, finders, self._observed, self._about)
        return rows

    def _assess(self, landed: Mapping[str, Row], rows: RowBuffer) -> list[Patch]:
        """Add each change's row, and return the patches to measure."""
        production, commits, patches = self._production, self._line.graph.commits, []
        ends = {n: (commits[row["base"]], commits[row["commit"]].tree) for n, row in landed.items()}
        production.compare(c for b, tree in ends.values() for c in production.changes(b.tree, tree))
        # In the history's order, a file's versions follow each other, and are read faster.
        in_order = sorted(landed, key=lambda name: self._line.places[landed[name]["commit"]])
        for name in counted(in_order, "changes read"):
            row, own = assess(production, *ends[name], name)
            rows.extend([landed[name] | row], **self._about)
            patches += own
        return patches
