"""A change in a user's own clone, named like `main..topic`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from agentdebt.git.command import GitError, git, readable
from agentdebt.git.store import Store
from agentdebt.notices import UserError


class Range(NamedTuple):
    store: Store
    fork: str  # where the two sides parted, and so where a pull request's diff starts
    head: str
    messages: list[str]  # of its commits, oldest first


@contextmanager
def open_range(repository: Path, revisions: str) -> Iterator[Range]:
    try:
        top = readable(git("-C", repository, "rev-parse", "--absolute-git-dir", env={}))
        with Store(top.removesuffix("\n")) as store:
            yield _resolve(store, revisions)
    except GitError as error:
        raise UserError(
            f"{repository.absolute()} cannot be read ({error}); name a full clone"
        ) from None


def _resolve(store: Store, revisions: str) -> Range:
    base, dots, head = revisions.replace("...", "..").partition("..")
    if not dots:
        raise UserError(f"`{revisions}` is no range; write it like main..HEAD")
    ends = []
    for name in (base or "HEAD", head or "HEAD"):
        if not (commit := store.commit(name)):
            raise UserError(f"`{name}` is no commit of {store.path}; correct it, or fetch it")
        ends.append(commit.id)
    if not (fork := store.git("merge-base", *ends, ok=(0, 1)).decode().strip()):
        raise UserError(f"the ends of {revisions} share no history; fetch all of it")
    log = store.git("log", "-z", "--reverse", "--format=%B", "..".join(ends), "--")
    if not (messages := readable(log).split("\0")[:-1]):
        raise UserError(f"{revisions} holds no commit; the base comes first")
    return Range(store, fork, ends[1], messages)
