"""Carrying a change over to another tree, by a three-way merge without a work tree."""

from typing import NamedTuple

from agentdebt.core.git.command import readable
from agentdebt.core.git.index import private_index, write_tree
from agentdebt.core.git.store import Store

_NOBODY = {
    f"GIT_{who}_{field}": value
    for who in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "agentdebt"), ("EMAIL", "-"), ("DATE", "2000-01-01T00:00:00Z"))
}


class PickedTree(NamedTuple):
    tree: str
    conflicts: list[str]  # paths that stay as they were in the target


def cherry_pick(store: Store, before: str, after: str, onto: str) -> PickedTree:
    """Apply the change from the tree `before` to the tree `after` to a third tree, `onto`."""
    if before == onto:
        return PickedTree(after, [])
    # merge-tree finds the merge base itself, so give it a history in which that is `before`.
    root = _commit(store, before)
    sides = [_commit(store, tree, "-p", root) for tree in (onto, after)]
    output = store.git(
        "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", *sides, ok=(0, 1)
    )
    merged, *conflicts = filter(None, output.split(b"\0"))
    if not conflicts:
        return PickedTree(merged.decode(), [])
    with private_index(store, merged.decode()) as index:
        store.git(
            *("--literal-pathspecs", "reset", "--quiet", "--no-refresh", onto),
            *("--pathspec-from-file=-", "--pathspec-file-nul"),
            stdin=b"\0".join(conflicts),
            env=index | {"GIT_WORK_TREE": str(store.path)},
        )
        return PickedTree(write_tree(store, index), [readable(path) for path in conflicts])


def _commit(store: Store, tree: str, *parent: str) -> str:
    return store.git("commit-tree", "-m", "replay", *parent, tree, env=_NOBODY).decode().strip()
