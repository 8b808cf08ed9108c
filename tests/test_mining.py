"""From issues and a history to tasks."""

from datetime import date

import pytest
from studies import write_lines

from agentdebt.git.clone import create_store
from agentdebt.mining.links import find_links
from agentdebt.mining.releases import classify_tags, releases_among
from agentdebt.mining.tasks import build_tasks
from agentdebt.notices import UserError
from agentdebt.trackers.file import read_issues

A, B = "src/main/java/A.java", "src/main/java/B.java"


def java(*values):
    return "class A {\n" + "".join(f"  int f{i} = {v};\n\n\n" for i, v in enumerate(values)) + "}\n"


@pytest.fixture
def mine(repository, tmp_path):
    def tasks(*rows, cutoff=None):
        rows = [{"key": row} if isinstance(row, str) else row for row in rows]
        issues = read_issues(
            write_lines(tmp_path / "issues.jsonl", [{"title": "t"} | r for r in rows])
        )
        sources = repository.sources()
        links = list(find_links(sources.store, issues))
        built = build_tasks(sources, issues, links, classify_tags(sources.store, cutoff), cutoff)
        for task in built:
            if not task["excluded"]:
                files = sources.store.files(task["human_tree"])
                task["files"] = {path: sources.store.read(blob).decode() for path, blob in files}
        return built

    return tasks


@pytest.mark.parametrize(
    ("message", "linked"),
    [
        ("[CLI-12] Fix it", {"CLI-12"}),
        ("cli-12: fix\n\nAlso fixes #34.", {"CLI-12", "34"}),
        ("Fix issue#34", {"34"}),
        ("CLI-123, XCLI-12 and #345", set()),
        ("Prepare commons-cli-12.1", set()),
        ("As in other/project#34, escape &#34;", set()),
    ],
)
def test_links_by_key(repository, message, linked):
    repository.commit({}, message)
    issues = [{"issue": key, "fix_commit": None, "base_commit": None} for key in ("CLI-12", "34")]
    assert {link["issue"] for link in find_links(repository.store(), issues)} == linked


def test_a_fix_in_several_commits_leaves_out_those_between(repository, mine):
    base = repository.commit({A: java(0, 0, 0)})
    repository.commit({A: java(1, 0, 0)}, "AB-1: first half")
    repository.commit({A: java(1, 7, 0), B: "class B {}"}, "Unrelated")
    repository.git("tag", "v1.0")
    repository.commit({A: java(1, 7, 2)}, "AB-1: second half")
    repository.git("tag", "v1.1")
    (task,) = mine("AB-1")
    assert (task["base"], task["files"], task["release"]) == (base, {A: java(1, 0, 2)}, "v1.1")


def test_a_merge_counts_only_when_it_is_the_only_link(repository, mine):
    first = repository.commit({A: java(0, 0)})
    repository.git("switch", "-c", "topic")
    repository.commit({A: java(1, 0)}, "AB-2: the change itself")
    repository.commit({A: java(1, 5)}, "More work")
    repository.git("switch", "main")
    mainline = repository.commit({B: "class B {}"})
    repository.git("merge", "topic", "-m", "Merge, fixing AB-1")
    by_merge, by_commit = mine("AB-1", "AB-2")
    assert (by_merge["base"], by_merge["files"]) == (mainline, {A: java(1, 5), B: "class B {}"})
    assert (by_commit["base"], by_commit["files"]) == (first, {A: java(1, 0)})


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
    tasks = mine(*(f"AB-{n}" for n in range(1, 9)), "AB 9", cutoff=date(2021, 1, 1))
    assert [task["excluded"] for task in tasks] == [
        *("no_parent", "no_java_change", None, "shared_commit", "shared_commit"),
        *("java_conflict", "after_cutoff", "no_link", "invalid_row"),
    ]


def test_a_later_fix_is_replayed_onto_the_agents_base(repository, mine):
    base = repository.commit({A: java(0, 0), "CHANGES": "old\n"})
    repository.commit({A: java(9, 0), "CHANGES": "newer\n"})
    fix = repository.commit({A: java(9, 1), "CHANGES": "newest\n"})
    (task,) = mine({"instance_id": "x-1", "base_commit": base, "fix_commit": fix})
    assert task["files"] == {A: java(0, 1), "CHANGES": "old\n"}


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
    assert (task["files"], task["release"]) == ({A: java(1), B: "class B {}\n"}, "v1.1")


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
    assert (alone["files"], whole["files"]) == ({A: java(0, 1)}, {A: java(1, 1)})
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


def test_releases_are_the_first_final_tag_of_each_minor_in_version_order(repository):
    for tag in ["LANG_1_0", "lang3-1.2.1", "lang3-1.2.2", "v1.10.0.Final", "rel/x-1.9", "nightly"]:
        repository.commit({"file": tag})
        repository.git("tag", tag)
    repository.git("tag", "v1.3-RC1")
    repository.git("tag", "x-1.9.0")
    repository.git("tag", "-a", "-m", "inner", "inner")
    repository.git("tag", "-a", "-m", "a tag of a tag", "v2.0", "inner")
    repository.git("tag", "v2.1", repository.tree())
    repository.git("switch", "--orphan", "imported")
    repository.git("tag", "v0.1", repository.commit({"old": "x"}))
    repository.git("switch", "main")
    repository.date = "2021-01-01T00:00:00Z"
    repository.git("tag", "v3.0", repository.commit({}))
    tags = classify_tags(repository.store(), date(2021, 1, 1))
    assert [tag["tag"] for tag in releases_among(tags)] == [
        *("LANG_1_0", "lang3-1.2.1", "rel/x-1.9", "v1.10.0.Final", "v2.0")
    ]
    assert {tag["tag"]: tag["excluded"] for tag in tags if "excluded" in tag} == {
        "lang3-1.2.2": "patch_release",
        "x-1.9.0": "duplicate_version",
        "v1.3-RC1": "not_final",
        "nightly": "no_version",
        "inner": "no_version",
        "v2.1": "not_a_commit",
        "v0.1": "unrelated_history",
        "v3.0": "after_cutoff",
    }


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
