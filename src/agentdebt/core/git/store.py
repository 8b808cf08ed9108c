"""Reading commits, trees and blobs from a bare repository."""

import re
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from agentdebt.core.git.command import ISOLATED, environment, git, readable
from agentdebt.core.git.limits import LARGEST_SOURCE
from agentdebt.core.runtime.user_messages import UserError

_REGULAR_FILE = b"100"
_ALL_AS_TEXT = ("-c", "diff.default.binary=false")
_LOG = "log", "-z", "--format=%H%n%T%n%P%n%at %ct%n%an <%ae>%n%B"
# The year 2242. A later time, as one in milliseconds, is dropped like one that git cannot read.
_END_OF_TIME = 2**33
_NUMSTAT = re.compile(rb"(\d+)\t(\d+)\t(?:\0[^\0]+\0)?([^\0]+)\0")
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)

_Entry = tuple[bytes, bytes, bytes]  # a mode, a path and an object


class File(NamedTuple):
    path: str
    blob: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class LineEdit(NamedTuple):
    """Line numbers from 1. An empty range starts at the line that follows the gap."""

    removed: range
    added: range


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
        return datetime.fromtimestamp(min(self.times, default=0), UTC)

    @property
    def authored(self) -> datetime:
        return datetime.fromtimestamp(self.times[0] if self.times else 0, UTC)

    @property
    def committed(self) -> datetime:
        return datetime.fromtimestamp(self.times[-1] if self.times else 0, UTC)

    @property
    def date(self) -> datetime:
        return datetime.fromtimestamp(max(self.times, default=0), UTC)


