"""Measuring one change in a clone, with the engine and the rules that measure Replay's patches."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from agentdebt.code.analyzers.architecture.hotspots import FROM_HISTORY
from agentdebt.code.analyzers.config import AnalyzerKeys
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.per_file import gauges_for
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.code.analyzers.report import Finding
from agentdebt.code.analyzers.states import Visit, files_on, visits
from agentdebt.code.analyzers.visit_order import Stop, only_production, plan_routes
from agentdebt.code.analyzers.workers import few_collections
from agentdebt.code.assessment import patch_between, why_broken
from agentdebt.code.config import RoleGlobs
from agentdebt.code.debt.duplicates import changed_duplicates
from agentdebt.code.debt.places import places_of_methods
from agentdebt.code.debt.result import Debt, Method, Total, Value
from agentdebt.code.languages.choice import source_bytes
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.registry import LANGUAGES, key_of
from agentdebt.code.patch import MEASURABLE
from agentdebt.code.sources import Sources, sides
from agentdebt.code.touched import touched
from agentdebt.code.unread import in_words
from agentdebt.core.git.revisions import Range
from agentdebt.core.git.store import Commit, Store
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Row

CATALOGUE = WORKFLOW / "resources/metrics.csv"
SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)

_READ = " and ".join(language.name for language in LANGUAGES)
_UNUSED_FOR = 30 * 24 * 3600  # seconds since facts were last used, after which they are deleted
_SHALLOW = "shallow_clone"


def measure_change(
    change: Range, analyzers: Sequence[str], globs: RoleGlobs, cache: Path, threads: int
) -> Debt:
    """Measure a change in each language that it touches, or else in the repository's own."""
    store, base = change.store, change.store.commit(change.fork)
    assert base
    tree = store.git("rev-parse", f"{change.head}^{{tree}}").decode().strip()
    paths = store.paths(base.tree, tree)
    debt = Debt(base.id)
    if not paths:
        debt.notes.append("No file differs from the base.")
    for language in _languages(store, (base.tree, tree), paths):
        _Measurer(Sources(store, globs, language), debt, cache, threads).run(base, tree, analyzers)
    if others := [path for path in paths if not path.endswith(SUFFIXES)]:
        debt.notes.append(
            f"agentdebt reads only {_READ}, and so not the change's {_kinds(others)}."
        )
    for listed in (debt.methods, debt.introduced, debt.removed):
        listed.sort(key=lambda own: (own.path, own.line or 0, own[0]))
    return debt


def _languages(store: Store, trees: Sequence[str], paths: Sequence[str]) -> list[Language]:
    """Return the languages to measure, first the one in which the repository has most source."""
    changed = [own for own in LANGUAGES if any(path.endswith(own.suffixes) for path in paths)]
    if len(changed) == 1:
        return changed
    sizes = {own: max(source_bytes(store, tree, own) for tree in trees) for own in LANGUAGES}
    if not changed and not any(sizes.values()):
        has = _kinds([file.path for file in store.files(trees[-1])]) or "no files"
        raise UserError(f"agentdebt reads only {_READ}, and this repository has {has}")
    ranked = sorted(changed or LANGUAGES, key=lambda own: -sizes[own])
    return ranked if changed else ranked[:1]


def _kinds(paths: Collection[str]) -> str:
    """Count files by their endings, as in `12 .ts files and 1 .md file`."""
    counts = Counter(PurePosixPath(path).suffix or "other" for path in paths)
    common = dict(counts.most_common(3))
    if rest := len(paths) - sum(common.values()):
        common["other"] = common.get("other", 0) + rest
    *first, last = [f"{n:,} {kind} file{'s' * (n > 1)}" for kind, n in common.items()] or [""]
    return f"{', '.join(first)} and {last}" if first else last


