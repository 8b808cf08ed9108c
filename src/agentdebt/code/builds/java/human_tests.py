"""The test classes of the human's tree: where they are, and which of them a change calls for."""

from collections.abc import Callable, Iterator
from functools import cached_property

from agentdebt.code.builds.checkout import Content
from agentdebt.code.builds.java.compiled import CompiledTree
from agentdebt.code.builds.java.fix_tests import candidates, top_level
from agentdebt.code.builds.java.modules import Module


class HumanTests:
    """The human's test classes. `fixed` has the files that the fix changes."""

    def __init__(
        self, human: CompiledTree, fixed: set[str], read: Callable[[Content], bytes]
    ) -> None:
        self._human, self._fixed, self._read = human, fixed, read
        self._classes: dict[str, dict[str, str]] = {}

    def candidates(self) -> Iterator[set[str]]:
        def source(path: str) -> bytes:
            return self._read(self._human.files[path])

        touched = self._human.build.touched_by(self._fixed)
        searches = [candidates(self._human.of(m.test), self._fixed, source) for m in touched]
        excluded = set()
        for tier, found in enumerate(zip(*searches, strict=True)):
            pairs = [(m, name) for m, names in zip(touched, found, strict=True) for name in names]
            left_out = {name for module, name in pairs if module.is_excluded(name)}
            excluded |= set() if tier else left_out
            yield {name for _, name in pairs} - left_out
        yield excluded  # A fix may mend a test that is set aside as failing, and leave it there.

    def groups(self) -> set[str]:
        return {name for _, names in self._names_by_path for name in names}

    def suite(self, changed: set[str]) -> set[str]:
        """Return the suite's classes that the fix, or these further changes, can affect."""
        changed = changed | set(filter(self._human.build.is_production, self._fixed))
        modules = self._human.build.reached_by(changed, with_tests=True)
        return {n for m in modules for n in self._classes_of(m) if m.is_in_suite(n)}

    def located(self, groups: set[str]) -> Iterator[tuple[Module, dict[str, str]]]:
        """Yield each module that has some of these test classes, with their source files."""
        stems = {name.rpartition(".")[2] for name in groups}
        for module, own in self._names_by_path:
            may_have = not stems.isdisjoint(name.rpartition(".")[2] for name in own)
            if may_have or module.test.output in self._classes:
                classes = self._classes_of(module)
                if wanted := {name: classes[name] for name in groups & classes.keys()}:
                    yield module, wanted

    @cached_property
    def _names_by_path(self) -> list[tuple[Module, set[str]]]:
        """Each module with its test classes as their paths name them, which needs no compiling."""
        files = self._human.files
        return [(module, module.test.class_names(files)) for module in self._human.build.modules]

    def _classes_of(self, module: Module) -> dict[str, str]:
        """Return the top-level classes of the human's tests in a module, with their files."""
        if module.test.output not in self._classes:
            tests = self._human.of(module.test)
            self._classes[module.test.output] = {
                name: path for path in tests.units for name in top_level(tests, path)
            }
        return self._classes[module.test.output]
