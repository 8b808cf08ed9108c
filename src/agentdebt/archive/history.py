"""A project's commits, reduced to what the analyzers read: a tree, parents and a time.

No name or message is kept. Git's `refs/replace` lets a rebuilt commit answer to the id of the real
one, so the tables keep their ids.
"""

import csv
import hashlib
import re
import struct
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

from agentdebt.core.git.command import git
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")

_COLUMNS = ["commit", "tree", "time", "parents", "use"]
_HEAD, _NAMED = "head", "base or release"
_ROW = re.compile(r"{0},{0},\d{{1,12}},({0}( {0})*)?,[a-z ]*".format(f"({OBJECT_ID.pattern})"))


def write_history(store: Store, named: Collection[str], ancestors: bool, file: Path) -> None:
    """Write the named commits and HEAD as CSV. With `ancestors`, parents precede children."""
    head = store.commit("HEAD")
    assert head
    rows = {row[0]: row for row in _commits(store, named, ancestors)}
    rows.setdefault(head.id, [head.id, head.tree, str(max(head.times, default=0)), ""])
    uses = dict.fromkeys(named, _NAMED) | {head.id: _HEAD}
    with file.open("w", newline="") as stream:
        listed = ([*row, uses.get(commit, "")] for commit, row in rows.items())
        csv.writer(stream, lineterminator="\n").writerows([_COLUMNS, *listed])


def rebuild_history(file: Path, destination: Path) -> Store:
    """Create a repository with the file's commits. Their trees are still to be added."""
    lines = file.read_text(errors="replace").splitlines()[1:]
    rows = [line.split(",") for line in lines]
    heads = [row[0] for row in rows if row[-1] == _HEAD]
    if len(heads) != 1 or not all(map(_ROW.fullmatch, lines)):
        raise UserError(f"{file} is not a list of commits; the archive cannot be used")
    algorithm = "sha1" if len(heads[0]) == 40 else "sha256"
    git("init", "--quiet", "--bare", "--template=", f"--object-format={algorithm}", destination)
    known_as: dict[str, str] = {}
    objects, replacements = [], []
    for commit, tree, time, parents, use in rows:
        if commit in known_as or not all(parent in known_as for parent in parents.split()):
            raise UserError(f"{file}: {commit} is out of order; the archive cannot be used")
        header = [f"tree {tree}", *(f"parent {known_as[parent]}" for parent in parents.split())]
        header += [f"{who} agentdebt <> {int(time)} +0000" for who in ("author", "committer")]
        content = "\n".join([*header, "", commit, ""]).encode()
        rebuilt = hashlib.new(algorithm, b"commit %d\0%s" % (len(content), content)).hexdigest()
        objects.append(content)
        known_as[commit] = commit if use else rebuilt
        if use:  # Only these, since every call of git reads all replacements.
            replacements.append(f"{rebuilt} refs/replace/{commit}\n")
    store = Store(destination)
    store.git("index-pack", "--stdin", stdin=_pack(objects, algorithm))
    (destination / "packed-refs").write_text("".join(replacements))
    (destination / "HEAD").write_text(f"{heads[0]}\n")
    return store


def _commits(store: Store, named: Collection[str], ancestors: bool) -> Iterator[list[str]]:
    walk = ("--topo-order", "--reverse") if ancestors else ("--no-walk",)
    shape = f"--format=%H,%T,%ct,{'%P' if ancestors else ''}"
    asked = "".join(f"{commit}\n" for commit in sorted(named)).encode()
    listed = store.git("rev-list", *walk, "--no-commit-header", shape, "--stdin", stdin=asked)
    for commit, tree, time, parents in csv.reader(listed.decode().splitlines()):
        yield [commit, tree, time or "0", parents]


def _pack(commits: list[bytes], algorithm: str) -> bytes:
    """Encode commits as one git pack, since loose objects could be a hundred thousand files."""
    pack = bytearray(struct.pack(">4sII", b"PACK", 2, len(commits)))
    for content in commits:
        byte, size = 0x10 | len(content) & 0x0F, len(content) >> 4
        while size:
            pack.append(0x80 | byte)
            byte, size = size & 0x7F, size >> 7
        pack += bytes([byte]) + zlib.compress(content)
    return bytes(pack) + hashlib.new(algorithm, pack).digest()
