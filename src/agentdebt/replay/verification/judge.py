"""The verdict on each patch of one task.

A test decides only if it has the same result every time, so a flaky one decides nothing.
"""

from collections.abc import Callable, Hashable, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from agentdebt.code.builds.workbench import (
    CannotJudgeError,
    Compilation,
    Outcomes,
    Trees,
    Workbench,
    group_of,
    groups_of,
    is_whole_group,
    joined,
)
from agentdebt.core.tables.table import Row
from agentdebt.replay.verification import verdicts
from agentdebt.replay.verification.listed_tests import ListedTests

RUNS = 3  # of a test that fails, and of any test on the base and on the human's fix
_MOST_NAMED = 100
_NOT_RUN = "it was not run"
_CHANGES_THE_BUILD = "it changes the build files, which are never run for a model"


class _Findings(NamedTuple):
    broken: dict[str, str]  # the tests that failed every time, each with its message
    flaky: set[str]


class TaskJudge:
    """Judges trees by the human's tests. `depth` is the study's `verify`.

    `listed` is a benchmark's fail-to-pass tests, which may name files that have these `suffixes`.
    """

    def __init__(
        self,
        bench: Workbench,
        trees: Trees,
        depth: str,
        listed: Sequence[str],
        suffixes: tuple[str, ...] = (),
    ) -> None:
        self._suffixes = suffixes
        self._bench, self._trees, self._depth, self._listed = bench, trees, depth, listed
        self._passed_by_human: dict[str, set[str]] = {}
        self._tested: dict[Hashable, Row] = {}
        self._follows_the_list = False
        self._turned_groups: set[str] = set()  # those that fail as a whole on the base, as `group#`

    def judge(self, tree: str) -> Row:
        """Return a tree's verdict, with the other columns of the table."""
        row: Row = {}
        try:
            compilation = self._compile(tree)
            row = {
                "compiles": compilation.compiles,
                "own_tests_compile": compilation.own_tests_compile,
            }
            return row | self._verdict(tree, compilation)
        except CannotJudgeError as error:
            return row | {"verdict": verdicts.UNKNOWN, "detail": str(error)}

    def recall(self, humans: Row) -> None:
        """Take from the human's earlier verdict that no test decides, which spares the search.

        Tests that do decide are found anew, since they may no longer pass on this machine.
        """
        if humans.get("verdict") == verdicts.COMPILES:
            self._deciding = {}

    def _compile(self, tree: str) -> Compilation:
        return self._bench.compile(tree)

    def _verdict(self, tree: str, compilation: Compilation) -> Row:
        bench, is_human = self._bench, tree == self._trees.human
        if compilation.compiles is False:
            return {"verdict": verdicts.DOES_NOT_COMPILE, "detail": compilation.error}
        if bench.unusable:
            raise CannotJudgeError(bench.unusable)
        if compilation.compiles is None and bench.changes_the_build(tree):
            raise CannotJudgeError(f"{_CHANGES_THE_BUILD}. Without that: {compilation.error}")
        if self._depth == "compile" or not self.deciding_tests:
            if compilation.compiles is None:
                raise CannotJudgeError(f"it may lack only a library: {compilation.error}")
            return {"verdict": verdicts.COMPILES, "detail": compilation.error}
        if (production := bench.production(tree)) not in self._tested:
            self._tested[production] = self._test(tree, production)
        row = self._tested[production]
        if row["verdict"] != verdicts.PASSES and bench.changes_the_build(tree):
            raise CannotJudgeError(f"{_CHANGES_THE_BUILD}. Without that: {row['detail']}")
        named = {"deciding_tests": sorted(self.deciding_tests)} if is_human else {}
        return {"detail": compilation.error} | row | named

    @property
    def deciding_tests(self) -> dict[str, str]:
        """The tests that always fail on the base and pass on the fix, each with its failure."""
        if isinstance(self._deciding, CannotJudgeError):
            raise self._deciding
        return self._deciding

    @cached_property
    def _deciding(self) -> dict[str, str] | CannotJudgeError:
        try:
            if self._bench.compile(self._trees.human).compiles is False:
                return {}
            if self._listed:
                listed = ListedTests(self._listed, self._bench.groups(), self._suffixes)
                turned = self._turned_by_the_fix(listed.groups)
                if found := {test: why for test, why in turned.items() if test in listed}:
                    self._follows_the_list = True
                    return found
            return next(filter(None, map(self._turned_by_the_fix, self._bench.candidates())), {})
        except CannotJudgeError as error:  # It is kept, so that each patch need not meet it anew.
            return error

    @cached_property
    def _required(self) -> Set[str]:
        """The tests that a tree must pass, or else it `fails`."""
        return self.deciding_tests.keys()

    def _turned_by_the_fix(self, groups: set[str]) -> dict[str, str]:
        on_base = self._run(self._trees.base, groups)
        passing = self._human_passes(groups_of(on_base.failed))
        turned = {test: why for test in passing if (why := on_base.failure_of(test)) is not None}
        for _ in range(RUNS - 1):
            again = self._run(self._trees.base, groups_of(turned))
            turned = {
                test: why for test, why in turned.items() if again.failure_of(test) is not None
            }
        self._turned_groups.update(filter(is_whole_group, turned))
        return _most_exact(turned)

    def _human_passes(self, groups: set[str]) -> set[str]:
        """Return the tests of these groups that pass every time on the human's fix."""
        if new := groups - self._passed_by_human.keys():
            passed = self._run(self._trees.human, new).sound
            for _ in range(RUNS - 1):
                passed &= self._run(self._trees.human, groups_of(passed)).sound
            self._passed_by_human |= {group: set() for group in new}
            for test in passed:
                self._passed_by_human[group_of(test)].add(test)
        return {test for group in groups for test in self._passed_by_human[group]}

    def _test(self, tree: str, production: Hashable) -> Row:
        bench, deciding = self._bench, self.deciding_tests
        passes: Row = {"verdict": verdicts.PASSES, "compiles": True, "fix_tests_pass": True}
        if production == bench.production(self._trees.human):
            return passes | {"regressions": 0 if self._depth == "suite" else None}
        is_the_base = production == bench.production(self._trees.base)
        if broken := deciding if is_the_base else self._failed_deciding_tests(tree):
            return _failing(verdicts.FAILS, broken) | {"fix_tests_pass": False}
        if self._depth != "suite":
            return passes

        def expected(run: Outcomes) -> set[str]:
            tests = self._human_passes(groups_of(run.failed)) - self._required
            return {test for test in tests if test in run.failed or not is_whole_group(test)}

        broken = _most_exact(self._check(tree, bench.suite(tree), expected).broken)
        # A test that the base fails too is not broken. The fix turns it, and it was overlooked.
        on_base = self._run(self._trees.base, groups_of(broken))
        unfixed = {test: broken.pop(test) for test in [*broken] if on_base.failure_of(test)}
        if unfixed and not self._follows_the_list:
            return _failing(verdicts.FAILS, unfixed) | {"fix_tests_pass": False}
        passes["regressions"] = len(broken)
        return passes | _failing(verdicts.REGRESSES, broken) if broken else passes

    def _failed_deciding_tests(self, tree: str) -> dict[str, str]:
        deciding = self._required

        def expected(run: Outcomes) -> set[str]:
            torn_down = self._turned_groups & run.failed.keys()
            return {test for test in deciding if group_of(test) in run.groups} | torn_down

        first = self._check(tree, groups_of(deciding), expected)
        if not first.broken:
            second = self._check(tree, groups_of(deciding), expected)  # A pass may be luck too.
            if not self.deciding_tests.keys() - first.flaky - second.flaky - second.broken.keys():
                raise CannotJudgeError(f"the fix's tests are flaky on it, such as {min(deciding)}")
        return _most_exact(first.broken)

    def _check(
        self, tree: str, groups: set[str], expected: Callable[[Outcomes], set[str]]
    ) -> _Findings:
        """Run the groups on a tree, and again each test that should pass and does not."""
        found, runs = _Findings({}, set()), []
        for run in self._bench.run(tree, groups):
            runs.append(run)
            failing = suspects = expected(run) - run.sound
            for _ in range(RUNS - 1):
                failing = failing - self._run(tree, groups_of(failing)).sound
            found.flaky.update(suspects - failing)
            found.broken.update({test: _why_not_passed(test, run) for test in failing})
            if failing and run.cut_short:  # Every further class might hang until its limit, too.
                break
        # Two modules may each have a class of one name, and neither has the other's tests.
        return found._replace(flaky=found.flaky - joined(runs).sound)

    def _run(self, tree: str, groups: set[str]) -> Outcomes:
        return joined(self._bench.run(tree, groups) if groups else ())


def _most_exact(tests: dict[str, str]) -> dict[str, str]:
    """Return the tests, without the whole groups of which single tests are named."""
    named = groups_of(test for test in tests if not is_whole_group(test))
    return {t: why for t, why in tests.items() if not (is_whole_group(t) and group_of(t) in named)}


def _why_not_passed(test: str, run: Outcomes) -> str:
    if (failure := run.failure_of(test)) is not None:
        return failure
    if run.cut_short and run.failed:
        last, ending = next(reversed(run.failed.items()))
        return f"{_NOT_RUN}, since the run ended in {last}: {ending}"
    return f"{_NOT_RUN}, or was skipped"


def _failing(verdict: str, broken: dict[str, str]) -> Row:
    """Return the columns that name the failing tests, with the message of one that was run."""
    first = min(broken, key=lambda test: (broken[test].startswith(_NOT_RUN), test))
    detail = f"{first}: {broken[first]}"
    return {"verdict": verdict, "failing": sorted(broken)[:_MOST_NAMED], "detail": detail}
