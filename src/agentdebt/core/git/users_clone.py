"""Reading a clone in which someone works, with their settings, and without writing to it."""

import os
from functools import cached_property
from pathlib import Path

from agentdebt.core.git.command import git
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError

# Git would otherwise start a daemon, which keeps files in the clone.
_READING = "--no-optional-locks", "-c", "core.fsmonitor=false"
_REGULAR = b"100644"
_FILES_AT_ONCE = 500  # on a command line


class UsersClone:
    """A clone, or a folder in it. Git runs with the user's settings, which may call it safe."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def ask(self, *arguments: str | bytes, **variables: str) -> bytes:
        """Return git's answer without its last line break. It is empty if git's status is 1."""
        words = map(os.fsdecode, arguments)
        return git(*_READING, "-C", self.path, *words, env=variables, ok=(0, 1)).removesuffix(b"\n")

    def commit(self, name: str) -> str:
        """Return the id of the commit that a name stands for, or no text if there is none."""
        verify = "rev-parse", "--verify", "--quiet", "--end-of-options"
        return self.ask(*verify, f"{name}^{{commit}}").decode()

    def file(self, name: str) -> Path:
        """Return where one of git's own files or folders lies, such as `objects`."""
        found = self.ask("rev-parse", "--path-format=absolute", "--git-path", name)
        return Path(os.fsdecode(found))

    @cached_property
    def is_shallow(self) -> bool:
        return self.file("shallow").exists()

    def snapshot(self, store: Store, staged: bool, suffixes: tuple[str, ...]) -> str:
        """Write what is staged, or the working tree, into the store, and return that tree.

        New files count unless git ignores them. A changed file without one of the suffixes stands
        in the tree as an empty one, since it may be large and nothing reads it.
        """
        if self.ask("rev-parse", "--is-inside-work-tree") != b"true":
            raise UserError(f"{self.path} has no working tree; name a range, such as main..HEAD")
        top = UsersClone(Path(os.fsdecode(self.ask("rev-parse", "--show-toplevel"))))
        # `git commit -a` and `git commit FILE` show their hook an index of their own.
        named = os.environ.get("GIT_INDEX_FILE") if staged else None
        index = {"GIT_INDEX_FILE": named} if named else {}
        listed = top.ask("ls-files", "-z", "--stage", **index).split(b"\0")[:-1]
        entries = {path: about for about, path in (line.split(b"\t", 1) for line in listed)}
        if not staged:
            entries = top._with_edits(entries, store, suffixes)
        if any(not about.endswith(b" 0") for about in entries.values()):
            raise UserError("a merge has left conflicts; resolve them and `git add` their files")
        # A store without the borrowed objects, or git would renew the dates of those it finds.
        own = {"GIT_OBJECT_DIRECTORY": _own_objects(store)}
        lines = b"".join(b"%s\t%s\0" % (about, path) for path, about in entries.items())
        store.git("update-index", "-z", "--index-info", stdin=lines, env=own)
        return store.git("write-tree", "--missing-ok", env=own).decode().strip()

    def _with_edits(
        self, entries: dict[bytes, bytes], store: Store, suffixes: tuple[str, ...]
    ) -> dict[bytes, bytes]:
        listing = "ls-files", "-z", "--modified", "--others", "--exclude-standard"
        changed = {*self.ask(*listing).split(b"\0")[:-1]}
        changed.update(path for path, about in entries.items() if not about.endswith(b" 0"))
        files = {path: self.path / os.fsdecode(path) for path in changed}
        present = [path for path, file in files.items() if file.is_file() and not file.is_symlink()]
        read = [path for path in present if os.fsdecode(path).endswith(suffixes)]
        own = {"GIT_OBJECT_DIRECTORY": _own_objects(store)}
        empty = store.git("hash-object", "-w", "--stdin", env=own).strip()
        blobs = dict.fromkeys(present, empty)
        for at in range(0, len(read), _FILES_AT_ONCE):
            # The clone's own git applies its rules for line endings.
            batch = read[at : at + _FILES_AT_ONCE]
            blobs |= zip(
                batch, self.ask("hash-object", "-w", "--", *batch, **own).split(), strict=True
            )
        kept = {path: about for path, about in entries.items() if path not in changed}
        return kept | {path: b"%s %s 0" % (_REGULAR, blob) for path, blob in blobs.items()}


def _own_objects(store: Store) -> str:
    """Return a folder for new objects, which the store reads beside the borrowed ones."""
    if not (folder := store.path / "new-objects").exists():
        folder.mkdir()
        with (store.path / "objects/info/alternates").open("ab") as alternates:
            alternates.write(b"\n" + bytes(folder))
    return str(folder)
