"""Reading a project's history without ever writing to the user's clone."""

import hashlib
import re
from pathlib import Path

from agentdebt.core.git.command import GitError, git, readable
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError

# `merge-tree --write-tree`, which replays fixes without a work tree, came with this version.
OLDEST_GIT = (2, 38)
# Reading a user's repository keeps their settings: credentials, proxies, safe.directory.
_AS_USER = {"GIT_TERMINAL_PROMPT": "0"}


def download(address: str, destination: Path) -> None:
    """Clone a repository with every ref, since a fix may be on no branch but under refs/pull."""
    try:
        git("clone", "--quiet", "--mirror", "--", address, destination, env=_AS_USER)
    except GitError as error:
        public = re.sub(r"//[^/@]*@", "//", address)
        raise UserError(
            f"{public} could not be cloned ({error}); check the address in the study file, "
            "or clone it yourself and give the path"
        ) from None


def create_store(clone: Path, destination: Path, borrow: bool = True) -> Store:
    """Create a store with the clone's present refs, and check that its history is whole.

    With `borrow`, it reads the clone's objects in place. Without, it takes hard links to them, and
    so outlives the clone.
    """
    require_recent_git()
    partial = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    if git("-C", clone, "config", "--get-regexp", partial, env=_AS_USER, ok=(0, 1, 128)):
        raise UserError(f"{clone} is a partial clone, which lacks files; clone it without --filter")
    sharing = "--shared" if borrow else "--local"
    try:
        git(
            *("clone", "--quiet", "--mirror", sharing, "--template=", "--", clone, destination),
            env=_AS_USER,
        )
    except GitError as error:
        raise UserError(
            f"{clone} cannot be read as a git repository ({error}); "
            "set `repository` in the study file to a clone's top folder"
        ) from None
    store = Store(destination)
    if store.commit("HEAD") is None:
        raise UserError(f"{clone}: HEAD is not a commit; check out the project's main branch there")
    if (destination / "shallow").exists():
        raise UserError(
            f"{clone} is a shallow clone, which hides fixes and releases; "
            "run `git fetch --unshallow` in it"
        )
    return store


def is_empty(clone: Path) -> bool:
    """Return whether the folder is a repository that has no objects."""
    found = git("-C", clone, "count-objects", "--verbose", env=_AS_USER, ok=(0, 128))
    return (
        found.startswith(b"count: 0\n") and b"in-pack: 0\n" in found and b"alternate" not in found
    )


def fingerprint(clone: Path) -> str:
    """Return a hash of the clone's refs."""
    refs = git("-C", clone, "show-ref", "--head", env=_AS_USER, ok=(0, 1, 128))
    return hashlib.sha256(refs).hexdigest()


def require_recent_git() -> str:
    """Return git's version, or raise `UserError` if it is too old."""
    found = readable(git("--version")).strip()
    if tuple(map(int, re.findall(r"\d+", found)[:2])) < OLDEST_GIT:
        raise UserError(f"{found} is too old; install git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later")
    return found
