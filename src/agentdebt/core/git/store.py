"""Reading commits, trees and blobs from a bare repository."""

import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from agentdebt.core.git.command import (
    ISOLATED,
    first_bytes,
    git,
    original,
    raise_machine_fault,
    readable,
    start,
)
from agentdebt.core.git.comparer import Comparer
from agentdebt.core.git.diffs import FILE_START, FileDiff, LineEdit, file_diff, hunks_in
from agentdebt.core.git.limits import LARGEST_CHANGE, LARGEST_SOURCE, TooLargeError
from agentdebt.core.runtime.user_messages import UserError

REGULAR_FILE = b"100"  # how the mode of one starts
MOST_LOOSE = 500  # objects, above which a job packs them

_ALL_AS_TEXT = ("-c", "diff.default.binary=false")
_LOG = "log", "-z", "--format=%H%n%T%n%P%n%at %ct%n%an <%ae>%n%B"
# The year 2242. A later time, as one in milliseconds, is dropped like one that git cannot read.
_END_OF_TIME = 2**33
_NUMSTAT = re.compile(rb"(\d+)\t(\d+)\t(?:\0[^\0]+\0)?([^\0]+)\0")
# What `diff-tree -z` prints for one entry, and for one commit.
_CHANGE = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w+)\0([^\0]+)\0")
_OF_A_COMMIT = re.compile(rb"(\w+)\0((?::(?:[^\0R]+R\d+\0)?[^\0]+\0[^\0]+\0)*+)")
_RENAMES = "--find-renames", "-l7000"  # as many as a merge looks for


class LackingObjectError(UserError):
    """A store lacks an object that its trees name."""


class File(NamedTuple):
    path: str
    blob: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class TreeChange(NamedTuple):
    """One entry that differs between two trees. A side that lacks it has the mode 000000."""

    old_mode: bytes
    mode: bytes
    old_blob: bytes
    blob: bytes
    old_path: bytes  # empty unless the entry was renamed
    path: bytes

    @property
    def files(self) -> tuple[File | None, File | None]:
        """The entry before and after, on each side where it is a regular file."""
        before = _file(self.old_mode, self.old_path or self.path, self.old_blob)
        return before, _file(self.mode, self.path, self.blob)


class Commit(NamedTuple):
    id: str
    tree: str
    parents: tuple[str, ...]
    times: tuple[int, ...]  # the author's and the committer's, in seconds since 1970
    author: str  # as `Name <address>`
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def began(self) -> datetime:
        """The earlier of the author's and the committer's dates."""
        return datetime.fromtimestamp(min(self.times, default=0), UTC)

    @property
    def authored(self) -> datetime:
        return datetime.fromtimestamp(self.times[0] if self.times else 0, UTC)

    @property
    def committed(self) -> datetime:
        return datetime.fromtimestamp(self.times[-1] if self.times else 0, UTC)

    @property
    def date(self) -> datetime:
        """The later of the author's and the committer's dates."""
        return datetime.fromtimestamp(max(self.times, default=0), UTC)


