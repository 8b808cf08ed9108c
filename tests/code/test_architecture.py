"""The dependency graph's measures, worked out on paper, and its history, through real git."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
from measuring import PlainHistory, from_nothing, keyed, logged_history, measure, of_entities

from agentdebt.code.analyzers.architecture import graph, state
from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.code.analyzers.architecture.structure import Node, Structure


def project(uses, parents=None):
    """`{"p.A": "p.B q.C"}` is a class A with fields of those types."""
    files = {}
    for name in {*uses, *" ".join(uses.values()).split()}:
        package, _, simple = name.rpartition(".")
        fields = "".join(f"{kind} f{n}; " for n, kind in enumerate(uses.get(name, "").split()))
        parent = f"extends {parents[name]}" if name in (parents or {}) else ""
        head = f"package {package}; " * bool(package)
        files[name] = f"{head}class {simple} {parent} {{ {fields}}}".encode()
    return files


def measured(uses, parents=None, commits=()):
    return from_nothing(project(uses, parents), "architecture", PlainHistory(commits))


def test_a_small_graph():
    uses = {"p.A": "p.B", "p.B": "q.C", "q.C": "p.A r.D", "s.E": "r.D", "s.F": ""}
    assert measured(uses) == pytest.approx(
        measured(uses)
        | {"files": 6, "file_dependencies": 5, "max_fan_in": 2, "max_fan_out": 2}
        | {"cumulative_dependency": 3 * 4 + 1 + 2 + 1, "propagation_cost": 16 / 36}
        | {"cliques": 1, "clique_files": 3, "largest_clique": 3}
        | {"package_dependencies": 4, "package_cycles": 1, "cyclic_packages": 2}
        | {"instability": (1 / 2 + 2 / 3 + 0 + 1) / 4}
    )
    own = of_entities(project(uses), "architecture")["q.C"]
    assert (own["file_dependencies"], own["max_fan_in"], own["clique_files"]) == (2, 1, 1)
    assert own["propagation_cost"] == pytest.approx(4 / 6)


def test_a_longer_cycle_of_packages():
    values = measured({"p.A": "q.B", "q.X": "r.C", "r.Y": "p.Z"})
    assert (values["package_cycles"], values["cyclic_packages"], values["cliques"]) == (0, 3, 0)


@pytest.mark.parametrize("use", ["import q.B; class A {}", "class A { int n = q.B.LIMIT; }"])
def test_an_import_or_a_constant_is_a_dependency(use):
    files = {"A": use.encode(), "B": b"package q; class B {}"}
    assert from_nothing(files, "architecture")["file_dependencies"] == 1


@pytest.mark.parametrize(
    ("uses", "unhealthy"),
    [
        ({"Client": "Parent"}, 0),
        ({"Client": "Child"}, 0),
        ({"Sibling": "Child"}, 0),
        ({"Client": "Parent Child"}, 1),
        ({"Parent": "Child"}, 1),
    ],
)
def test_unhealthy_inheritance(uses, unhealthy):
    family = {"Parent": "", "Child": "", "Sibling": ""}
    values = measured(family | uses, {"Child": "Parent", "Sibling": "Parent"})
    assert values["unhealthy_inheritances"] == unhealthy


@pytest.mark.parametrize(
    ("dependents", "commits", "idle", "unstable"),
    [(10, 2, 0, 1), (9, 2, 0, 0), (10, 1, 0, 0), (10, 2, 989, 1), (10, 2, 990, 0)],
)
def test_unstable_interface(dependents, commits, idle, unstable):
    uses = {f"U{n}": "Api" for n in range(dependents)}
    history = [[user, "Api"] for user in uses] * commits
    values = measured(uses | {f"Idle{n}": "" for n in range(idle)}, commits=history)
    assert (values["unstable_interfaces"], values["modularity_violations"]) == (unstable, 0)


@pytest.mark.parametrize(
    ("fan_in", "together", "crossings"),
    [(4, "U0 Hub D0", 1), (3, "U0 Hub D0", 0), (4, "U0 Hub", 0)],
)
def test_crossing(fan_in, together, crossings):
    uses = {f"U{n}": "Hub" for n in range(fan_in)} | {"Hub": "D0 D1 D2 D3"}
    assert measured(uses, commits=[together.split()] * 2)["crossings"] == crossings


@pytest.mark.parametrize("seed", range(3))
def test_reach_against_powers_of_the_matrix(seed):
    chance, size = random.Random(seed), 40
    pairs = [tuple(chance.sample(range(size), 2)) for _ in range(55)]
    targets = [{b for a, b in pairs if a == n} for n in range(size)]
    uses = graph.matrix(targets, {n: n for n in range(size)})
    closure = np.linalg.matrix_power(uses.toarray() + np.eye(size), size) > 0
    assert graph.reach(uses, graph.components(uses)).tolist() == closure.sum(axis=1).tolist()


@pytest.mark.skipif(not os.environ.get("AGENTDEBT_DATA"), reason="needs AGENTDEBT_DATA")
def test_propagation_cost_is_dv8s_on_its_sample():
    file = Path(os.environ["AGENTDEBT_DATA"], "analyzer-exports/dv8/dependency.json")
    sample = json.loads(file.read_bytes())
    names = sample["variables"]
    nodes = {
        name: Node("", {names[c["dest"]] for c in sample["cells"] if c["src"] == at}, set())
        for at, name in enumerate(names)
    }
    values = Structure(nodes).values(len(names))
    assert round(values["propagation_cost_sum"] / values["propagation_cost_count"], 3) == 0.449


def touch(repository, *names):
    count = repository.git("rev-list", "--all", "--count")
    return repository.commit({f"src/{n}.java": f"class {n} {{}} // {count}" for n in names})


def test_only_history_up_to_the_base_counts(repository, tmp_path):
    once = touch(repository, "A", "B")
    twice = touch(repository, "A", "B", "C")
    touch(repository, "A", "C", *(f"Swept{n}" for n in range(29)))
    swept, tree = touch(repository, "C"), repository.tree()
    touch(repository, "A", "C")
    joined = repository.variant({"src/A.java": "class A { B b; }"})
    pairs = [(once, repository.git("rev-parse", f"{twice}^{{tree}}").strip()), (swept, tree)]
    tables = measure(repository.sources(), [*pairs, (swept, joined)], tmp_path, "architecture")
    rows = (keyed(tables["metrics"])[n, "all", "modularity_violations"] for n in range(3))
    assert [(row["before"], row["after"]) for row in rows] == [(0, 0), (1, 1), (1, 0)]


@pytest.mark.parametrize("are_known", [False, True])
def test_co_changes_follow_any_way_through_branches_and_merges(repository, are_known):
    chance, ends = random.Random(1), [touch(repository, *"ABCDEFGH")]
    for step in range(16):
        repository.date = f"20{chance.randint(10, 19)}-06-01T12:00:00Z"  # Clocks may be wrong.
        repository.git("switch", "--create", f"side{step}", chance.choice(ends[-4:]))
        if step % 4 == 3:
            repository.git("merge", "--strategy=ours", "--message=Merge", chance.choice(ends))
        ends.append(touch(repository, *chance.sample("ABCDEFGH", 3)))
    sources = repository.sources()
    history = CoChanges(sources.store, (".java",), ends * are_known)
    for history.end in chance.sample(ends, len(ends)):
        assert history.partners() == logged_history(sources, history.end).partners()


def test_moving_a_file_does_not_remove_what_its_history_shows(repository, tmp_path):
    touch(repository, "A", "B")
    base = touch(repository, "A", "B")
    moved = {"src/A.java": None, "src/old/A.java": (repository.path / "src/A.java").read_text()}
    pairs = [(base, repository.variant(patch)) for patch in (moved, {"src/A.java": None})]
    tables = measure(repository.sources(), pairs, tmp_path, "architecture")
    rows = (keyed(tables["metrics"])[n, "all", "modularity_violations"] for n in range(2))
    assert [(row["before"], row["after"]) for row in rows] == [(1, 1), (1, 0)]


def test_a_patch_without_a_new_dependency_leaves_the_graph_alone(repository, tmp_path, monkeypatch):
    base = repository.commit({"src/A.java": "class A { B b; }", "src/B.java": "class B {}"})
    patches = [{"src/A.java": "class A { B b, c; }"}, {"src/C.java": "class C {}"}]
    pairs = [(base, repository.variant(patch)) for patch in patches]
    analysed = []
    monkeypatch.setattr(
        state, "Structure", lambda *of: analysed.append(len(of[0])) or Structure(*of)
    )
    tables = measure(repository.sources(), pairs, tmp_path, "architecture")
    assert [size for size in analysed if size] == [2], "once, since no test sets the scopes apart"
    cost = keyed(tables["metrics"])[1, "all", "propagation_cost"]
    assert (cost["before"], cost["after"]) == pytest.approx((3 / 4, 4 / 9))
