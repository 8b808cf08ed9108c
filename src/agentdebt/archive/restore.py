"""Taking an archive's tables and git objects into a run. None of them is trusted."""

import re
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from graphlib import TopologicalSorter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from agentdebt.archive import layout
from agentdebt.archive.compare import check_columns
from agentdebt.archive.history import OBJECT_ID, rebuild_history
from agentdebt.core.config.section import NAME
from agentdebt.core.git.command import GitError
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.tables.table import Table
from agentdebt.replay.tables import chains, stages

# These become arguments of git, which would take `--output=FILE` for an order to write.
_IDS = {
    stages.TASKS.path: ["base", "base_tree", "human_tree"],
    stages.POPULATION.path: ["base", "base_tree", "human_tree"],
    stages.TAGS.path: ["commit", "tree"],
}
_LARGEST_OBJECT = "1g"
_MOST_GROWTH = 1000
_ALWAYS_ALLOWED = 10**10
_MOST_PATHS = 5_000_000


def restore_table(
    table: Table, source: Path, destination: Path, later: Collection[str] = ()
) -> None:
    """Check a table and copy it. The `later` columns, which it may lack, are added as missing."""
    try:
        if source.suffix == ".parquet":
            found = pyarrow.parquet.read_schema(source)
            check_columns(table, found.names, later)
            if not all(field.equals(table.schema.field(field.name)) for field in found):
                raise ValueError("its columns are not those of this agentdebt")
            _check_names(table, source)
        if not later:
            shutil.copyfile(source, destination)
        elif source.suffix == ".parquet":
            table.write_sorted(table.stream(source), destination)
        else:
            earlier = [name for name in table.columns if name not in later]
            table.write(table.frame(source, earlier).reindex(columns=[*table.columns]), destination)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise UserError(f"{source} cannot be used: {error}") from None


def restore_store(unpacked: Path, project: str, destination: Path) -> None:
    """Put the archive's objects into a new repository, so that no setting or hook comes along."""
    pack = unpacked / layout.PACK.format(project=project)
    try:
        store = rebuild_history(unpacked / layout.HISTORY.format(project=project), destination)
        own = shutil.copyfile(pack, store.path / "objects/pack/pack-archived.pack")
        store.git("index-pack", own, env={"GIT_ALLOC_LIMIT": _LARGEST_OBJECT})
        with store:
            _check_objects(store, max(_ALWAYS_ALLOWED, _MOST_GROWTH * pack.stat().st_size))
    except (OSError, GitError, ValueError) as error:
        raise UserError(f"{pack} cannot be used: {error}") from None


def _check_names(table: Table, source: Path) -> None:
    if table is chains.STEPS:
        for row in table.stream(source, ["commit", "edits"]):
            _check_ids([row["commit"], *(edit["blob"] for edit in row["edits"] or ())])
    if not (ids := _IDS.get(table.path)):
        return
    for row in table.stream(source, [*table.key, "excluded", *ids]):
        _check_ids(row[name] for name in ids)
        # A task's issue becomes the name of a file.
        if "issue" in row and not row["excluded"] and not re.fullmatch(NAME, row["issue"] or ""):
            raise ValueError(f"{row['issue']!a} is not the name of an issue")


def _check_ids(values: Iterable[str | None]) -> None:
    for value in values:
        if value is not None and not OBJECT_ID.fullmatch(value):
            raise ValueError(f"{value!a} is not the id of a git object")


def _check_objects(store: Store, most_bytes: int) -> None:
    """Refuse objects that are too large or unsafe. `git fsck` would also mind those left out."""
    listed = store.git("cat-file", "--batch-all-objects", "--batch-check").decode().splitlines()
    objects = [line.split() for line in listed]
    if sum(int(size) for _, _, size in objects) > most_bytes:
        raise ValueError(f"its objects hold more than {most_bytes / 1e9:.3g} GB")
    entries, subtrees = {}, {}
    for tree in (name for name, kind, _ in objects if kind == "tree"):
        own = list(_entries(store, tree))
        entries[tree], subtrees[tree] = len(own), [name for name in own if name]
    # A few trees that each hold the next many times would list billions of paths.
    for tree in TopologicalSorter(subtrees).static_order():
        below = sum(entries[subtree] for subtree in subtrees.get(tree, ()))
        entries[tree] = entries.get(tree, 0) + below
        if entries[tree] > _MOST_PATHS:
            raise ValueError(f"the tree {tree} has more than {_MOST_PATHS:,} paths")


def _entries(store: Store, tree: str) -> Iterator[str | None]:
    """Yield each subtree's id, and None for a file. Refuse a name that would leave the tree."""
    content, at = store.read(tree), 0
    shape = re.compile(rb"([0-7]{5,7}) (?!\.\.?\0)[^/\0]+\0(.{%d})" % (len(tree) // 2), re.DOTALL)
    while at < len(content):
        if not (found := shape.match(content, at)):
            raise ValueError(f"the tree {tree} has a path that leaves it")
        yield found[2].hex() if stat.S_ISDIR(int(found[1], 8) & 0xFFFF) else None
        at = found.end()
