"""Whole-repository metrics from cached facts."""

import random
from functools import partial

import pytest

from agentdebt.agents.patches import Attempt, assess
from agentdebt.analyzers.facts import facts_of
from agentdebt.analyzers.states import measure_states
from agentdebt.analyzers.syntax import Syntax, measure_file
from agentdebt.tables.catalogue import read_catalogue

FOLDERS = {"src/main/java": "production", "src/test/java": "test", ".": "scratch"}
IN_SCOPE = {"production": 1, "all": 2, "with_scratch": 3}  # how many of the folders
A, B = "src/main/java/A.java", "src/main/java/B.java"


class Counting(Syntax):
    def __init__(self):
        self.measured = []

    def measure(self, sources):
        self.measured += sources
        return super().measure(sources)


def java(depth, methods=1):
    method = "if (a) {\n" * depth + "}" * depth
    return "class A {\n" + "".join(f"void m{i}() {{ {method} }}\n" for i in range(methods)) + "}\n"


@pytest.fixture
def measure(repository, root, tmp_path):
    def measured(pairs, analyzer=None):
        """The metrics of each (base, tree) pair, as those of issues 0, 1, ..."""
        sources = repository.sources()
        tasks = [{"issue": n, "base_tree": base} for n, (base, _) in enumerate(pairs)]
        patches = assess(sources, zip(tasks, (Attempt(t) for _, t in pairs), strict=True)).patches
        result = measure_states(
            sources,
            read_catalogue(root / "resources/metrics.csv", ["syntax"]),
            partial(facts_of, analyzer=analyzer or Syntax(), store=sources.store, cache=tmp_path),
            tasks,
            {"m": patches},
            [],
        )
        return {(row["issue"], row["scope"], row["metric"]): row for row in result.metrics["m"]}

    return measured


def scan(work_tree):
    """From nothing: every file on disk, with no git, cache or fold."""
    values = {}
    for scope, count in IN_SCOPE.items():
        files = [
            file for folder in [*FOLDERS][:count] for file in (work_tree / folder).glob("*.java")
        ]
        facts = [measure_file(file.read_bytes()) for file in files]
        for metric in facts[0]:
            total = max if metric == "max_nesting" else sum
            values[scope, metric] = total(file[metric] for file in facts)
        values[scope, "mean_cyclomatic"] = values[scope, "cyclomatic"] / values[scope, "methods"]
    return values


@pytest.mark.parametrize("seed", range(3))
def test_cached_metrics_equal_a_scan_from_nothing(repository, measure, seed):
    chance = random.Random(seed)
    repository.commit({"src/main/java/Kept.java": java(1)})
    names = [f"{folder}/C{n}.java" for folder in FOLDERS for n in range(3)]
    pairs, expected = [], {}
    for issue in range(12):
        litter = {file.name: None for file in repository.path.glob("*.java")}
        base, before = repository.tree(litter), scan(repository.path)
        edits = {
            name: java(chance.randrange(6), chance.randrange(4)) for name in chance.sample(names, 3)
        }
        existing = [name for name in names if (repository.path / name).exists()]
        for name in chance.sample(existing, len(existing) // 3):
            edits |= {chance.choice(names): (repository.path / name).read_text(), name: None}
        pairs.append((base, repository.tree(edits)))
        expected |= {(issue, *key): (before[key], v) for key, v in scan(repository.path).items()}
    cold, warm = Counting(), Counting()
    for analyzer in (cold, warm):
        rows = measure(pairs, analyzer)
        assert {key: (row["before"], row["after"]) for key, row in rows.items()} == expected
    assert len(cold.measured) == len(set(cold.measured)) > 0
    assert warm.measured == []


def test_other_settings_and_damaged_files_are_not_trusted(repository, measure, tmp_path):
    pairs = [(repository.tree({A: java(1)}), repository.tree({A: java(2)}))]
    expected = measure(pairs)
    (file,) = tmp_path.glob("syntax-*/*.parquet")
    file.write_bytes(file.read_bytes()[:-20])
    after_damage, newer = Counting(), Counting()
    newer.settings = {"version": "newer"}
    for analyzer in (after_damage, newer):
        assert measure(pairs, analyzer) == expected
        assert len(analyzer.measured) == 2


def test_breaking_a_class_does_not_remove_its_debt(repository, measure):
    rows = measure([(repository.tree({A: java(3)}), repository.tree({A: java(3) + "}"}))])
    row = rows[0, "all", "cognitive"]
    assert (row["before"], row["after"], row["missing"]) == (6, None, "broken")


def test_unparsable_files_are_left_out_on_both_sides(repository, measure):
    base = repository.tree({A: java(1), B: java(3) + "}"})
    tree = repository.tree({A: java(2), B: java(3), "src/main/java/C.java": java(4) + "}"})
    row = measure([(base, tree)])[0, "all", "cognitive"]
    assert (row["before"], row["after"]) == (1, 3)


def test_an_analyzers_failure_is_missing_in_the_scopes_that_it_affects(repository, measure):
    class Failing(Syntax):
        def measure(self, sources):
            failed = {blob: "crashed" for blob, source in sources.items() if b"m1" in source}
            return super().measure(sources) | failed

    test = "src/test/java/T.java"
    base = repository.tree({A: java(1), test: java(1, methods=2)})
    rows = measure([(base, repository.tree({A: java(2), test: java(2, methods=2)}))], Failing())
    assert rows[0, "production", "cognitive"]["after"] == 3
    assert rows[0, "all", "cognitive"]["after"] is None
    assert rows[0, "all", "cognitive"]["missing"] == f"crashed ({test})"
