"""Turning a patch, as agents really write them, into a tree.

The patch is applied to a private index and never to a folder, so it cannot write a file.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from agentdebt.git.command import GitError, readable, streamed
from agentdebt.git.limits import LARGEST_PATCH
from agentdebt.git.store import Store

FILE_START = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_BINARY_STUB = re.compile(rb"^Binary files (.*) differ$", re.MULTILINE)
_HUNK_START = re.compile(rb"^@@.*\n", re.MULTILINE)
_HUNK_COUNTS = re.compile(rb"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_CRLF_HEADER = re.compile(rb"^@@ -[\d,]+ \+[\d,]+ @@.*\r$", re.MULTILINE)
# As `diff.noprefix` writes it. A folder may be called `a`, and a file may move to another.
_BARE = re.compile(
    rb"^diff --git (.{1,4096}) (?:\1$|.{1,4096}\n(?:(?:old|new|sim).*\n){1,3}\w+ from \1$)",
    re.MULTILINE,
)
# Paths start with a/ and b/, with ./, or with any two folders that differ, such as old/ and new/.
_PREFIXED = re.compile(
    rb'^(?:diff --git "?a/|--- "?[a.]/|\+\+\+ "?[b.]/'
    rb'|(?:diff --git|---) "?([^/\s]+)/([^\s"]++)"?(?:.*\n\+\+\+)? "?(?!\1/)[^/\s]+/\2'
    rb'|diff --git "?[^/\s]+/(.{1,4096}) .{1,4096}\n(?:(?:old|new|sim).*\n){1,3}\w+ from "?\3$)',
    re.MULTILINE,
)
# Lines that could belong to a hunk, up to the next file's header or a mail's signature.
_HUNK_BODY = re.compile(rb"(?:(?!--- .*\n\+\+\+ .*\n@@ |-- \n\d)(?:[-+ \\].*)?\n)*+")
_CONTEXT_LINES = 3
# A small binary patch may unpack to any size.
_LIMITED = {"GIT_ALLOC_LIMIT": str(4 * LARGEST_PATCH)}


class UnappliableError(Exception):
    """The message says why."""


class Applied(NamedTuple):
    tree: str
    forgiven: list[str]  # what had to be mended first


def apply_patch(store: Store, base: str, patch: bytes) -> Applied:
    patch, forgiven = _mend(patch)
    with private_index(store, base) as index:
        if patch.strip():
            strip = "-p1" if _PREFIXED.search(patch) and not _BARE.search(patch) else "-p0"
            command = ("apply", "--cached", "--whitespace=nowarn", strip)
            try:
                store.git(*command, stdin=patch, env=index | _LIMITED)
            except GitError:
                forgiven.append("white space or line endings differ from the base's")
                try:
                    store.git(*command, "--ignore-whitespace", stdin=patch, env=index | _LIMITED)
                except GitError as error:
                    raise UnappliableError(str(error)) from None
        return Applied(write_tree(store, index), forgiven)


def exact_patch(store: Store, old: str, new: str) -> Iterator[bytes]:
    """In pieces, a patch from which `apply_exactly` makes the very same tree."""
    return streamed("-C", store.path, "diff-tree", "-r", "-p", "--binary", "--full-index", old, new)


def apply_exactly(store: Store, base: str, patch: bytes) -> str:
    with private_index(store, base) as index:
        if patch:
            store.git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
        return write_tree(store, index)


@contextmanager
def private_index(store: Store, tree: str) -> Iterator[dict[str, str]]:
    """The environment for commands that work on a copy of the tree."""
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        store.git("read-tree", tree, env=index)
        yield index


def write_tree(store: Store, index: dict[str, str]) -> str:
    # Very large files may be absent from a clone, and none of them is source.
    return store.git("write-tree", "--missing-ok", env=index).decode().strip()


def _mend(patch: bytes) -> tuple[bytes, list[str]]:
    if _CRLF_HEADER.search(patch):  # The patch itself was converted, not the file that it changes.
        patch = patch.replace(b"\r\n", b"\n")
    kept, forgiven = [], []
    for section in FILE_START.split(patch if patch.endswith(b"\n") else patch + b"\n"):
        stub = _BINARY_STUB.search(section)
        if not stub or not section.startswith(b"diff --git "):
            kept.append(section)
        elif re.search(rb'\.java"?( and |$)', stub[1]):
            raise UnappliableError(f"no content is given for {readable(stub[1])}")
        else:
            forgiven.append(f"binary stub left out: {readable(stub[1])}")
            kept.append(section[stub.end() + 1 :])
    return _check_hunks(b"".join(kept)), forgiven


def _check_hunks(patch: bytes) -> bytes:
    """Hold each hunk against its header, and restore blank lines stripped from the last.

    Git checks that restored lines are blank in the base, so a cut-off patch still fails.
    """
    old_short = new_short = 0
    for header in _HUNK_START.finditer(patch):
        shown = readable(header[0][:200]).strip()
        # Git would pass over the changes of both these kinds of hunk in silence.
        if not (counts := _HUNK_COUNTS.match(header[0])):
            raise UnappliableError(f"`{shown}` is no header of a hunk")
        old_short, new_short = (int(count or 1) for count in counts.groups())
        body = _HUNK_BODY.match(patch, header.end())
        assert body
        for mark in (line[:1] for line in BytesIO(body[0])):
            if mark in (b"-", b"+") and old_short <= 0 and new_short <= 0:
                raise UnappliableError(f"more lines than `{shown}` counts")
            old_short -= mark in (b"\n", b" ", b"-")
            new_short -= mark in (b"\n", b" ", b"+")
    return patch + b" \n" * old_short if 0 < old_short == new_short <= _CONTEXT_LINES else patch
