"""A patch is compared with its own parent tree, which need not be its task's base."""

from functools import partial

import pytest
from measuring import metrics_of

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.analyzers.visit_order import plan_routes
from agentdebt.code.diffs.patches import measure_added
from agentdebt.replay.analysis.localization import score_localization
from agentdebt.replay.patches.patches import Attempt, assess
from agentdebt.replay.patches.reading import as_patch

A, B = "src/main/java/A.java", "src/main/java/B.java"


@pytest.fixture
def chained(repository):
    """The model starts from the base with a class B, and then changes what the human does."""
    commit = repository.commit({A: "class A { int f() { return 0; } }\n"})
    task = {"issue": "1", "base": commit, "base_tree": repository.tree()}
    earlier = {B: "class B { void g() {} }\n// TODO\n"}
    fix = {A: "class A { int f() { return 1; } }\n"}
    attempts = {
        "human": Attempt(repository.variant(fix)),
        "m": Attempt(repository.variant(earlier | fix), parent=repository.variant(earlier)),
    }
    sources = repository.sources()
    return sources, task, {who: assess(sources, [(task, own)]) for who, own in attempts.items()}


def test_what_the_parent_has_is_not_the_patchs_work(chained):
    sources, task, found = chained
    assert {row["entity"] for row in found["m"].entities} == {"(default)", "A", "A#f"}
    assert found["m"].patches[0]["added_lines"] == 1
    patch = as_patch(sources, "m", task, found["m"].patches[0])
    rows = measure_added(sources, patch, metrics_of("diff")).metrics
    assert {row["after"] for row in rows if row["metric"] == "debt_markers"} == {0}


def test_each_parent_is_a_stop_on_the_route(chained):
    sources, task, found = chained
    patches = [as_patch(sources, who, task, own.patches[0]) for who, own in found.items()]
    (route,) = plan_routes(sources, patches, [], 1)
    seen = [([f.path for f in stop.added], [p.model for p in stop.patches]) for stop in route]
    assert seen == [([A], ["human"]), ([B], ["m"])]


def test_the_parents_entities_are_the_candidates_of_localization(chained, tmp_path):
    sources, task, found = chained
    facts = partial(facts_of, store=sources.store, cache=tmp_path)
    wanted = {"model": "m", "scope": "all", "variant": "registered", "level": "method"}
    rows = score_localization(sources, facts, [task], {"1": ""}, found)
    (row,) = (row for row in rows if wanted.items() <= row.items())
    assert [row[count] for count in ("tp", "fp", "fn", "tn")] == [1, 0, 0, 1]
