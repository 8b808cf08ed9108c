"""The git objects that an archive needs: those read by the stages from the patches onward."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from agentdebt.archive.followed import followed_files
from agentdebt.code.config import RoleGlobs
from agentdebt.code.languages.choice import language_in
from agentdebt.code.sources import Sources
from agentdebt.core.git.command import ISOLATED, environment, original, readable
from agentdebt.core.git.store import Store, globs
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.landings import production_changes
from agentdebt.replay.chains.steps import Step
from agentdebt.replay.patches.reading import parent_of

# Git would otherwise copy from the clone's packs, whose layout is each clone's own.
_REPRODUCIBLE = ("--no-reuse-object", "--threads=1", "--compression=6", "--window=10", "--depth=50")
_CHANGE = re.compile(rb"^:(\d+) (\d+) (\w+) (\w+) \w\t(.*)$", re.MULTILINE)
_NO_FILE = (b"000000", b"160000")  # absent, and a submodule
_PLAIN_NAME = re.compile(rb"[ !#-\[\]-~]+")  # one that a patch spells as it is


class Needs(NamedTuple):
    """A project's states and patches, which decide the git objects that go into an archive."""

    tasks: Sequence[Row]
    releases: Sequence[Row]
    patched: Iterable[Row]  # the `issue`, `tree` and any `parent` of every model's patches
    predictions: Iterable[Mapping[str, Row]]  # each recorded model's, by issue in lower case
    ancestors: bool  # whether co-change is measured
    steps: Sequence[Step] = ()  # if patches are carried
    roles: RoleGlobs | None = None

    @property
    def commits(self) -> dict[str, str]:
        """Return the tree of each base and release, by its commit."""
        bases = {task["base"]: task["base_tree"] for task in self.tasks}
        return bases | {release["commit"]: release["tree"] for release in self.releases}


class _Patch(NamedTuple):
    issue: str
    parent: str
    tree: str


def needed_objects(store: Store, needs: Needs) -> tuple[dict[bytes, bytes], dict[bytes, bytes]]:
    """Return the trees and the blobs to archive, each with a path.

    Git uses the paths to find similar objects when it packs them.
    """
    commits = needs.commits
    fixes = [(task["base_tree"], task["human_tree"]) for task in needs.tasks]
    roots = {*(commits if needs.ancestors else commits.values()), *(new for _, new in fixes)}
    listing = "rev-list", "--objects", "--filter=blob:none", "--stdin"
    lines = (line.partition(b" ") for line in _ask(store, listing, sorted(roots)).splitlines())
    trees = {name: path for name, is_no_commit, path in lines if is_no_commit}
    trees.setdefault(store.git("rev-parse", "HEAD^{tree}").strip(), b"")

    # The human's patch is given as a tree. A model's is applied anew, to the files that it changes.
    tasks = {task["issue"]: task for task in needs.tasks}
    patches = [
        _Patch(p["issue"], parent_of(tasks[p["issue"]], p), p["tree"])
        for p in needs.patched
        if p["tree"]
    ]
    made = _ask(store, ("cat-file", "--batch-check"), (own.tree for own in patches)).splitlines()
    patches = [own for own, line in zip(patches, made, strict=True) if b" tree " in line]
    # A chain's start is made anew too. Its files must not pass for the project's own source.
    patched = [(own.tree, tasks[own.issue]["base_tree"]) for own in patches]
    empty = store.git("hash-object", "-t", "tree", "--stdin").decode().strip()
    states = [empty, *(commits[commit] for commit in store.oldest_first(sorted(commits)))]
    suffixes = language_in(store).suffixes
    blobs = dict(_arriving(store, pairwise(states), *globs([*suffixes, ".gitattributes"])))
    blobs |= _arriving(store, [*fixes, *((new, old) for old, new in fixes), *patched])
    blobs |= _mentioned(store, needs, suffixes)
    blobs |= _met_in_histories(store, needs, patches) if needs.steps else ()
    found = _ask(store, ("cat-file", "--batch-check"), map(bytes.decode, blobs)).splitlines()
    # A clone may lack very large files, none of which is source.
    return trees, {b: blobs[b] for b, line in zip(blobs, found, strict=True) if b" blob " in line}


def write_pack(store: Store, objects: Mapping[bytes, bytes], file: Path) -> None:
    """Write the objects as a git pack, whose bytes do not depend on the clone's own packs."""
    listed = b"".join(b"%s %s\n" % pair for pair in objects.items())
    command = ["git", "-C", str(store.path), "pack-objects", "--quiet", "--stdout", *_REPRODUCIBLE]
    with file.open("wb") as stream:
        subprocess.run(command, input=listed, stdout=stream, env=environment(ISOLATED), check=True)


def _arriving(
    store: Store, pairs: Iterable[tuple[str, str]], *only: str
) -> Iterator[tuple[bytes, bytes]]:
    """Yield the files of each pair's second tree that differ from the first's, as blob and path."""
    command = "diff-tree", "--stdin", "-r", "--", *only
    for change in _CHANGE.finditer(_ask(store, command, map(" ".join, pairs))):
        if change[2] not in _NO_FILE:
            yield change[4], change[5]


def _met_in_histories(
    store: Store, needs: Needs, patches: Iterable[_Patch]
) -> Iterator[tuple[bytes, bytes]]:
    """Yield the versions of files that carrying the patches may read, as blob and path."""
    sources, paths = Sources(store, needs.roles), defaultdict[str, set[str]](set)
    for issue, parent, tree in patches:
        changes = production_changes(sources, parent, tree)
        paths[issue].update(side.path for change in changes for side in change.sides)
    for path, blob in followed_files(needs.steps, paths):
        yield blob.encode(), original(path).replace(b"\n", b"")


def _mentioned(
    store: Store, needs: Needs, suffixes: tuple[str, ...]
) -> Iterator[tuple[bytes, bytes]]:
    """Yield the files other than source that a recorded prediction may name.

    Git reads them even if the prediction does not apply, or leaves them unchanged.
    """
    for predictions in needs.predictions:
        for task in needs.tasks:
            if patch := predictions.get(task["issue"].lower(), {}).get("patch", "").encode():
                for entry in store.git("ls-tree", "-r", "-z", task["base_tree"]).split(b"\0")[:-1]:
                    header, path = entry.split(b"\t", 1)
                    name = path.rpartition(b"/")[2]
                    if not readable(name).endswith(suffixes) and _may_name(patch, path, name):
                        yield header.split()[2], name.replace(b"\n", b"")


def _may_name(patch: bytes, path: bytes, name: bytes) -> bool:
    return path in patch if _PLAIN_NAME.fullmatch(path) else b"\\" in patch or name in patch


def _ask(store: Store, command: Sequence[str], lines: Iterable[str]) -> bytes:
    return store.git(*command, stdin="".join(f"{line}\n" for line in lines).encode())