class Store:
    """A bare repository. Use it in a `with` block, which ends the processes that it keeps."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if reader := self.__dict__.pop("_reader", None):
            reader.communicate()
        for comparer in self.__dict__.pop("_comparers", {}).values():
            comparer.close()

    def git(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Collection[int] = (0,),
    ) -> bytes:
        return git("-C", self.path, *arguments, stdin=stdin, env={**ISOLATED, **(env or {})}, ok=ok)

    def pack(self, above: int = MOST_LOOSE) -> None:
        """Pack the loose objects, if there are more than `above`.

        Each patch leaves about ten files, and clusters limit a user's files. As with `git gc`,
        other jobs may go on reading and writing.
        """
        files = list(self.path.glob("objects/??/[0-9a-f]*"))
        if len(loose := [file.parent.name + file.name for file in files]) > above:
            self.git("pack-objects", "--quiet", "objects/pack/pack", stdin=_one_per_line(loose))
            # `git prune-packed` would also remove the folders, under another job that uses them.
            for file in files:
                file.unlink(missing_ok=True)

    def read(self, blob: str) -> bytes:
        size = self._ask("contents", blob)
        assert self._reader.stdout
        if len(content := self._reader.stdout.read(size + 1)) <= size:
            raise self._reader_stopped(f"in the middle of {blob}")
        return content[:-1]

    def write(self, content: bytes) -> bytes:
        """Store the content as a blob, and return its id."""
        return self.git("hash-object", "-w", "--stdin", stdin=content).strip()

    def write_all(self, contents: Iterable[bytes]) -> list[str]:
        """Store each content as a blob, with one git process, and return their ids."""
        with tempfile.TemporaryDirectory() as folder:
            files = []
            for number, content in enumerate(contents):
                files.append(Path(folder, str(number)))
                files[-1].write_bytes(content)
            command = "hash-object", "-w", "--no-filters", "--"
            return self.git(*command, *files).decode().split() if files else []

    def size(self, blob: str) -> int:
        return self._ask("info", blob)

    def is_too_large(self, blob: str) -> bool:
        """Return whether the blob is too large to be read as source."""
        return self.size(blob) > LARGEST_SOURCE

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        names = list(blobs)
        listed = self.git("cat-file", "--batch-check", stdin=_one_per_line(names)).splitlines()
        return {b: self._size(b, line.split()[-1]) for b, line in zip(names, listed, strict=True)}

    def commit(self, name: str) -> Commit | None:
        """Return the commit that a name or an id stands for, or None if there is none."""
        if not name.isprintable():
            return None
        shown = self.git(*_LOG, "-1", "--end-of-options", f"{name}^{{commit}}", "--", ok=(0, 128))
        return next(_commits(shown), None)

    def contains(self, new: str, old: str) -> bool:
        """Return whether `old` is `new` or one of its ancestors."""
        return not self.git("rev-list", "-1", old, f"^{new}", "--")

    def oldest_first(self, commits: Iterable[str]) -> list[str]:
        """Return these commits' ids, sorted by the committer's date."""
        listed = self.git("rev-list", "--no-walk", "--stdin", stdin=_one_per_line(commits))
        return listed.decode().split()[::-1]

    def on_mainline(self, commit: str) -> bool:
        """Return whether the commit is HEAD or one of its ancestors."""
        return self.contains("HEAD", commit)

    def log(self, *more: str) -> Iterator[Commit]:
        """Yield the commits of the mainline and of `more` revisions, parents before children."""
        return _commits(self.git(*_LOG, "--date-order", "--reverse", "HEAD", *more, "--"))

    def log_between(self, bases: Collection[str], tips: Iterable[str]) -> Iterator[Commit]:
        """Yield the tips' ancestors since the one that all bases share, parents before children."""
        shared = self.git("merge-base", "--octopus", *bases, ok=(0, 1)).decode().split()
        asked = _one_per_line([*tips, *(f"^{commit}" for commit in shared)])
        return _commits(self.git(*_LOG, "--topo-order", "--reverse", "--stdin", stdin=asked))

    def changes_by_commit(
        self, commits: Iterable[Commit], *suffixes: str
    ) -> dict[str, list[tuple[File | None, File | None]]]:
        """Map each commit's id to its `changes` from its first parent, with one git process."""
        changed = self._changed(commits, *_RENAMES, "--", *globs(suffixes)).items()
        return {commit: list(filter(any, (c.files for c in own))) for commit, own in changed}

    def changed_files(self, commits: Iterable[Commit]) -> dict[str, list[File]]:
        """Map each commit's id to the regular files in which it differs from its first parent.

        A deleted file has its last content.
        """
        return {
            commit: [file for old, new in (c.files for c in changes) if (file := new or old)]
            for commit, changes in self._changed(commits).items()
        }

    def changed_paths(self, commits: Iterable[Commit]) -> dict[str, list[str]]:
        """Map each commit's id to all paths that it changes, with symbolic links and submodules."""
        changed = self._changed(commits).items()
        return {commit: [readable(change.path) for change in own] for commit, own in changed}

    def _changed(self, commits: Iterable[Commit], *more: str) -> dict[str, list[TreeChange]]:
        pairs = _one_per_line(" ".join((commit.id, *commit.parents[:1])) for commit in commits)
        raw = self.git("diff-tree", "--stdin", "-r", "-z", "--always", "--root", *more, stdin=pairs)
        return {commit.decode(): _changes(own) for commit, own in _OF_A_COMMIT.findall(raw)}

    def files(self, tree: str, *suffixes: str) -> list[File]:
        """Return a tree's regular files; if any suffixes are given, only those that have one."""
        endings = tuple(map(str.encode, suffixes)) or b""
        found = []
        for entry in self.git("ls-tree", "-r", "-z", tree).split(b"\0")[:-1]:
            if entry.endswith(endings) and entry.startswith(REGULAR_FILE):
                header, path = entry.split(b"\t", 1)
                found.append(File(readable(path), header.split()[2].decode()))
        return found

    def modes(self, tree: str, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the mode of each of these paths that is a regular file in the tree."""
        named = (os.fsdecode(original(path)) for path in paths)
        listed = self.git("--literal-pathspecs", "ls-tree", "-z", tree, "--", *named).split(b"\0")
        return {readable(e.split(b"\t", 1)[1]): e[:6] for e in listed if e.startswith(REGULAR_FILE)}

    def tree_changes(self, *arguments: str) -> list[TreeChange]:
        """Return the entries that `git diff-tree -r` lists with these arguments."""
        return _changes(self.git("diff-tree", "-r", "-z", *arguments))

    def changes(
        self, old: str, new: str, *suffixes: str, renames: bool = True
    ) -> list[tuple[File | None, File | None]]:
        """Return each regular file that differs between two trees, before and after.

        With `renames`, a renamed file is one pair. Suffixes restrict the files, as in `files`.
        """
        pairing = "--find-renames" if renames else "--no-renames"
        options = pairing, "--", *globs(suffixes)
        raw = self._comparers.setdefault(options, Comparer(self.path, options)).compare(old, new)
        changes = self.tree_changes(old, new, *options) if raw is None else _changes(raw)
        return list(filter(any, (change.files for change in changes)))

    def file_diffs(self, old: str, new: str) -> list[FileDiff]:
        """Return the diff of each file that differs between two trees.

        Line endings are ignored: an agent that converts them would bury its change.
        """
        options = "-r", "--no-prefix", "--find-renames", "--ignore-cr-at-eol"
        if len(patch := self.diff_start(*options, old, new)) > LARGEST_CHANGE:
            raise TooLargeError
        return list(map(file_diff, FILE_START.split(patch)[1:]))

    def diff_start(self, *arguments: str, most: int = LARGEST_CHANGE + 1) -> bytes:
        """Return at most so many bytes of a patch. A very large file counts as binary."""
        command = "-c", f"core.bigFileThreshold={LARGEST_SOURCE}", "diff-tree", "--patch"
        return first_bytes("-C", self.path, *command, *arguments, most=most)

    def hunks(
        self, old_blob: str, new_blob: str, aside: str = "--ignore-all-space"
    ) -> list[LineEdit]:
        """Return the lines that differ between two blobs. `aside` says what git is to ignore."""
        return hunks_in(self.git("diff", "--text", "--unified=0", aside, old_blob, new_blob))

    def paths(self, old: str, new: str) -> list[str]:
        """Return the path of every file that differs between two trees."""
        return [readable(change.path) for change in self.tree_changes(old, new)]

    def line_counts(self, old: str, new: str, *suffixes: str) -> dict[str, tuple[int, int]]:
        """Map each changed file's new path to its added and removed lines. CRLF counts as LF."""
        counting = "diff-tree", "-r", "-z", "-M", "--numstat", "--ignore-cr-at-eol"
        counted = _NUMSTAT.findall(
            self.git(*_ALL_AS_TEXT, *counting, old, new, "--", *globs(suffixes))
        )
        return {readable(path): (int(added), int(removed)) for added, removed, path in counted}

    def _ask(self, command: str, blob: str) -> int:
        """Send a command to `git cat-file`, and return the size that it gives for the blob."""
        reader = self._reader
        assert reader.stdin
        assert reader.stdout
        with suppress(BrokenPipeError):
            reader.stdin.write(f"{command} {blob}\n".encode())
            reader.stdin.flush()
        if not (answer := reader.stdout.readline()).endswith(b"\n"):
            raise self._reader_stopped(f"at {blob}")
        return self._size(blob, answer.rpartition(b" ")[2].strip())

    def _reader_stopped(self, where: str) -> UserError:
        """Return the error for a `git cat-file` that has ended. A lacking object ends none."""
        status = self._reader.wait()
        raise_machine_fault(status, b"")
        return UserError(
            f"git stopped {where}, with status {status}; check the clone with `git fsck`"
        )

    def _size(self, blob: str, said: bytes) -> int:
        if not said.isdigit():
            raise LackingObjectError(
                f"{self.path} lacks object {blob}, as a partial or pruned clone would; "
                "use a full clone and delete results/"
            )
        return int(said)

    @cached_property
    def _comparers(self) -> dict[tuple[str, ...], Comparer]:
        return {}

    @cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        return start("-C", self.path, "cat-file", "--batch-command", stdin=subprocess.PIPE)


def globs(suffixes: Iterable[str]) -> list[str]:
    """Return the pathspecs that select files with these suffixes in any folder."""
    return [f"*{suffix}" for suffix in suffixes]


def _one_per_line(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


def _commits(log: bytes) -> Iterator[Commit]:
    for entry in log.split(b"\0")[:-1]:
        commit, tree, parents, times, author, message = readable(entry).split("\n", 5)
        seconds = tuple(int(time) for time in times.split() if float(time) < _END_OF_TIME)
        yield Commit(commit, tree, tuple(parents.split()), seconds, author, message)


def _file(mode: bytes, path: bytes, blob: bytes) -> File | None:
    return File(readable(path), blob.decode()) if mode.startswith(REGULAR_FILE) else None


def _changes(raw: bytes) -> list[TreeChange]:
    return list(map(TreeChange._make, _CHANGE.findall(raw)))