class _Measurer:
    """Adds what a change does in one language to its `Debt`."""

    def __init__(self, sources: Sources, debt: Debt, cache: Path, threads: int) -> None:
        self._sources, self._debt, self._cache, self._threads = sources, debt, cache, threads
        self._key = key_of(sources.language)
        self._ending = f"_{self._key}" if debt.languages else ""
        self._is_shallow = (sources.store.path / "shallow").exists()
        self._methods: dict[str, dict[str, Value]] = defaultdict(dict)

    def run(self, base: Commit, tree: str, analyzers: Sequence[str]) -> None:
        sources, debt = self._sources, self._debt
        patch = patch_between(sources, base, tree, "", "")
        ((stop,),) = only_production(plan_routes(sources, [patch], [], 1))
        chosen, files = {name: _default_arguments(name) for name in analyzers}, files_on([[stop]])
        with few_collections():
            gauges = gauges_for(chosen, files, sources, CATALOGUE, self._cache, self._threads)
            for visit in visits([stop], gauges, sources.store, sources.language.suffixes):
                self._record(visit)
        stores = [gauge.facts for gauge in gauges.values()]
        changes = sources.changes(base.tree, tree)
        debt.languages.append(self._key)
        debt.files += sum(any(s.role == "production" for s in own.sides) for own in changes)
        for name, place in places_of_methods(sources, stop.patches[0].changes).items():
            if name in self._methods:
                debt.methods.append(Method(name, *place, self._methods[name]))
        if patch.status == "broken":
            debt.gaps.append(why_broken(touched(sources, changes)))
        elif patch.status not in MEASURABLE:
            debt.gaps.append(str(sources.excess(changes)))
        scratch = {file.path for file in sides(changes)[1] if file.role == "scratch"}
        # A loose file at the top is litter, but a new folder may as well be the product.
        if doubtful := {p for p in scratch if "/" in p and not sources.globs.override(p, None)}:
            folder = min(doubtful).partition("/")[0]
            debt.gaps.append(
                f"it adds {_kinds(doubtful)} outside the project's source, such as {min(doubtful)} "
                f"(say which they are, with --production '{folder}/*' or --scratch '{folder}/*')"
            )
        debt.notes += _left_out(stop, stores, {path for path in scratch if "/" not in path})
        if self._is_shallow and "architecture" in gauges and not self._ending:
            debt.notes.append(
                "This is a shallow clone, so the metrics that need its history have no value: "
                f"{', '.join(FROM_HISTORY)}."
            )
        for facts in stores:
            facts.delete_others(before=time.time() - _UNUSED_FOR)

    def _record(self, visit: Visit) -> None:
        (patch,) = visit.stop.patches
        tables = visit.production_tables(patch)
        metrics = {metric.name: metric for metric in visit.walk.metrics if not metric.term}
        for row in tables["metrics"]:
            if metric := metrics.get(row["metric"]):
                total = Total(metric, _value(row), row["missing"])
                if self._is_shallow and metric.name in FROM_HISTORY:
                    total = Total(metric, Value(None, None), _SHALLOW)
                self._debt.totals.setdefault(metric.name + self._ending, total)
        for row in tables["entity_metrics"]:
            if row["level"] == "method":
                self._methods[row["entity"]][row["metric"]] = _value(row)
        for row in tables["findings"]:
            finding = Finding(*(row[name] for name in Finding._fields))
            getattr(self._debt, row["change"]).append(finding)
        if (why := in_words(tables["metrics"][0]["missing"])) and why not in self._debt.gaps:
            self._debt.gaps.append(why)
        if visit.analyzer == "syntax" and not why:
            removed, introduced = changed_duplicates(self._sources, visit.walk, patch.changes)
            self._debt.introduced += introduced
            self._debt.removed += removed


def _default_arguments(analyzer: str) -> Mapping[str, Any]:
    entry = PER_FILE[analyzer]
    return entry.arguments((entry.keys or AnalyzerKeys)())


def _left_out(stop: Stop, stores: Sequence[FactStore], scratch: Collection[str]) -> Iterator[str]:
    """Name the files that might be production code, and that the totals lack."""
    if scratch:
        yield (
            f"The totals lack {_kinds(scratch)}, such as {min(scratch)}, since new files "
            "in that place are taken for scratch. Use --production to count them."
        )
    if paths := {file.path for file in stop.added if any(s.failure(file) for s in stores)}:
        yield (
            f"The totals lack {_kinds(paths)} that could not be measured at the base, "
            f"such as {min(paths)}."
        )


def _value(row: Row) -> Value:
    return Value(*(_plain(row[side]) for side in Value._fields))


def _plain(number: float | None) -> float | None:
    """Return a number of any library as Python's own, and a whole one as an integer."""
    return None if number is None else int(number) if number == int(number) else float(number)
