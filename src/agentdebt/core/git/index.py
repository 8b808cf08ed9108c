"""Making one tree from another in a temporary index, without a work tree."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agentdebt.core.git.store import Store

Entry = tuple[bytes, bytes, bytes]  # a mode, a blob and a path; the mode `0` removes the path


@contextmanager
def private_index(store: Store, tree: str) -> Iterator[dict[str, str]]:
    """Yield the environment in which git's commands work on a temporary index of the tree."""
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        store.git("read-tree", tree, env=index)
        yield index


def update_index(store: Store, index: dict[str, str], entries: Iterable[Entry]) -> None:
    listed = b"".join(b"%s %s\t%s\0" % entry for entry in entries)
    store.git("update-index", "-z", "--index-info", stdin=listed, env=index)


def write_tree(store: Store, index: dict[str, str]) -> str:
    # Very large files may be absent from a clone, and none of them is source.
    return store.git("write-tree", "--missing-ok", env=index).decode().strip()


def edited_tree(store: Store, tree: str, entries: Iterable[Entry]) -> str:
    """Return the tree with these entries added, replaced or removed."""
    with private_index(store, tree) as index:
        update_index(store, index, entries)
        return write_tree(store, index)
