"""Comparing many trees with one git process."""

import pytest

from agentdebt.core.git.command import GitError
from agentdebt.core.git.comparer import Comparer


def paths(changes):
    return [tuple(file and file.path for file in pair) for pair in changes]


def test_each_answer_is_what_git_prints_by_itself(repository):
    odd = {"dir/\n": "x", "é/b.txt": "y"}
    many = {f"many/{n:0200}.txt": str(n) for n in range(400)}  # more than a pipe holds
    trees = [repository.tree(files) for files in ({"a.txt": "1"}, odd, many, {"a.txt": None})]
    store = repository.store()
    comparer = Comparer(store.path, ["--no-renames"])
    for old in trees:
        for new in trees:
            expected = store.git("diff-tree", "-r", "-z", "--no-renames", old, new)
            assert comparer.compare(old, new) == expected
    comparer.close()


def test_a_store_compares_trees_commits_and_names_alike(repository):
    first, old = repository.commit({"a.txt": "1", "b.md": "1"}), repository.tree()
    second = repository.commit({"a.txt": None, "c.txt": "1", "b.md": "2"})
    store, new = repository.store(), repository.tree()
    for sides in ((old, new), (first, second), (first, new), ("HEAD^", "HEAD"), (old, new)):
        assert paths(store.changes(*sides, ".txt")) == [("a.txt", "c.txt")]
        apart = store.changes(*sides, ".txt", renames=False)
        assert paths(apart) == [("a.txt", None), (None, "c.txt")]


def test_a_missing_tree_is_an_error_until_it_is_written(repository):
    old, store = repository.tree({"a.txt": "1"}), repository.store()
    blob = store.write(b"2").decode()

    def holding(tree):
        made = store.git("mktree", "--missing", stdin=f"040000 tree {tree}\tdir\n".encode())
        return made.decode().strip()

    entry = b"100644 b.txt\0" + bytes.fromhex(blob)
    inner = store.git("hash-object", "-t", "tree", "--stdin", stdin=entry).decode().strip()
    for lacking in (inner, holding(inner)):
        with pytest.raises(GitError):
            store.changes(old, lacking)
    assert store.changes(old, old) == []
    store.git("hash-object", "-t", "tree", "-w", "--stdin", stdin=entry)
    assert paths(store.changes(old, holding(inner))) == [("a.txt", None), (None, "dir/b.txt")]
