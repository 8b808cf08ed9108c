"""Compiling and testing the trees of one task of a Maven project, without running Maven."""

from collections.abc import Collection, Hashable, Iterator

from agentdebt.code.builds.checkout import differing
from agentdebt.code.builds.java.added_errors import AddedErrors
from agentdebt.code.builds.java.compiled import CompiledTree
from agentdebt.code.builds.java.human_tests import HumanTests
from agentdebt.code.builds.java.javac import Error, Javac
from agentdebt.code.builds.java.maven import Builds
from agentdebt.code.builds.java.modules import Build, Module
from agentdebt.code.builds.java.runner import Runner
from agentdebt.code.builds.java.task_trees import TaskTrees
from agentdebt.code.builds.workbench import CannotJudgeError, Compilation, Outcomes, Trees
from agentdebt.code.sources import Sources


class MavenWorkbench:
    """A `Workbench`. It says what the compiler's errors and the tests' results mean for a tree."""

    def __init__(
        self,
        sources: Sources,
        trees: Trees,
        builds: Builds,
        javac: Javac,
        runner: Runner | CannotJudgeError,
    ) -> None:
        """Compile the base. `runner` runs the tests, or says why none can be run."""
        self._sources, self._trees, self._runner = sources, trees, runner
        self._task = task = TaskTrees(sources, trees, builds, javac)
        self._tests = HumanTests(task.human, task.fixed, javac.read)
        self._added_errors = AddedErrors(sources, trees.base, task.declared, javac)
        self.unusable = task.unusable

    def compile(self, tree: str, in_full: bool = False) -> Compilation:
        """Compile a tree. `in_full` uses none of the base's classes, to check the usual way."""
        if self.unusable:
            return self._added_errors.compile(tree)
        compiled = self._task.as_left(tree, in_full)
        changed = differing(self._task.files(self._trees.base), self._task.files(tree))
        modules = [m for m in compiled.build.reached_by(changed) if self._builds_on_the_base(m)]
        for module in modules:
            if errors := compiled.of(module.main).errors:
                # The human's fix may need a library that is gone, or that a stand-in replaces.
                may_need_more = tree == self._trees.human or self.changes_the_build(tree)
                is_doubtful = may_need_more and all(error.may_lack_a_library for error in errors)
                return Compilation(None if is_doubtful else False, error=str(errors[0]))
        if self._changes_unbuilt_code(tree, compiled.build, modules):
            rest = self._added_errors.compile(tree)
            if rest.compiles is False:
                return rest
        errors = list(self._added_test_errors(compiled, changed))
        return Compilation(True, not errors, str(errors[0]) if errors else None)

    def changes_the_build(self, tree: str) -> bool:
        return self._task.changes_the_build(tree)

    def production(self, tree: str) -> Hashable:
        human = self._task.files(self._trees.human)
        own = frozenset(self._task.overlaid(tree).items() ^ human.items())
        return self._task.has_the_humans_build(tree), own

    def candidates(self) -> Iterator[set[str]]:
        return self._tests.candidates()

    def groups(self) -> set[str]:
        return self._tests.groups()

    def suite(self, tree: str) -> set[str]:
        human = self._task.files(self._trees.human)
        return self._tests.suite(differing(self._task.overlaid(tree), human))

    def run(self, tree: str, groups: Collection[str]) -> Iterator[Outcomes]:
        if isinstance(self._runner, CannotJudgeError):
            raise self._runner
        compiled = self._task.tested(tree)
        for module, wanted in self._tests.located(set(groups)):
            own, _ = compiled.build.by_output.get(module.test.output, (None, None))
            tests = compiled.of(own.test) if own else None
            errors = {error.path: error for error in reversed(tests.errors)} if tests else {}
            absent = {
                name: path for name, path in wanted.items() if not tests or path not in tests.units
            }
            if absent:
                failed = {f"{name}#": _not_compiled(errors, path) for name, path in absent.items()}
                yield Outcomes(set(absent), failed=failed)
            if own and (present := sorted(wanted.keys() - absent.keys())):
                yield from self._runner.run(own, self._task.for_testing(compiled, own), present)

    def _builds_on_the_base(self, module: Module) -> bool:
        _, main = self._task.base.build.by_output.get(module.main.output, (None, None))
        return not main or not self._task.base.of(main).errors

    def _changes_unbuilt_code(self, tree: str, build: Build, built: list[Module]) -> bool:
        """Tell whether a tree changes production code that none of the built modules compiles."""
        targets = [module.main for module in built] + [module.test for module in build.modules]
        written = (change.after for change in self._sources.changes(self._trees.base, tree))
        paths = (source.path for source in written if source and source.role == "production")
        return any(not any(target.compiles(path) for target in targets) for path in paths)

    def _added_test_errors(self, compiled: CompiledTree, changed: set[str]) -> Iterator[Error]:
        """Yield the errors in the changed modules' tests, save in files that the base fails."""
        base = self._task.base
        for module in compiled.build.touched_by(changed):
            _, before = base.build.by_output.get(module.test.output, (None, None))
            if self._builds_on_the_base(module):
                known = {error.path for error in base.of(before).errors} if before else ()
                yield from (e for e in compiled.of(module.test).errors if e.path not in known)


def _not_compiled(errors: dict[str, Error], path: str) -> str:
    error = errors.get(path) or next(iter(errors.values()), "its module is not in the build")
    return f"the test does not compile: {error}"
