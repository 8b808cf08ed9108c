"""Running git."""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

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
    "GIT_DIFF_OPTS": "",
    "LC_ALL": "C",
}
# Git sets these in hooks; inherited, they would point every command at another repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")


class GitError(Exception):
    """Git failed; the message is git's own."""


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    return inherited | dict(extra)


def git(
    *arguments: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] = ISOLATED,
    ok: Collection[int] = (0,),
) -> bytes:
    done = subprocess.run(
        ["git", *arguments], input=stdin, capture_output=True, env=environment(env)
    )
    if done.returncode not in ok:
        raise GitError(" ".join(readable(done.stderr).replace("\0", " ").split()))
    return done.stdout


def readable(output: bytes) -> str:
    """Paths and messages are bytes to git; those that are not UTF-8 stay distinct, as escapes."""
    return output.decode(errors="backslashreplace")