class Store:
    """Use it in a `with` block, which ends the process that reads objects."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if reader := self.__dict__.pop("_reader", None):
            reader.communicate()

    def git(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Collection[int] = (0,),
    ) -> bytes:
        return git("-C", self.path, *arguments, stdin=stdin, env={**ISOLATED, **(env or {})}, ok=ok)

    def pack(self, above: int = 2000) -> None:
        """Patches leave about ten loose files each, and clusters limit a user's files.

        As in `git gc`, other jobs may go on reading and writing.
        """
        files = self.path.glob("objects/??/[0-9a-f]*")
        if len(loose := [file.parent.name + file.name for file in files]) > above:
            self.git("pack-objects", "--quiet", "objects/pack/pack", stdin=_one_per_line(loose))
            self.git("prune-packed", "--quiet")

    def read(self, blob: str) -> bytes:
        size = self._ask("contents", blob)
        assert self._reader.stdout
        if len(content := self._reader.stdout.read(size + 1)) <= size:
            raise UserError(f"git stopped in the middle of {blob}; check the clone with `git fsck`")
        return content[:-1]

    def size(self, blob: str) -> int:
        return self._ask("info", blob)

    def is_too_large(self, blob: str) -> bool:
        """To be read as source."""
        return self.size(blob) > LARGEST_SOURCE

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        names = list(blobs)
        listed = self.git("cat-file", "--batch-check", stdin=_one_per_line(names)).splitlines()
        return {b: self._size(b, line.split()[-1]) for b, line in zip(names, listed, strict=True)}

    def commit(self, name: str) -> Commit | None:
        if not name.isprintable():
            return None
        shown = self.git(*_LOG, "-1", "--end-of-options", f"{name}^{{commit}}", "--", ok=(0, 128))
        return next(_commits(shown), None)

    def contains(self, new: str, old: str) -> bool:
        return not self.git("rev-list", "-1", old, f"^{new}", "--")

    def oldest_first(self, commits: Iterable[str]) -> list[str]:
        listed = self.git("rev-list", "--no-walk", "--stdin", stdin=_one_per_line(commits))
        return listed.decode().split()[::-1]

    def on_mainline(self, commit: str) -> bool:
        return self.contains("HEAD", commit)

    def log(self, *more: str) -> Iterator[Commit]:
        """The commits of the mainline and of `more` revisions, parents before their children."""
        return _commits(self.git(*_LOG, "--date-order", "--reverse", "HEAD", *more, "--"))

    def changed_files(self, commits: Iterable[Commit]) -> dict[str, list[File]]:
        """What each commit changes in its first parent. A deleted file has its last content."""
        return {
            commit: [file for old, new in changes if (file := _file(*new) or _file(*old))]
            for commit, changes in self._changed(commits).items()
        }

    def changed_paths(self, commits: Iterable[Commit]) -> dict[str, list[str]]:
        """The same with symbolic links and submodules."""
        changed = self._changed(commits).items()
        return {commit: [readable(path) for (_, path, _), _ in own] for commit, own in changed}

    def _changed(self, commits: Iterable[Commit]) -> dict[str, list[tuple[_Entry, _Entry]]]:
        pairs = "".join(" ".join((commit.id, *commit.parents[:1])) + "\n" for commit in commits)
        raw = self.git(
            "diff-tree", "--stdin", "-r", "-z", "--always", "--root", stdin=pairs.encode()
        )
        changed: dict[str, list[tuple[_Entry, _Entry]]] = {}
        fields = iter(raw.split(b"\0")[:-1])
        for field in fields:
            if not field.startswith(b":"):
                own = changed.setdefault(field.decode(), [])
                continue
            old_mode, new_mode, old_blob, new_blob, _ = field[1:].split()
            path = next(fields)
            own.append(((old_mode, path, old_blob), (new_mode, path, new_blob)))
        return changed

    def files(self, tree: str, *suffixes: str) -> list[File]:
        """Regular files only: no symbolic links, no submodules."""
        ending = tuple(map(str.encode, suffixes)) or b""
        found = []
        for entry in self.git("ls-tree", "-r", "-z", tree).split(b"\0")[:-1]:
            if entry.endswith(ending) and entry.startswith(_REGULAR_FILE):
                header, path = entry.split(b"\t", 1)
                found.append(File(readable(path), header.split()[2].decode()))
        return found

    def changes(
        self, old: str, new: str, *suffixes: str, renames: bool = True
    ) -> list[tuple[File | None, File | None]]:
        """Regular files before and after; with `renames`, a renamed file is one pair."""
        pairing = "--find-renames" if renames else "--no-renames"
        raw = self.git("diff-tree", "-r", "-z", pairing, old, new, "--", *globs(suffixes))
        fields = iter(raw.split(b"\0")[:-1])
        pairs = []
        for header in fields:
            old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
            old_path = next(fields)
            new_path = next(fields) if status.startswith(b"R") else old_path
            pair = _file(old_mode, old_path, old_blob), _file(new_mode, new_path, new_blob)
            if any(pair):
                pairs.append(pair)
        return pairs

    def hunks(
        self, old_blob: str, new_blob: str, aside: str = "--ignore-all-space"
    ) -> list[LineEdit]:
        """Changed lines, by default with white space aside."""
        return hunks_in(self.git("diff", "--text", "--unified=0", aside, old_blob, new_blob))

    def paths(self, old: str, new: str) -> list[str]:
        """Every file that differs between two trees."""
        listed = self.git("diff-tree", "-r", "-z", "--name-only", old, new)
        return [readable(path) for path in listed.split(b"\0")[:-1]]

    def line_counts(self, old: str, new: str, *suffixes: str) -> dict[str, tuple[int, int]]:
        """Lines added and removed, by each file's new path. CRLF and LF are the same."""
        counting = "diff-tree", "-r", "-z", "-M", "--numstat", "--ignore-cr-at-eol"
        counted = _NUMSTAT.findall(
            self.git(*_ALL_AS_TEXT, *counting, old, new, "--", *globs(suffixes))
        )
        return {readable(path): (int(added), int(removed)) for added, removed, path in counted}

    def _ask(self, command: str, blob: str) -> int:
        reader = self._reader
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(f"{command} {blob}\n".encode())
        reader.stdin.flush()
        return self._size(blob, reader.stdout.readline().rpartition(b" ")[2].strip())

    def _size(self, blob: str, said: bytes) -> int:
        if not said.isdigit():
            raise UserError(
                f"{self.path} lacks object {blob}, as a partial or pruned clone would; "
                "use a full clone and delete results/"
            )
        return int(said)

    @cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["git", "-C", self.path, "cat-file", "--batch-command"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(ISOLATED),
        )


def hunks_in(diff: bytes) -> list[LineEdit]:
    return [LineEdit(_lines(*found[:2]), _lines(*found[2:])) for found in _HUNK.findall(diff)]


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
    return File(readable(path), blob.decode()) if mode.startswith(_REGULAR_FILE) else None


def _lines(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    first = int(start) + (length == 0)
    return range(first, first + length)
