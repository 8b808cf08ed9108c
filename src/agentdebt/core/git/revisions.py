"""Opening a change in a user's own clone: a range such as `main..topic`, or uncommitted work."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.git.command import GitError, readable
from agentdebt.core.git.store import LackingObjectError, Store
from agentdebt.core.git.users_clone import UsersClone
from agentdebt.core.runtime.user_messages import UserError

_DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
_NOBODY = "-c", "user.name=agentdebt", "-c", "user.email="


class Range(NamedTuple):
    store: Store
    fork: str  # where the two sides parted, and so where a pull request's diff starts
    head: str  # a commit, or the tree of uncommitted work
    messages: list[str]  # of its commits, oldest first


@contextmanager
def open_range(repository: Path, revisions: str) -> Iterator[Range]:
    """Resolve a range of commits, and yield it with a temporary store."""
    base, dots, head = revisions.replace("...", "..").partition("..")
    if not dots:
        raise UserError(f"`{revisions}` is no range; write it like main..HEAD")
    with _borrowed(clone := UsersClone(repository)) as store:
        ends = _commit(clone, base or "HEAD"), _commit(clone, head or "HEAD")
        fork = _fork(clone, *ends, revisions)
        plain = "--no-show-signature", "--encoding=UTF-8", "--format=%B"
        log = clone.ask("log", "-z", "--reverse", *plain, "..".join(ends), "--")
        if not (messages := readable(log).split("\0")[:-1]):
            same = "both ends are the same one. For the last commit, write HEAD~1..HEAD"
            why = same if ends[0] == ends[1] else "the base comes first"
            raise UserError(f"{revisions} holds no commit; {why}")
        yield Range(store, fork, ends[1], messages)


@contextmanager
def open_uncommitted(
    repository: Path, base: str | None, staged: bool, suffixes: tuple[str, ...]
) -> Iterator[Range]:
    """Yield the change from `base`, or else from HEAD, to the working tree or to what is staged.

    Only files with these suffixes are read from the working tree.
    """
    with _borrowed(clone := UsersClone(repository)) as store:
        tree = clone.snapshot(store, staged, suffixes)
        if base:
            fork = _fork(clone, _commit(clone, base), _commit(clone, "HEAD"), f"{base}..HEAD")
        else:
            fork = clone.commit("HEAD") or _before_the_first_commit(store)
        yield Range(store, fork, tree, [])


@contextmanager
def _borrowed(clone: UsersClone) -> Iterator[Store]:
    """Yield a store that borrows the objects, so the clone's settings change no diff."""
    try:
        kind = clone.ask("rev-parse", "--show-object-format").decode()
        with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
            store.git("init", "--bare", "--template=", f"--object-format={kind}")
            (store.path / "objects/info/alternates").write_bytes(bytes(clone.file("objects")))
            if clone.is_shallow:
                shutil.copyfile(clone.file("shallow"), store.path / "shallow")
            yield store
    except LackingObjectError:
        raise UserError(
            f"{clone.path} lacks some of the change's files, as a partial clone does; "
            "use a full clone"
        ) from None
    except GitError as error:
        raise UserError(f"{clone.path} cannot be read ({error}); name a full clone") from None


def _commit(clone: UsersClone, name: str) -> str:
    if commit := clone.commit(name):
        return commit
    if clone.is_shallow:
        raise UserError(f"`{name}` is no commit of {clone.path}, a shallow clone; {_DEEPEN}")
    raise UserError(f"`{name}` is no commit of {clone.path}; correct it, or fetch it")


def _fork(clone: UsersClone, base: str, head: str, revisions: str) -> str:
    if fork := clone.ask("merge-base", base, head).decode():
        return fork
    if clone.is_shallow:
        raise UserError(f"this shallow clone lacks the commit where {revisions} starts; {_DEEPEN}")
    raise UserError(f"the ends of {revisions} share no history; fetch all of it")


def _before_the_first_commit(store: Store) -> str:
    empty = store.git("mktree").decode().strip()
    return store.git(*_NOBODY, "commit-tree", "-m", "Nothing yet", empty).decode().strip()
