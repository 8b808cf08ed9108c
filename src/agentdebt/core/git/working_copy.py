"""Unpacking a tree into a folder of plain files, and turning that folder into a tree again.

Git's own checkout and `add` would heed attributes and ignore files, and so change or skip bytes.
"""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.git.command import readable
from agentdebt.core.git.index import edited_tree
from agentdebt.core.git.limits import LARGEST_PATCH
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.disk import BLOCK
from agentdebt.core.runtime.stamps import signature
from agentdebt.core.runtime.user_messages import UserError

LARGEST_FILE = 10_000_000
# Litter alone must not make a patch too large to score. One that is too large must still look so.
_ROOM_FOR_LITTER, _ROOM = LARGEST_PATCH // 2, 2 * LARGEST_PATCH
_MOST_NAMED = 1000
# Every file gets this date, so that dates do not hint at which files were changed last.
_TIME = (946_684_800, 946_684_800)
_FILE, _PROGRAM, _LINK, _SUBMODULE = b"100644", b"100755", b"120000", b"160000"


class CapturedTree(NamedTuple):
    tree: str
    left_out: list[str]  # written in the folder, but no part of the tree


class WorkingCopy:
    """A tree's files in a folder. `hidden` paths stay out of it, and stay in the tree unchanged."""

    def __init__(self, store: Store, tree: str, folder: Path, hidden: Callable[[bytes], object]):
        self._store, self._tree, self._hidden = store, tree, hidden
        self._root = os.fsencode(folder.absolute()) + b"/"
        self._submodules: list[bytes] = []
        self._unpack()
        self._pristine = {path: signature(status) for path, status in self._walk()}

    def collect(self, *suffixes: str) -> CapturedTree:
        """Store the folder's present content as a tree, and delete the files that are left out.

        Nothing may be writing to the folder any more. A new file without one of the `suffixes` of
        source is litter, which is left out first when there is too much.
        """
        found = dict(self._walk())
        entries = [(b"0", b"0" * len(self._tree), path) for path in self._pristine.keys() - found]
        written = {p: s for p, s in found.items() if signature(s) != self._pristine.get(p)}
        files, kept = [], self._fitting(written, suffixes)
        left_out = sorted(written.keys() - kept)
        for path in left_out:  # They may have taken the room that the others need.
            self._file(path).unlink()
        for path, status in kept.items():
            if stat.S_ISLNK(status.st_mode):
                target = os.readlink(self._root + path)  # noqa: PTH115 (a Path would tidy it)
                entries.append((_LINK, self._store.write(target), path))
            else:
                self._file(path).chmod(status.st_mode | stat.S_IRUSR)
                files.append(path)
        for path, blob in zip(files, self._save(files), strict=True):
            mode = _PROGRAM if found[path].st_mode & stat.S_IXUSR else _FILE
            entries.append((mode, blob, path))
        tree = edited_tree(self._store, self._tree, entries)
        return CapturedTree(tree, [readable(path) for path in left_out[:_MOST_NAMED]])

    def _fitting(
        self, written: dict[bytes, os.stat_result], suffixes: tuple[str, ...]
    ) -> dict[bytes, os.stat_result]:
        """Choose the files for the tree. Litter, such as a build's output, stays out first."""

        def is_litter(path: bytes) -> bool:
            return path not in self._pristine and not readable(path).endswith(suffixes)

        fitting, total = {}, 0
        for path in sorted(
            written, key=lambda path: (is_litter(path), written[path].st_size, path)
        ):
            size = max(written[path].st_size, BLOCK)
            room = _ROOM_FOR_LITTER if is_litter(path) else _ROOM
            if self._belongs(path, written[path]) and total + size <= room:
                fitting[path] = written[path]
                total += size
        return fitting

    def _unpack(self) -> None:
        links, folders = {}, set()
        for entry in self._store.git("ls-tree", "-r", "-z", self._tree).split(b"\0")[:-1]:
            header, path = entry.split(b"\t", 1)
            mode, _, blob = header.split()
            if {b"", b".", b".."} & set(path.split(b"/")):
                raise UserError(f"tree {self._tree} holds the unsafe path {readable(path)}")
            if self._hidden(path):
                continue
            file = self._file(path)
            if (parent := path.rpartition(b"/")[0]) not in folders:
                file.parent.mkdir(parents=True, exist_ok=True)
                folders.add(parent)
            if mode == _SUBMODULE:
                file.mkdir()
                self._submodules.append(path + b"/")
            elif mode == _LINK:
                links[file] = self._store.read(blob.decode())
            else:
                file.write_bytes(self._store.read(blob.decode()))
                file.chmod(0o755 if mode == _PROGRAM else 0o644)
                os.utime(file, _TIME)
        for file, target in links.items():  # Last, so that nothing is written through one.
            file.symlink_to(os.fsdecode(target))

    def _walk(self) -> Iterator[tuple[bytes, os.stat_result]]:
        """Yield every entry that is no folder. No link is followed, since it may lead anywhere."""
        folders = [b""]
        while folders:
            folder = folders.pop()
            self._file(folder).chmod(0o755)
            for entry in os.scandir(self._root + folder):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(folder + entry.name + b"/")
                else:
                    yield folder + entry.name, entry.stat(follow_symlinks=False)

    def _belongs(self, path: bytes, status: os.stat_result) -> bool:
        """Return whether the tree can hold this file."""
        storable = stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)
        elsewhere = self._hidden(path) or path.startswith(tuple(self._submodules))
        return storable and status.st_size <= LARGEST_FILE and not elsewhere

    def _save(self, paths: list[bytes]) -> list[bytes]:
        """Store the files as blobs, and return their ids."""
        # Quoted byte by byte, since a name may hold a line break.
        names = ("".join(f"\\{byte:03o}" for byte in self._root + path) for path in paths)
        listed = "".join(f'"{name}"\n' for name in names).encode()
        command = ("hash-object", "-w", "--no-filters", "--stdin-paths")
        return self._store.git(*command, stdin=listed).split()

    def _file(self, path: bytes) -> Path:
        return Path(os.fsdecode(self._root + path))
