"""Dividing tasks among jobs."""

from random import Random

import pytest

from agentdebt.replay.attempts.batches import divide, holds


def tasks_of(seed, projects=30):
    random = Random(seed)
    sizes = (int(random.lognormvariate(3, 1.5)) for _ in range(projects))
    return [(f"p{at}", f"P-{issue}") for at, size in enumerate(sizes) for issue in range(size)]


@pytest.mark.parametrize("seed", range(3))
def test_each_task_is_in_the_one_batch_whose_name_says_so(seed):
    tasks = tasks_of(seed)
    batches = divide(tasks, 50)
    assert sorted(task for held in batches.values() for task in held) == sorted(tasks)
    assert all(0 < len(held) <= 50 for held in batches.values())
    assert len(batches) < 3 * len(tasks) / 50
    for name, held in batches.items():
        assert sorted(task for task in tasks if holds(name, task)) == sorted(held)


@pytest.mark.parametrize("new", [("p3", "new"), ("new", "P-1")])
def test_one_more_task_changes_at_most_one_batch(new):
    before, after = divide(tasks_of(0), 50), divide([new, *reversed(tasks_of(0))], 50)
    assert sum(after.get(name) != held for name, held in before.items()) <= 1


def test_small_projects_share_a_batch_and_no_task_makes_none():
    assert len(divide(tasks_of(0, projects=5), 10_000)) == 1
    assert divide([], 5) == {}
