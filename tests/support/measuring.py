"""Measuring as the workflow does, and from nothing, without Snakemake."""

from collections import Counter, defaultdict
from functools import cache
from itertools import combinations

import pyarrow.parquet

from agentdebt.code.analyzers.architecture.state import ArchitectureState
from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.facts import facts_of, placed
from agentdebt.code.analyzers.per_file import fold_of
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.code.analyzers.states import files_on, measure_states
from agentdebt.code.analyzers.syntax.files import FileReader, Syntax
from agentdebt.code.analyzers.syntax.state import SyntaxState
from agentdebt.code.analyzers.tables import BY_PATCH
from agentdebt.code.analyzers.totals import with_ratios
from agentdebt.code.analyzers.visit_order import plan_routes
from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import Source
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.patches.patches import Attempt, assess
from agentdebt.replay.patches.reading import as_patch, touched_by_issue

STATES = {"syntax": SyntaxState, "architecture": ArchitectureState}


@cache
def metrics_of(name, language=JAVA):
    return read_catalogue(WORKFLOW / "resources/metrics.csv", [name], [key_of(language)])


def assessed(sources, base_tree, attempt, issue="1", base=None):
    """Return an attempt of the model `m` as the analyzers get it."""
    task = {"issue": issue, "base": base, "base_tree": base_tree}
    found = assess(sources, [(task, attempt)])
    return as_patch(sources, "m", task, found.patches[0], touched_by_issue(found.entities)[issue])


def measure(sources, pairs, folder, name="syntax", analyzer=None, processes=1):
    """The tables' rows for each base commit and patched tree, as issues "0", "1", ..."""
    patches = [
        assessed(sources, sources.store.commit(base).tree, Attempt(tree), str(n), base)
        for n, (base, tree) in enumerate(pairs)
    ]
    routes = plan_routes(sources, patches, [], processes)
    blobs = [placed(f) if PER_FILE[name].by_path else f.blob for f in files_on(routes)]
    facts = facts_of(blobs, analyzer or Syntax(sources.language), sources.store, folder, processes)
    folds = {name: fold_of(name, WORKFLOW / "resources/metrics.csv", sources.language)}
    measured = measure_states(routes, folds, facts, sources)[name]
    tables = {}
    for table in BY_PATCH:
        measured.rows_of(table, "m").write(folder / "table.parquet")
        tables[table] = pyarrow.parquet.read_table(folder / "table.parquet").to_pylist()
    return tables


def keyed(rows):
    return {(int(row["issue"]), row["scope"], row["metric"]): row for row in rows}


@cache
def fresh_facts(source, language=JAVA):
    return FileReader(language).facts(source)


class PlainFacts(dict):
    """Facts in memory, with nothing kept between calls."""

    def part(self, blob, take):
        return take(self[blob])


class PlainHistory:
    """The co-changes of commits given as lists of paths."""

    def __init__(self, commits=()):
        small = (sorted(paths) for paths in commits if len(paths) <= 30)
        counts = Counter(pair for paths in small for pair in combinations(paths, 2))
        self._pairs = {pair for pair, count in counts.items() if count >= 2}

    def partners(self):
        found = defaultdict(frozenset)
        for a, b in self._pairs:
            found[a] |= {b}
            found[b] |= {a}
        return dict(found)

    def follow(self, store, base, tree):
        """Gives the files that git finds renamed their old paths' pairs."""
        listed = store.git("diff-tree", "-r", "-M", "--name-status", "--diff-filter=R", base, tree)
        moves = dict(line.split("\t")[1:] for line in listed.decode().splitlines())
        renamed = ({moves.get(path, path) for path in pair} for pair in self._pairs)
        self._pairs = {tuple(sorted(pair)) for pair in renamed if len(pair) == 2}


def logged_history(sources, commit):
    store, suffixes = sources.store, sources.language.suffixes
    log = store.git("log", "--no-merges", "--no-renames", "--name-only", "--format=%x00", commit)
    commits = (entry.splitlines() for entry in log.decode().split("\0"))
    return PlainHistory([path for path in paths if path.endswith(suffixes)] for paths in commits)


def fresh_state(files, name="syntax", history=None, language=JAVA):
    """Of sources by path: no git, no cache, no shared members, and one update."""
    facts = PlainFacts({path: fresh_facts(source, language) for path, source in files.items()})
    state = STATES[name](facts, metrics_of(name, language), history or PlainHistory(), language)
    state.update([], [Source(path, path, "") for path in files if facts[path] != "unparsable"])
    return state


def from_nothing(files, name="syntax", history=None, language=JAVA):
    values = fresh_state(files, name, history, language).values()
    return with_ratios(values, metrics_of(name, language))


def of_entities(files, name="syntax", language=JAVA):
    state = fresh_state(files, name, language=language)
    return {
        language.named(reading.entity, path): with_ratios(reading.values, metrics_of(name))
        for path in files
        for reading in state.report(Source(path, path, "")).readings
    }


def differences(row_of, scope, side, expected):
    return {
        (scope, side, metric): (row[side], expected.get(metric))
        for metric, row in row_of.items()
        if row[side] != expected.get(metric)
    }
