"""The release in which a fix shipped, where releases are cut from branches."""

import pytest
from histories import TEST, A, issues, java, tasks_of


@pytest.fixture
def branched(repository):
    """The branch `stable` leaves the mainline after v1.0, and is never merged."""
    repository.git("tag", "v1.0", repository.commit({A: java(0, 0)}, "Start"))
    repository.git("branch", "stable")
    repository.commit({"other": "x"}, "Go on")
    return repository


def release(repository, issue="AB-1"):
    repository.git("tag", "v1.1", "stable")
    repository.git("switch", "main")
    repository.git("tag", "v2.0")
    (task,) = tasks_of(repository, issues(issue))
    return task["release"]


@pytest.mark.parametrize("options", [["-x"], []])
@pytest.mark.parametrize("is_given", [False, True])
def test_a_cherry_pick_ships_the_fix(branched, options, is_given):
    fix = branched.commit({A: java(1, 0)}, "AB-1")
    branched.git("switch", "stable")
    branched.git("cherry-pick", *options, fix)
    assert release(branched, {"issue": "AB-1", "fix_commit": fix if is_given else None}) == "v1.1"


def test_a_fix_that_was_picked_forward_shipped_as_its_original(branched):
    branched.git("switch", "stable")
    original = branched.commit({A: java(1, 0)}, "Mend it")
    branched.git("switch", "main")
    branched.commit({A: java(1, 0)}, f"AB-1\n\n(cherry picked from commit {original})")
    assert release(branched) == "v1.1"


@pytest.mark.parametrize(
    ("files", "message", "expected"),
    [
        ({A: java(0, 7)}, "Adapt it\n\n(cherry picked from commit FIX)", "v1.1"),
        ({A: java(1, 0)}, "Port AB-1", "v1.1"),
        ({TEST: "class ATest {}\n"}, "Port the test of AB-1", "v2.0"),
        ({A: java(0, 7)}, "AB-1: prepare", "v2.0"),
    ],
)
def test_a_backport_ships_the_fix_if_it_is_a_copy(branched, files, message, expected):
    fix = branched.commit({A: java(1, 0), TEST: "class ATest {}\n"}, "AB-1")
    branched.git("switch", "stable")
    branched.commit(files, message.replace("FIX", fix))
    assert release(branched) == expected


def test_a_pick_that_was_reverted_before_the_release_did_not_ship(branched):
    fix = branched.commit({A: java(1, 0)}, "AB-1")
    branched.git("switch", "stable")
    branched.git("cherry-pick", "-x", fix)
    branched.git("revert", "--no-edit", "HEAD")
    assert release(branched) == "v2.0"


@pytest.mark.parametrize(("picked", "expected"), [(1, "v2.0"), (2, "v1.1")])
def test_a_merged_branch_ships_once_all_its_commits_are_picked(branched, picked, expected):
    branched.git("switch", "--create", "topic")
    parts = branched.commit({A: java(1, 0)}, "One"), branched.commit({A: java(1, 1)}, "Two")
    branched.git("switch", "main")
    branched.git("merge", "--no-ff", "--message", "Merge pull request #9: AB-1", "topic")
    branched.git("switch", "stable")
    branched.git("cherry-pick", "-x", *parts[:picked])
    assert release(branched) == expected
