"""From issues and a history to tasks."""

from datetime import UTC, date, datetime

import pytest
from histories import A, B, issues, java, tasks_of
from studies import write_lines

from agentdebt.core.git.clone import create_store
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.tables.stages import REPORTED
from agentdebt.replay.tasks.commits import describe_commits


@pytest.fixture
def mine(repository, tmp_path):
    def tasks(*rows, cutoff=None):
        rows = [{"key": row} if isinstance(row, str) else row for row in rows]
        file = write_lines(
            tmp_path / "issues.jsonl", [{"title": "t", "description": "d"} | row for row in rows]
        )
        write_issues(read_issues(file), file.name, tmp_path / "reported")
        return tasks_of(repository, REPORTED.rows(tmp_path / "reported"), cutoff)

    return tasks


def test_a_fix_in_several_commits_leaves_out_those_between(repository, mine):
    base = repository.commit({A: java(0, 0, 0)})
    repository.commit({A: java(1, 0, 0)}, "AB-1: first half")
    repository.commit({A: java(1, 7, 0), B: "class B {}"}, "Unrelated")
    repository.git("tag", "v1.0")
    repository.commit({A: java(1, 7, 2)}, "AB-1: second half")
    repository.git("tag", "v1.1")
    (task,) = mine("AB-1")
    assert (task["base"], task["content"], task["release"]) == (base, {A: java(1, 0, 2)}, "v1.1")


def test_a_fixs_commits_are_described_without_writing_to_the_store(repository):
    repository.commit({A: java(0)})
    repository.date = "2019-06-02T01:00:00+02:00"
    fix = repository.commit({A: java(1), "CHANGES": "x"}, "AB-1: naïve\n\nWhy.")
    store = repository.store()
    settings = (store.path / "config").read_text()
    moment = datetime(2019, 6, 1, 23, tzinfo=UTC)
    assert list(describe_commits(store, tasks_of(repository, issues("AB-1", "AB-2")))) == [
        {"issue": "AB-1", "commit": fix, "message": "AB-1: naïve\n\nWhy.", "author": "Test"}
        | {"authored": moment, "committed": moment, "files": ["CHANGES", A]}
    ]
    assert (store.path / "config").read_text() == settings


def test_every_exclusion_has_its_reason(repository, mine):
    repository.commit({A: java(0, 0)}, "AB-1: the first commit")
    repository.commit({"README": "x"}, "AB-2, and a note on AB-3")
    repository.commit({A: java(1, 0)}, "AB-3")
    repository.commit({A: java(2, 0)}, "AB-4 and AB-5")
    repository.commit({A: java(2, 1)}, "AB-6")
    repository.commit({A: java(2, 2)}, "Unrelated")
    repository.commit({A: java(2, 3)}, "AB-6 again")
    repository.date = "2020-12-31T23:30:00-01:00"
    repository.commit({A: java(3, 3)}, "AB-7")
    tasks = mine(*(f"AB-{n}" for n in range(1, 9)), "AB-9?", cutoff=date(2021, 1, 1))
    assert [task["excluded"] for task in tasks] == [
        *("no_parent", "no_java_change", None, "shared_commit", "shared_commit"),
        *("java_conflict", "after_cutoff", "no_link", "invalid_row"),
    ]


def test_a_later_fix_is_replayed_onto_the_agents_base(repository, mine):
    base = repository.commit({A: java(0, 0), "CHANGES": "old\n"})
    repository.commit({A: java(9, 0), "CHANGES": "newer\n"})
    fix = repository.commit({A: java(9, 1), "CHANGES": "newest\n"})
    (task,) = mine({"instance_id": "x-1", "base_commit": base, "fix_commit": fix})
    assert task["content"] == {A: java(0, 1), "CHANGES": "old\n"}


def test_a_fix_given_as_patches_belongs_to_the_release_after_its_base(repository, mine):
    base = repository.commit({A: java(0)})
    repository.git("tag", "v1.0")
    patch, test_patch = (
        repository.git("diff", base, repository.variant(files))
        for files in ({A: java(1)}, {B: "class B {}\n"})
    )
    repository.commit({"other": "x"})
    repository.git("tag", "v1.1")
    (task,) = mine(
        {"instance_id": "x-1", "base_commit": base, "patch": patch, "test_patch": test_patch}
    )
    assert (task["content"], task["release"]) == ({A: java(1), B: "class B {}\n"}, "v1.1")


def test_the_head_of_a_pull_request_as_the_fix(repository, mine, warnings):
    base = repository.commit({A: java(0, 0)})
    repository.git("switch", "-c", "pull")
    repository.commit({A: java(1, 0)})
    head = repository.commit({A: java(1, 1)})
    repository.git("switch", "main")
    repository.git("tag", "v0.9")
    repository.git("tag", "v1.0", repository.commit({A: java(1, 1)}, "Squashed"))
    row = {"base_commit": base, "fix_commit": head}
    patch = {"patch": repository.git("diff", base, head)}
    alone, whole, patched, lost = mine(
        row | {"key": "1"},
        row | {"key": "2", "fix_parent": base},
        row | {"key": "3"} | patch,
        row | {"key": "4", "fix_commit": "f" * 40} | patch,
    )
    assert (alone["content"], whole["content"]) == ({A: java(0, 1)}, {A: java(1, 1)})
    assert "line 1: `fix_commit` follows other commits" in warnings()[0]
    assert (patched["release"], lost["excluded"]) == ("v1.0", "missing_commit")


def test_a_missing_commit_stops_only_its_issue(repository, mine, warnings):
    base, fix = repository.commit({A: java(0)}), repository.commit({A: java(1)})
    tasks = mine(
        {"instance_id": "x-1", "base_commit": base, "fix_commit": fix},
        {"instance_id": "x-2", "base_commit": "f" * 40, "fix_commit": fix},
        {"instance_id": "x-3", "base_commit": base, "fix_commit": "--output=x"},
    )
    assert [task["excluded"] for task in tasks] == [None, "missing_commit", "missing_commit"]
    (message,) = warnings()
    assert all(
        part in message for part in ("issues.jsonl, line 2", "f" * 40, "git fetch", "1 more")
    )


def test_clones_that_would_mislead_are_refused(repository, tmp_path):
    with pytest.raises(UserError, match="HEAD is not a commit"):
        repository.store()
    repository.commit({A: java(0)})
    repository.commit({A: java(1)})
    with pytest.raises(UserError, match="top folder"):
        create_store(repository.path / "src", tmp_path / "a.git")
    repository.git("clone", "--depth=1", repository.path.as_uri(), str(tmp_path / "shallow"))
    with pytest.raises(UserError, match="--unshallow"):
        create_store(tmp_path / "shallow", tmp_path / "b.git")
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "--filter=blob:none", repository.path.as_uri(), str(tmp_path / "part"))
    with pytest.raises(UserError, match="partial clone"):
        create_store(tmp_path / "part", tmp_path / "c.git")
