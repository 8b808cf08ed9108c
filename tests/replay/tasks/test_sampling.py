"""Samples of issues and of repositories."""

import random
from collections import Counter

import pytest
from histories import TEST, A, B, issues, tasks_of

from agentdebt.core.stats.sampling import cochran_size, draw_order
from agentdebt.replay.tasks.config import Sample
from agentdebt.replay.tasks.sample import Draw
from agentdebt.replay.tasks.strata import stratify


def population(size):
    chance = random.Random(size)
    return [
        {
            "project": chance.choices("abcde", [50, 25, 15, 8, 2])[0],
            "type": chance.choices(["bug", "task", "wish"], [7, 2, 1])[0],
            "granularity": chance.choice(["method", "class"]),
            "release": str(chance.randrange(9)),
            "issue": str(number),
        }
        for number in range(size)
    ]


def units(size):
    return [tuple(task.values()) for task in population(size)]


@pytest.mark.parametrize(
    ("total", "confidence", "margin", "size"),
    [
        # As in Krejcie and Morgan's table of 1970.
        *((100, 0.95, 0.05, 80), (1000, 0.95, 0.05, 278), (10_000, 0.95, 0.05, 370)),
        (10**9, 0.99, 0.03, 1844),  # 2.5758² / (4 · 0.03²), rounded up
        (1, 0.95, 0.05, 1),
        (0, 0.95, 0.05, 0),
    ],
)
def test_size_from_confidence_and_margin(total, confidence, margin, size):
    assert cochran_size(total, confidence, margin) == size


@pytest.mark.parametrize("seed", range(3))
def test_every_size_of_sample_is_proportional_in_every_stratum(seed):
    everything = units(400)
    order = draw_order(everything, seed)
    assert sorted(order) == sorted(everything)
    for depth in range(1, 5):
        sizes, drawn = Counter(unit[:depth] for unit in everything), Counter()
        for n, unit in enumerate(order, 1):
            drawn[unit[:depth]] += 1
            assert all(abs(drawn[s] - n * size / 400) < 2 for s, size in sizes.items())


def test_a_unit_of_a_tiny_stratum_is_as_likely_as_any():
    everything = [("a", "x", n) for n in range(8)] + [("a", "y", 0), ("b", "x", 0)]
    drawn = Counter(unit for seed in range(3000) for unit in draw_order(everything, seed)[:2])
    # 600 are expected, with a standard deviation of 22.
    assert all(520 < drawn[unit] < 680 for unit in everything)


def test_the_draw_depends_on_the_seed_and_not_on_the_rows_order():
    everything = units(100)
    assert draw_order(everything, 1) == draw_order(everything[::-1], 1) != draw_order(everything, 2)


def weights(tasks, **settings):
    rows = Draw(tasks, Sample(**settings)).weights()
    return {row["issue"]: row["weight"] for row in rows if row["weight"]}


def test_a_larger_sample_keeps_what_was_drawn_and_weights_add_up():
    tasks = population(1000)
    sizes = [10, 11, {"margin": 0.05}, 5000]
    samples = [weights(tasks, issues=size) for size in sizes]
    assert [len(sample) for sample in samples] == [10, 11, 278, 1000]
    assert samples[0].keys() < samples[1].keys() < samples[2].keys() < samples[3].keys()
    assert [sum(sample.values()) for sample in samples] == pytest.approx([1000] * 4)


def test_repositories_are_drawn_whole():
    tasks = population(200)
    two, three = weights(tasks, repositories=2), weights(tasks, repositories=3)
    projects = {task["project"] for task in tasks if task["issue"] in two}
    assert len(projects) == 2
    assert two == {task["issue"]: 2.5 for task in tasks if task["project"] in projects}
    assert two.keys() < three.keys()


def test_strata_of_real_changes(repository):
    def source(package, name, first, second):
        return (
            f"package {package}; class {name} {{ int f() {{ return {first}; }} int g = {second}; }}"
        )

    far = "src/main/java/q/C.java"
    repository.commit({A: source("p", "A", 0, 0), B: source("p", "B", 0, 0)})
    repository.commit({A: source("p", "A", 1, 0), TEST: source("t", "T", 0, 0)}, "AB-1")
    repository.commit({A: source("p", "A", 2, 2)}, "AB-2")
    repository.git("tag", "v1.0")
    repository.commit({A: source("p", "A", 3, 2), B: source("p", "B", 3, 0)}, "AB-3")
    repository.commit({A: source("p", "A", 4, 2), far: source("q", "C", 0, 0)}, "AB-4")
    repository.commit({A: source("p", "A", 4, 2) + "// Only a comment"}, "AB-5")
    reported = issues(
        {"issue": "AB-1", "type": "Bug", "labels": ["feature"]},
        {"issue": "AB-2", "labels": ["docs", "type: Enhancement"]},
        *("AB-3", "AB-4", "AB-5", "AB-6"),
    )
    strata = stratify(repository.sources(), tasks_of(repository, reported), reported)
    assert [tuple(row.values()) for row in strata] == [
        ("AB-1", "bug", "method", "v1.0"),
        ("AB-2", "enhancement", "class", "v1.0"),
        ("AB-3", "(none)", "package", "(none)"),
        ("AB-4", "(none)", "project", "(none)"),
        ("AB-5", "(none)", "(none)", "(none)"),
    ]
