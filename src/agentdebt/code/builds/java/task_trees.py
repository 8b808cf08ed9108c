"""The trees of one Maven task: which build each gets, and which of the human's files."""

from functools import lru_cache

from agentdebt.code.builds.checkout import Files, differing, files_of, mixed
from agentdebt.code.builds.java.build_files import build_files, is_grammar
from agentdebt.code.builds.java.compiled import CompiledTree
from agentdebt.code.builds.java.javac import Javac, names_in
from agentdebt.code.builds.java.maven import Builds
from agentdebt.code.builds.java.modules import Build, Module
from agentdebt.code.builds.workbench import Trees
from agentdebt.code.sources import Sources


class TaskTrees:
    """A task's compiled trees. A patch is built as its base is, unless it has the human's build."""

    def __init__(self, sources: Sources, trees: Trees, builds: Builds, javac: Javac) -> None:
        self._trees, self._javac = trees, javac
        self.files = lru_cache(4)(lambda tree: files_of(sources, tree))
        base, human = map(self.files, trees)
        self.fixed = differing(base, human)
        self._build_paths = {*build_files(sources.store, base), *build_files(sources.store, human)}
        self._build_files = tuple(map(self._build_files_of, trees))
        self.declared = build = builds.of(base)  # the base's, as its own files give it
        later = build if self._build_files[0] == self._build_files[1] else builds.of(human)
        self.base = self._compiled(build if later is build else build.with_tests_of(later), base)
        if later is build or not later.modules:
            self.human = CompiledTree(javac, self.base.build, human, self.base)
        else:
            self.human = self._compiled(later, human)
        self._tested_base = self._derived(self.overlaid(trees.base), self.base)
        self.tested = lru_cache(1)(self._with_the_humans_tests)
        self.unusable = build.problem or why_the_base_fails(self.base, self.fixed)

    def as_left(self, tree: str, in_full: bool) -> CompiledTree:
        """Return a tree as its author left it. `in_full` uses none of the base's classes."""
        if tree == self._trees.human and not in_full:
            return self.human
        start = self.human if self.has_the_humans_build(tree) else self.base
        return self._derived(self.files(tree), start, in_full)

    def changes_the_build(self, tree: str) -> bool:
        return self._build_files_of(tree) not in self._build_files

    def has_the_humans_build(self, tree: str) -> bool:
        own = self._build_files_of(tree)
        return own != self._build_files[0] and own == self._build_files[1]

    def overlaid(self, tree: str) -> Files:
        """Return the tree's production code and resources, with all else as the human has it."""
        files, human = self.files(tree), self.files(self._trees.human)
        builds = self.base.build, self.human.build
        own = {p for p in differing(files, human) if any(b.is_production(p) for b in builds)}
        return mixed(human, files, own)

    def for_testing(self, compiled: CompiledTree, module: Module) -> Files:
        """Return the files for a run of tests, without new classes that would replace a library's.

        A patch could otherwise bring its own `Assert`.
        """
        files = compiled.for_testing(module)
        if not (start := compiled.similar) or compiled in (self.human, self._tested_base):
            return files
        added = files.keys() - start.for_testing(module).keys()
        classes = {
            path.removeprefix(f"{target.output}/"): path
            for _, target in compiled.build.needs(module.test)
            for path in added
            if path.startswith(f"{target.output}/") and path.endswith(".class")
        }
        for jar in module.test.options.paths if classes else ():
            for name in classes.keys() & names_in(jar):
                files.pop(classes[name], None)
        return files

    def _with_the_humans_tests(self, tree: str) -> CompiledTree:
        if tree in self._trees:
            return self.human if tree == self._trees.human else self._tested_base
        start = self.human if self.has_the_humans_build(tree) else self._tested_base
        return self._derived(self.overlaid(tree), start)

    def _compiled(self, build: Build, files: Files) -> CompiledTree:
        """Return a tree of the history, at another level of the language if its own fails."""
        compiled = CompiledTree(self._javac, build, files)
        if not (cause := why_the_base_fails(compiled, self.fixed)):
            return compiled
        other = at_another_level(build, cause)
        return compiled if other == build else CompiledTree(self._javac, other, files)

    def _derived(self, files: Files, start: CompiledTree, in_full: bool = False) -> CompiledTree:
        return CompiledTree(self._javac, start.build, files, None if in_full else start)

    def _build_files_of(self, tree: str) -> Files:
        """Return a tree's build files, without new ones that no build would read."""
        files = self.files(tree).items()
        return {path: own for path, own in files if path in self._build_paths or is_grammar(path)}


def at_another_level(build: Build, cause: str) -> Build:
    """Return the build to try once this one has failed, which may be the same.

    A snapshot parent's stand-in may set too old a level of the language. A POM that sets none may
    be from the time when `enum` was a name.
    """
    return build.with_levels(lambda own: 4 if "is a keyword" in cause else max(own, 8))


def why_the_base_fails(base: CompiledTree, fixed: set[str]) -> str | None:
    """Return why the modules that the fix changes do not compile, or None if they do."""
    build = base.build
    changed = [m for m in build.modules if any(map(m.main.compiles, fixed))]
    for module in (modules := changed or build.touched_by(fixed)):
        if errors := base.of(module.main).errors:
            causes = [f"{errors[0]}", *(f"Maven says: {own}" for own in module.problems[:1])]
            return f"the base does not build: {'. '.join(causes)}"
    return None if modules else "no module of the Maven build has the files that the fix changes"
