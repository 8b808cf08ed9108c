"""Telling whether two commits make the same change, as a fix and its backport do."""

import re
from collections import Counter

from agentdebt.core.git.limits import LARGEST_CHANGE
from agentdebt.core.git.store import Commit, Store, globs

Lines = Counter[tuple[int, bytes]]  # by 1 for an added line or -1 for a removed one, and its text


def changed_lines(store: Store, suffixes: tuple[str, ...], commit: Commit) -> Lines:
    """Count the source lines that a commit adds and removes, ignoring their indentation."""
    sides = *commit.parents[:1], commit.id
    diff = store.diff_start("-U0", "--root", *sides, "--", *globs(suffixes), most=LARGEST_CHANGE)
    lines = re.findall(rb"(?m)^(?!--- |\+\+\+ )([-+])[ \t]*(\S.*)", diff)
    return Counter((1 if sign == b"+" else -1, line.rstrip()) for sign, line in lines)


def much_the_same(one: Lines, other: Lines) -> bool:
    """Return whether two changes share over half of the smaller one's lines."""
    return 2 * (one & other).total() > min(one.total(), other.total())


def rebase_key(commit: Commit) -> tuple[str, tuple[int, ...], str]:
    """Return what a rebase or a cherry-pick keeps of a commit: its author, date and subject."""
    return commit.author, commit.times[:1], commit.subject
