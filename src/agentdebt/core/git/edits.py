"""Finding the changed lines between many pairs of trees, with one git process."""

import tempfile
from collections.abc import Iterator, Sequence
from subprocess import DEVNULL
from typing import IO, NamedTuple

from agentdebt.core.git.command import readable, start
from agentdebt.core.git.diffs import LineEdit, hunks_in, unquoted
from agentdebt.core.git.store import REGULAR_FILE, Store

_COMMAND = "diff-tree", "--stdin", "-r", "--find-renames", "--raw", "--unified=0", "--full-index"
_LONGEST_LINE = 2**20


class FileEdit(NamedTuple):
    """The changed lines of one file. A deleted file keeps its old path as `path`."""

    old_path: str
    path: str
    blob: str | None  # None if it is now no regular file
    hunks: list[LineEdit]
    is_binary: bool  # whether it was changed, yet has no hunks

    @property
    def additions(self) -> int:
        return sum(len(hunk.added) for hunk in self.hunks)

    @property
    def deletions(self) -> int:
        return sum(len(hunk.removed) for hunk in self.hunks)


def edits_between(
    store: Store, trees: Sequence[tuple[str, str]]
) -> Iterator[list[FileEdit] | None]:
    """Yield the edits for each pair of an old and a new tree, or None if an object is missing."""
    done = 0
    while done < len(trees):
        for edits in _until_failure(store, trees[done:]):
            yield edits
            done += 1
        if done < len(trees):  # Git died on this pair or on the next.
            yield next(_until_failure(store, trees[done : done + 1]), None)
            done += 1


def _until_failure(store: Store, trees: Sequence[tuple[str, str]]) -> Iterator[list[FileEdit]]:
    """Yield each pair's edits, and stop without an error if git dies."""
    headers = [f"{old} {new}\n".encode() for old, new in trees]
    with tempfile.TemporaryFile() as requests:
        requests.writelines(headers)
        requests.seek(0)
        with start("-C", store.path, *_COMMAND, stdin=requests, stderr=DEVNULL) as process:
            assert process.stdout
            expected, lines, begun = iter(headers), list[bytes](), 0
            header = next(expected, None)
            for line in _line_starts(process.stdout):
                if line == header:
                    if begun:
                        yield _edits(lines)
                    header, lines, begun = next(expected, None), [], begun + 1
                elif line.startswith((b":", b"index ", b"@@")):  # Content starts with + or -.
                    lines.append(line)
            if process.wait() == 0 and begun == len(headers):
                yield _edits(lines)


def _line_starts(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each line, cut to a bounded length: a minified file is one line of any size."""
    is_start = True
    while part := stream.readline(_LONGEST_LINE):
        if is_start:
            yield part
        is_start = part.endswith(b"\n")


def _edits(lines: list[bytes]) -> list[FileEdit]:
    hunks: dict[bytes, list[LineEdit]] = {}  # by the two blobs, which need no unquoting
    own: list[LineEdit] = []
    for line in lines:
        if line.startswith(b"index "):
            own = hunks[line.split()[1]] = []
        elif line.startswith(b"@@"):
            own += hunks_in(line)
    edits = []
    for line in (line for line in lines if line.startswith(b":")):
        header, *paths = line.removesuffix(b"\n").split(b"\t")
        _, mode, old, new, _ = header.split()
        blob = new.decode() if mode.startswith(REGULAR_FILE) else None
        none = b"0" * len(old)
        # A file that becomes a link, or the reverse, is shown as deleted and then added.
        apart = hunks.get(old + b".." + none, []) + hunks.get(none + b".." + new, [])
        changed = apart if header.endswith(b"T") else hunks.get(old + b".." + new, [])
        is_binary = not changed and old != new and none not in (old, new)
        names = [readable(unquoted(path)) for path in paths]
        edits.append(FileEdit(names[0], names[-1], blob, changed, is_binary))
    return edits
