"""The verdict on a patch that starts from a model's own version of its task's base.

What that start has broken is no fault of the patch. To tell the two apart, the human's fix is made
on the same start, and a test counts only if it passes there too.
"""

from collections.abc import Set
from contextlib import suppress
from functools import cached_property

from agentdebt.code.builds.workbench import (
    CannotJudgeError,
    Compilation,
    Trees,
    group_of,
    groups_of,
)
from agentdebt.core.git.index import edited_tree
from agentdebt.core.git.merge import ConflictError, Content, merge_with_their_hunks
from agentdebt.core.git.store import File, Store
from agentdebt.core.tables.table import Row
from agentdebt.replay.verification.judge import TaskJudge


class StepJudge(TaskJudge):
    """Judges the patches on one start. `task` is the judge of those on the task's own base.

    Whether there is a verdict depends on the start alone. If failures had one where passes could
    not, a chain would seem to pass less often.
    """

    def __init__(self, task: TaskJudge, store: Store, start: str) -> None:
        trees = Trees(start, _fixed(store, task._trees, start))
        super().__init__(task._bench, trees, task._depth, listed=())
        self._task = task

    def _compile(self, tree: str) -> Compilation:
        start = self._bench.compile(self._trees.base)
        if start.compiles is False:
            raise CannotJudgeError(f"its start does not compile: {start.error}")
        own = self._bench.compile(tree)
        is_inherited = own.own_tests_compile is start.own_tests_compile is False
        return Compilation(own.compiles) if is_inherited else own

    def _verdict(self, tree: str, compilation: Compilation) -> Row:
        is_tested = self._depth != "compile" and not self._bench.unusable
        if is_tested and isinstance(self._deciding, _UndecidedError):
            raise self._deciding
        return super()._verdict(tree, compilation)

    @cached_property
    def _deciding(self) -> dict[str, str] | CannotJudgeError:
        try:
            if not (usual := self._task.deciding_tests):
                return {}
            self._follows_the_list = self._task._follows_the_list
            if (fixed := self._bench.compile(self._trees.human)).compiles is False:
                return _UndecidedError(f"the fix does not compile on its start: {fixed.error}")
            turned = self._turned_by_the_fix(groups_of(self._required))
            if deciding := {test: why for test, why in turned.items() if test in usual}:
                return deciding
            if broken := usual.keys() - self._required:
                return _UndecidedError(f"its start breaks the fix's tests, such as {min(broken)}")
            return _UndecidedError("its start passes the fix's tests already")
        except CannotJudgeError as error:
            return error

    @cached_property
    def _required(self) -> Set[str]:
        usual = self._task.deciding_tests.keys()
        return usual & self._human_passes(groups_of(usual))

    def _human_passes(self, groups: set[str]) -> set[str]:
        """Return the tests that the fix passes on both trees, and that the start has not broken.

        Where the fix conflicts with the start, its hunks may mend more than the task's issue.
        """
        passed = super()._human_passes(groups)
        passed &= self._task._human_passes(groups_of(passed))
        on_start = self._run(self._trees.base, groups_of(passed))
        lost = passed - on_start.sound
        on_base = self._run(self._task._trees.base, groups_of(lost))
        stopped = on_start.failed.keys() - on_base.failed.keys()
        return passed - {t for t in lost if t in on_base.sound or f"{group_of(t)}#" in stopped}


class _UndecidedError(CannotJudgeError):
    """The tests that decide on the task's base decide nothing on this start."""


def _fixed(store: Store, task: Trees, start: str) -> str:
    """Return the start with the human's fix, whose hunks win where the two conflict."""
    by_human = {own.path: own.files[1] for own in store.tree_changes(task.base, task.human)}
    entries = []
    for own in store.tree_changes(task.base, start):
        if own.path not in by_human:
            entries.append((own.mode, own.blob, own.path))
        elif merged := _merged(store, *own.files, by_human[own.path]):
            entries.append((own.mode, store.write(merged), own.path))
    return edited_tree(store, task.human, entries)


def _merged(store: Store, *files: File | None) -> Content:
    """Return a file with the changes of both sides, or None if either side lacks it."""
    with suppress(ConflictError):
        return merge_with_their_hunks(store, *(own and store.read(own.blob) for own in files))
    return None
