"""Reading of each pull request of a repository as a change, whose pairs the rules decide."""

import gzip
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, partial
from typing import NamedTuple

from agentdebt.code.pairs.files import SOURCE, TEST
from agentdebt.code.pairs.proposal import (
    ClassifiedFile,
    Proposal,
    file_of_patch,
    files_between,
    test_of,
)
from agentdebt.code.pairs.rules import Decision, module_pair, other_pairs, tests_in
from agentdebt.core.git.command import GitError
from agentdebt.core.git.limits import TOO_LARGE, TooLargeError
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.progress import counted
from agentdebt.core.tables.table import Row
from agentdebt.field.merged_pull_requests import MainLine
from agentdebt.field.pairs.tables import PAIRS
from agentdebt.field.pull_request import PullRequest
from agentdebt.field.repositories import Found, Repository


class Key(NamedTuple):
    """What identifies a pull request in the tables."""

    repository: str
    number: int | None
    commit: str | None

    @classmethod
    def of(cls, row: Row) -> "Key":
        return cls(*(row[name] for name in cls._fields))

    @property
    def name(self) -> str:
        return " ".join(str(part) for part in self if part)


Keep = Callable[[Key, Proposal], object]


@contextmanager
def change_writer(file: str, characters: int | None) -> Iterator[Keep]:
    """Yield a function that saves a change as the judge and raters will see it.

    Each diff is cut to `characters`. If that is None, nothing is saved.
    """

    def keep(key: Key, change: Proposal) -> None:
        if characters:
            stream.write(json.dumps([key, asdict(change.cut(characters))]) + "\n")

    with gzip.open(file, "wt", compresslevel=3) as stream:
        yield keep


def read_changes(files: Iterable[str]) -> Iterator[tuple[Key, Proposal]]:
    """Yield the changes that `change_writer` saved in these files."""
    for file in files:
        with gzip.open(file, "rt") as stream:
            for key, own in map(json.loads, stream):
                own["files"] = [ClassifiedFile(*changed) for changed in own["files"]]
                yield Key(*key), Proposal(**own)


def decide_by_rule(repository: Repository, keep: Keep) -> Iterator[Row]:
    """Yield the rules' state of each pull request in each pair, and `keep` each change."""
    with repository.history() as history:
        store = history.store if history else None
        line = MainLine(store) if store else None
        for found in counted(repository.pull_requests(line), "pull requests decided"):
            last = found.landing.commits[-1].id if found.landing else None
            key = Key(repository.name, found.pull.number, last)
            change = _change(found, store, line, repository)
            if isinstance(change, str):
                yield from (key._asdict() | {"pair": name, "missing": change} for name in PAIRS)
                continue
            tree = last or (line.heads.get(found.pull.number or 0) if line else None)
            tests = cache(partial(tests_in, store, tree)) if store and tree else None
            untested = [] if change.paths(TEST) else change.paths(SOURCE)
            older = test_of(untested, tests()) if tests and untested else None
            keep(key, replace(change, older_test=older))
            yield from (key._asdict() | row for row in _rows(change, tests))


def _rows(change: Proposal, tests: Callable[[], list[str]] | None) -> Iterator[Row]:
    signals = {"linked_issue": bool(change.linked_issue), "ships_test": bool(change.paths(TEST))}
    signals_known = signals | {"approved": change.approved, "ci": change.ci}
    decisions: dict[str, Decision | None] = dict(other_pairs(change))
    # Without a tree, only changes with a test could be decided, which would bias the rate.
    decisions["module"] = module_pair(change, tests) if tests else None
    for pair, own in decisions.items():
        yield {"pair": pair} | signals_known | (own._asdict() if own else {"missing": "no_tree"})


def _change(
    found: Found, store: Store | None, line: MainLine | None, repository: Repository
) -> Proposal | str:
    """Return a pull request as a change, or the reason that it cannot be read.

    Both cohorts must have the same sources, so AIDev's commits and reviews, which it has only for
    agents, are not used beside a history.
    """
    pull, landing = found
    if not (landing and store and line):
        if not repository.reads_patches:
            return "not_landed"
        files = _patched_files(pull)
        return files if isinstance(files, str) else _from_forge(pull, files)
    try:
        base = line.commits[landing.steps.start - 1]
        files = files_between(store, base.tree, landing.commits[-1].tree)
    except TooLargeError:
        return TOO_LARGE
    except GitError:
        return "missing_patch"
    if repository.settings.api:
        return _from_forge(pull, files)
    return Proposal.of(landing.title, "", (commit.message for commit in landing.commits), files)


def _patched_files(pull: PullRequest) -> list[ClassifiedFile] | str:
    if isinstance(pull.files, str):
        return pull.files
    hunks: dict[str, str] = {}  # AIDev has a file once for each commit.
    for file in pull.files:
        if file.patch is None and file.additions + file.deletions:
            return "missing_patch"
        hunks[file.path] = f"{hunks.get(file.path, '')}\n{file.patch or ''}".strip("\n")
    return [file_of_patch(path, own) for path, own in hunks.items()]


def _from_forge(pull: PullRequest, files: list[ClassifiedFile]) -> Proposal:
    change = Proposal.of(pull.title, pull.body, (commit.message for commit in pull.commits), files)
    if not isinstance(pull.reviews, str):
        approved = any(r.by_human and r.state == "APPROVED" for r in pull.reviews)
        change = replace(change, approved=approved)
    return replace(change, ci=pull.ci)
