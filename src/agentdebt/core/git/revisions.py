"""Opening a range of commits, such as `main..topic`, in a user's own clone."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.git.command import GitError, git, readable
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError


class Range(NamedTuple):
    store: Store
    fork: str  # where the two sides parted, and so where a pull request's diff starts
    head: str
    messages: list[str]  # of its commits, oldest first


@contextmanager
def open_range(repository: Path, revisions: str) -> Iterator[Range]:
    """Resolve a range of commits, and yield it with a temporary store.

    The store only borrows the objects, so the clone's settings and attributes change no diff.
    """
    try:
        fork, head, messages = _resolve(repository, revisions)
        kind = _ask(repository, "rev-parse", "--show-object-format").decode()
        objects = _ask(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
            store.git("init", "--bare", "--template=", f"--object-format={kind}")
            (store.path / "objects/info/alternates").write_bytes(objects)
            yield Range(store, fork, head, messages)
    except GitError as error:
        raise UserError(
            f"{repository.absolute()} cannot be read ({error}); name a full clone"
        ) from None


def _resolve(clone: Path, revisions: str) -> tuple[str, str, list[str]]:
    """Return the range's merge base, its head, and its commits' messages."""
    base, dots, head = revisions.replace("...", "..").partition("..")
    if not dots:
        raise UserError(f"`{revisions}` is no range; write it like main..HEAD")
    ends = []
    for name in (base or "HEAD", head or "HEAD"):
        verify = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        if not (commit := _ask(clone, *verify).decode()):
            raise UserError(f"`{name}` is no commit of {clone.absolute()}; correct it, or fetch it")
        ends.append(commit)
    if not (fork := _ask(clone, "merge-base", *ends).decode()):
        raise UserError(f"the ends of {revisions} share no history; fetch all of it")
    plain = "--no-show-signature", "--encoding=UTF-8", "--format=%B"
    log = _ask(clone, "log", "-z", "--reverse", *plain, "..".join(ends), "--")
    if not (messages := readable(log).split("\0")[:-1]):
        raise UserError(f"{revisions} holds no commit; the base comes first")
    return fork, ends[1], messages


def _ask(clone: Path, *arguments: str) -> bytes:
    """Run git in the clone with the user's settings, which may say that the folder is safe."""
    return git("-C", clone, *arguments, env={}, ok=(0, 1)).removesuffix(b"\n")
