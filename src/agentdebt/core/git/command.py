"""Running git, isolated from the user's settings."""

import errno
import os
import re
import subprocess
import tempfile
from collections.abc import Collection, Generator, Mapping
from contextlib import closing
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from agentdebt.core.runtime.user_messages import UserError

# A user's settings (apply.whitespace, merge.renames, attributes) must not change a result.
ISOLATED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "XDG_CONFIG_HOME": os.devnull,
    # Git 2.43 heeds HEAD's attributes even in a bare repository.
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "attr.tree",
    "GIT_CONFIG_VALUE_0": "",
    "GIT_CONFIG_PARAMETERS": "",
    "LC_ALL": "C",
}
# Hooks, editors and shell profiles set these. Inherited, they would point a command at another
# repository or history, make a glob match nothing, or replace a diff.
_NOT_INHERITED = re.compile(
    r"GIT_(?:DIR|COMMON_DIR|WORK_TREE|PREFIX|NAMESPACE|INDEX_FILE|OBJECT_DIRECTORY|DEFAULT_HASH"
    r"|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE"
    r"|\w+_PATHSPECS|EXTERNAL_DIFF|DIFF_OPTS|ATTR_SOURCE|CONFIG)"
)

_PIECE = 1 << 16
_ESCAPED = re.compile(rb"\\x([89a-f][0-9a-f])")
# Git's own words. A line that starts with `patch` may quote one.
_NO_ROOM = re.compile(
    rb"(?m)^(?:error|fatal): (?!patch ).*"
    rb"(?:: No space left on device|: Disk quota exceeded|\. Out of diskspace)$"
    rb"|^error: failed to write new configuration file "  # Git gives no cause for this one.
)
_NO_MEMORY = re.compile(rb"(?m)^fatal: (?:Out of memory|mmap failed)")
_DAMAGE = re.compile(
    rb"(?m)^(?:error|fatal): (?:(?:packfile|index file|object file|loose object|packed object"
    rb"|corrupt loose object|wrong index v\d file size in) .*"
    rb"|file .* is far too short to be a packfile)"
)
# Some malformed patches make `git apply` abort, on every machine alike.
_ASSERTION = re.compile(rb"(?m)^(?:git: |BUG: |Assertion failed: ).*\bapply\.c\b")


class GitError(Exception):
    """Git failed; the message is git's own."""


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    """Return this process's environment with `extra`, and without what would mislead git."""
    inherited = {
        name: own for name, own in os.environ.items() if not _NOT_INHERITED.fullmatch(name)
    }
    return inherited | dict(extra)


def git(
    *arguments: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] = ISOLATED,
    ok: Collection[int] = (0,),
) -> bytes:
    """Run git, and return its output. An exit status that is not in `ok` raises `GitError`."""
    done = subprocess.run(
        ["git", *arguments], input=stdin, capture_output=True, env=environment(env)
    )
    if done.returncode:
        raise_machine_fault(done.returncode, done.stderr)
    if done.returncode not in ok:
        raise _error(done.stderr)
    return done.stdout


def start(*arguments: str | Path, **streams: Any) -> subprocess.Popen[bytes]:
    """Start git without the user's settings, with a pipe for its output."""
    command = ["git", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(ISOLATED), **streams)


def streamed(*arguments: str | Path) -> Generator[bytes, None, None]:
    """Run git, and yield its output in pieces. Closing the generator stops git."""
    with tempfile.TemporaryFile() as said, start(*arguments, stderr=said) as process:
        assert process.stdout
        try:
            yield from iter(partial(process.stdout.read, _PIECE), b"")
            status = process.wait()
        finally:
            process.kill()
        if status:
            said.seek(0)
            raise_machine_fault(status, words := said.read())
            raise _error(words)


def first_bytes(*arguments: str | Path, most: int) -> bytes:
    """Run git, and return at most so many bytes of its output."""
    with closing(streamed(*arguments)) as pieces, BytesIO() as output:
        output.writelines(islice(pieces, most // _PIECE + 1))
        output.truncate(most)
        return output.getvalue()


def raise_machine_fault(status: int, said: bytes) -> None:
    """Raise if git failed for want of room or memory, by a signal, or on a damaged clone.

    Callers take a `GitError` as a finding about a patch or a commit, which these failures are not.
    """
    if _NO_ROOM.search(said):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if _NO_MEMORY.search(said):
        raise MemoryError
    if found := _DAMAGE.findall(said):
        raise UserError(
            f"a clone is damaged ({readable(found[-1])}); delete results/, and mend your clone or "
            "delete the workflow's own under resources/cache"
        )
    if status < 0 and not _ASSERTION.search(said):
        raise UserError(f"git was ended by signal {-status}, perhaps for want of memory; run again")


def _error(said: bytes) -> GitError:
    return GitError(" ".join(readable(said).replace("\0", " ").split()))


def readable(output: bytes) -> str:
    """Decode a path or a message from git. Bytes that are not UTF-8 stay distinct, as escapes."""
    return output.decode(errors="backslashreplace")


def original(path: str) -> bytes:
    """Return the bytes of a path that `readable` has decoded."""
    return _ESCAPED.sub(lambda escape: bytes([int(escape[1], 16)]), path.encode())
