"""What verification needs of a project's build, whatever the language and the build tool."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

# Where no compiler runs, an error says this of a name. Tests that never reach the name still pass.
UNDEFINED_NAME = "undefined name"
# In a test's name, an object's address or a lambda's number never recurs.
_IDENTITY = re.compile(r"@[0-9a-f]{5,8}(?!\.?\w)|(?<=\$\$Lambda)[$/][\w/]*")


class CannotJudgeError(Exception):
    """A tree could not be compiled or tested, for a reason that is no failure of its author."""


class Trees(NamedTuple):
    """A task's tree before and after the human's fix."""

    base: str
    human: str


class Compilation(NamedTuple):
    """What the compiler says of a tree. None stands for what it could not tell."""

    compiles: bool | None
    own_tests_compile: bool | None = None
    error: str | None = None


@dataclass
class Outcomes:
    """The results of running some groups of tests, such as classes.

    A test is named `group#test`. The name `group#` stands for a failure of the whole group, as when
    it does not compile. A test that was skipped or never reached has neither passed nor failed.
    """

    groups: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)  # each with its message
    cut_short: bool = False  # by a crash or a limit

    def record(self, test: str, failure: str | None) -> None:
        """Note a test's result. Of several results under one name, a failure counts."""
        if failure is not None:
            self.failed.setdefault(test, failure)
            self.passed.discard(test)
        elif test not in self.failed:
            self.passed.add(test)

    @property
    def sound(self) -> set[str]:
        """The passed tests, and `group#` for their groups, unless one failed as in a teardown."""
        return self.passed | {f"{group}#" for group in groups_of(self.passed)} - self.failed.keys()

    def failure_of(self, test: str) -> str | None:
        """Return the message with which a test or its group failed, or None if neither did."""
        if test in self.passed:
            return None
        return self.failed.get(test, self.failed.get(f"{group_of(test)}#"))


def name_of(group: str, test: str) -> str:
    """Return the name that a reported test has in every run."""
    return f"{group}#{_IDENTITY.sub('', test)}"


def is_whole_group(test: str) -> bool:
    return not test.partition("#")[2]


def group_of(test: str) -> str:
    return test.partition("#")[0]


def groups_of(tests: Iterable[str]) -> set[str]:
    return set(map(group_of, tests))


def joined(runs: Iterable[Outcomes]) -> Outcomes:
    whole = Outcomes()
    for run in runs:
        whole.groups |= run.groups
        for test, failure in (dict.fromkeys(run.passed) | run.failed).items():
            whole.record(test, failure)
    return whole


class Workbench(Protocol):
    """Compiles the trees of one task, and runs the human's tests on their production code."""

    unusable: str | None
    """Why the build cannot be used, if so. Then `compile` only looks for added errors."""

    def compile(self, tree: str) -> Compilation:
        """Compile a tree as its author left it."""

    def changes_the_build(self, tree: str) -> bool:
        """Tell whether the tree changes build files, which count only if they are the history's."""

    def production(self, tree: str) -> Hashable:
        """Return a value that is equal for trees on which the human's tests must agree."""

    def candidates(self) -> Iterator[set[str]]:
        """Yield the groups among which to look for deciding tests, the likeliest first."""

    def groups(self) -> set[str]:
        """Return all groups of the human's tests, even those that the suite leaves out."""

    def suite(self, tree: str) -> set[str]:
        """Return the groups of the project's suite that the tree's changes can affect."""

    def run(self, tree: str, groups: Collection[str]) -> Iterator[Outcomes]:
        """Run the human's tests of these groups on a tree, and yield each process's results."""
