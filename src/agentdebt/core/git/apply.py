"""Turning a patch, as agents really write them, into a tree.

SWE-bench's harness tries `git apply`, then `patch --batch --fuzz=5 -p1`. Its tree is the one that
was tested, so those two come first, and more is forgiven only after them. The patch is applied to a
private index and never to a folder, so it cannot write a file.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from agentdebt.core.git.command import GitError, readable, streamed
from agentdebt.core.git.diffs import FILE_START, HUNK_HEADER
from agentdebt.core.git.fuzzy import SPACES, Leniency, apply_fuzzily
from agentdebt.core.git.index import private_index, write_tree
from agentdebt.core.git.limits import LARGEST_PATCH
from agentdebt.core.git.patch_parser import UnappliableError as UnappliableError
from agentdebt.core.git.patch_parser import quoted_line
from agentdebt.core.git.store import Store

_BINARY_STUB = re.compile(rb"^Binary files (.*) differ$", re.MULTILINE)
_BINARY_PATCH = re.compile(rb"^GIT binary patch$", re.MULTILINE)
_HUNK_START = re.compile(rb"^@@.*\n", re.MULTILINE)
_CRLF_HEADER = re.compile(rb"^@@ -[\d,]+ \+[\d,]+ @@.*\r$", re.MULTILINE)
# As `diff.noprefix` writes it. A folder may be called `a`, and a file may move to another.
_BARE = re.compile(
    rb"^diff --git (.{1,4096}) (?:\1$|.{1,4096}\n(?:(?:old|new|sim).*\n){1,3}\w+ from \1$)",
    re.MULTILINE,
)
# Paths start with a/ and b/, with ./, or with any two folders that differ, such as old/ and new/.
_PREFIXED = re.compile(
    rb'^[ \t]*+(?:diff --git "?a/|(?:---|\*\*\*) "?[a.]/|\+\+\+ "?[b.]/'
    rb'|(?:diff --git|---|\*\*\*) "?([^/\s]+)/([^\s"]++)"?(?:.*\n *[-+]{3})? "?(?!\1/)[^/\s]+/\2'
    rb'|diff --git "?[^/\s]+/(.{1,4096}) .{1,4096}\n(?:(?:old|new|sim).*\n){1,3}\w+ from "?\3$)',
    re.MULTILINE,
)
# Lines that could belong to a hunk, up to the next file's header or a mail's signature.
_HUNK_BODY = re.compile(rb"(?:(?!--- .*\n\+\+\+ .*\n@@ |-- \n\d)(?:[-+ \\].*)?\n)*+")
# As `diff -U0` writes it. Git would put such a hunk at the file's end, whatever its line.
_NO_CONTEXT = re.compile(
    rb"^@@ -(?![01]\b)\d+(?:,0 .*\n|.*\n(?:[-+\\].*\n)++(?! |\r?\n[-+ \r\n]))", re.MULTILINE
)
_CONTEXT_LINES = 3
_HARNESS_FUZZ = 5
# A small binary patch may unpack to any size.
_LIMITED = {"GIT_ALLOC_LIMIT": str(4 * LARGEST_PATCH)}


class Applied(NamedTuple):
    tree: str
    forgiven: list[str]  # what had to be mended first


class _Way(NamedTuple):
    """One way to apply a patch: by git with some options, or else as GNU patch does."""

    patch: bytes
    how: tuple[str, ...] | Leniency
    forgiven: list[str]


def apply_patch(
    store: Store, base: str, patch: bytes, strict: bool = False, suffixes: tuple[str, ...] = ()
) -> Applied:
    """Apply a patch to a tree, forgiving what the harness forgives and a little more.

    With `strict`, as for the human's patch, every hunk must fit, and none may be reversed. A file
    with one of `suffixes` is source, so a binary stub in its place counts as lost content.
    """
    if not patch.strip():
        return Applied(apply_exactly(store, base, b""), [])
    stubs = [readable(names) for names in _BINARY_STUB.findall(patch)]
    lost = list(_lost_lines(patch))
    sources = (s for s in stubs if any(n.rstrip('"').endswith(suffixes) for n in s.split(" and ")))
    lost += (f"no content is given for {names}" for names in sources)
    if strict and lost:
        raise UnappliableError(lost[0])
    left_out = lost + [f"binary stub left out: {names}" for names in stubs]
    causes = []
    for strip in (1,) if _PREFIXED.search(patch) and not _BARE.search(patch) else (0, 1):
        for way in _ways(patch, 0 if strict else _HARNESS_FUZZ, may_reverse=strip == 1):
            with private_index(store, base) as index:
                try:
                    forgiven = way.forgiven + _apply(store, index, way, strip)
                except (GitError, UnappliableError) as error:
                    causes.append(str(error))
                    continue
                return Applied(write_tree(store, index), list(dict.fromkeys(left_out + forgiven)))
    raise UnappliableError(causes[0])


def _ways(patch: bytes, fuzz: int, may_reverse: bool) -> Iterator[_Way]:
    """Yield the ways to apply a patch, in the order in which they are tried.

    With a `fuzz` of 0, those that only imitate the harness are left out.
    """
    options: tuple[str, ...]
    if _NO_CONTEXT.search(patch):
        options, notes = ("--unidiff-zero",), ["hunks without context are placed by their lines"]
    else:
        options, notes = (), []
        yield _Way(patch, (), [])
    as_gnu_patch = notes or ["git refuses it, so it is applied as GNU patch does"]
    if fuzz:
        yield _Way(patch, Leniency(fuzz), as_gnu_patch)
    mended = _mend(patch)
    if len(mended) > len(patch):
        notes = [*notes, "its stripped end is restored"]
    yield _Way(mended, options, notes)
    yield _Way(mended, (*options, "--ignore-whitespace"), [*notes, SPACES])
    yield _Way(mended, Leniency(spaces=True), as_gnu_patch)
    if fuzz and may_reverse:
        # Last, unlike in the harness. Backwards and with fuzz, a hunk that only removes lines fits
        # anywhere, so a difference in white space would turn a deletion into an insertion.
        yield _Way(patch, Leniency(fuzz, reverse=True), as_gnu_patch)


def _apply(store: Store, index: dict[str, str], way: _Way, strip: int) -> list[str]:
    """Apply the patch to the index in one way, and return what that forgave."""

    def by_git(patch: bytes, *options: str) -> None:
        command = "apply", "--cached", "--whitespace=nowarn", f"-p{strip}", *options
        store.git(*command, stdin=patch, env=index | _LIMITED)

    if not isinstance(way.how, Leniency):
        by_git(way.patch, *way.how)
        return []
    parts = FILE_START.split(way.patch)
    if binary := b"".join(filter(_BINARY_PATCH.search, parts)):
        by_git(binary)
    text = b"".join(part for part in parts if not _BINARY_PATCH.search(part))
    return apply_fuzzily(store, index, text, strip, way.how)


def exact_patch(store: Store, old: str, new: str) -> Iterator[bytes]:
    """Yield, in pieces, a patch from which `apply_exactly` makes the very same tree."""
    return streamed("-C", store.path, "diff-tree", "-r", "-p", "--binary", "--full-index", old, new)


def apply_exactly(store: Store, base: str, patch: bytes) -> str:
    """Apply a patch from `exact_patch`, forgiving nothing, and return the tree."""
    with private_index(store, base) as index:
        if patch:
            store.git("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
        return write_tree(store, index)


def _mend(patch: bytes) -> bytes:
    """Return the patch with its line ends and its stripped end restored, and no binary stubs.

    Restored lines must be blank in the base, so this does not complete a patch that was cut off.
    """
    if _CRLF_HEADER.search(patch):  # The patch itself was converted, not the file that it changes.
        patch = patch.replace(b"\r\n", b"\n")
    kept = []
    for section in FILE_START.split(patch if patch.endswith(b"\n") else patch + b"\n"):
        stub = _BINARY_STUB.search(section) if section.startswith(b"diff --git ") else None
        kept.append(section[stub.end() + 1 :] if stub else section)
    patch = b"".join(kept)
    _, old_short, new_short, _ = [(b"", 0, 0, False), *_counted_hunks(patch)][-1]
    return patch + b" \n" * old_short if 0 < old_short == new_short <= _CONTEXT_LINES else patch


def _lost_lines(patch: bytes) -> Iterator[str]:
    """Describe the lines that look like changes, but that git and GNU patch silently skip."""
    for header, _, _, has_more in _counted_hunks(patch + b"\n"):
        if not HUNK_HEADER.match(header):
            yield f"{quoted_line(header)} is no header of a hunk"
        elif has_more:
            yield f"more lines follow than {quoted_line(header)} counts"


def _counted_hunks(patch: bytes) -> Iterator[tuple[bytes, int, int, bool]]:
    """Yield each hunk's header, how many old and new lines it lacks, and if it has extra ones."""
    for header in _HUNK_START.finditer(patch):
        counts = HUNK_HEADER.match(header[0])
        old_short, new_short = (int(n or 1) for n in counts.group(2, 4)) if counts else (0, 0)
        body, has_more = _HUNK_BODY.match(patch, header.end()), False
        assert body
        for mark in (line[:1] for line in BytesIO(body[0])):
            has_more |= mark in (b"-", b"+") and old_short <= 0 and new_short <= 0
            old_short -= mark in (b"\n", b" ", b"-")
            new_short -= mark in (b"\n", b" ", b"+")
        yield header[0], old_short, new_short, has_more
