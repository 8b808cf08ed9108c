"""A tree's classes, compiled on demand, and only as far as it differs from one compiled before."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from posixpath import join, normpath
from typing import NamedTuple

from agentdebt.code.builds.checkout import Content, Files
from agentdebt.code.builds.java.javac import PROCESSORS, Classes, Error, Javac, has_processors
from agentdebt.code.builds.java.modules import Build, Module, Target
from agentdebt.code.builds.java.reach import reached


class Unit(NamedTuple):
    """A source file with its classes."""

    source: Content | None  # None for what annotation processors made
    classes: Classes


@dataclass(frozen=True)
class Compiled:
    """One target of one tree. After an error, production code has no classes at all."""

    sources: Files = field(default_factory=dict)
    needed: Classes = field(default_factory=dict)  # the other targets' classes that it saw
    more: Files = field(default_factory=dict)  # the other files that javac read, such as jars
    units: dict[str, Unit] = field(default_factory=dict)
    errors: list[Error] = field(default_factory=list)

    @cached_property
    def classes(self) -> Classes:
        return _classes_of(self.units)


class CompiledTree:
    """A tree under a build. It starts from the classes of `similar`, which has the same build."""

    def __init__(
        self, javac: Javac, build: Build, files: Files, similar: "CompiledTree | None" = None
    ) -> None:
        self.build, self.files = build, {**build.generated, **files}
        self._javac, self.similar = javac, similar
        self._compiled: dict[str, Compiled] = {}

    def of(self, target: Target) -> Compiled:
        if target.output not in self._compiled:
            self._compiled[target.output] = self._compile(target)
        return self._compiled[target.output]

    def for_testing(self, module: Module) -> dict[str, Content]:
        """Return the tree's files as Maven leaves them for a module's tests, with all outputs."""
        files = dict(self.files)
        for owner, target in (*self.build.needs(module.test), (module, module.test)):
            output = dict(owner.resources(target, self.files, self._javac.read)) | {
                **self.of(target).classes
            }
            files |= {normpath(join(target.output, name)): own for name, own in output.items()}
        return files

    def _compile(self, target: Target) -> Compiled:
        sources, needed = target.sources(self.files), dict[str, bytes]()
        for owner, other in reversed(self.build.needs(target)):
            if (compiled := self.of(other)).errors and not other.is_test:
                return Compiled(sources, errors=compiled.errors)
            needed |= {**compiled.classes, **self._processors_of(owner, other)}
        paths = set(target.options.paths)
        more = {
            p: own for p, own in self.files.items() if p in paths or p.endswith("lombok.config")
        }
        wanted = Compiled(sources, needed, more)
        if not self.similar or (old := self.similar.of(target)).more != more:
            return self._compile_around(target, {}, wanted)
        if (old.sources, old.needed) == (sources, needed):
            return old
        # Nothing tells what a processor reads, or which sources its output comes from.
        if old.units and not has_processors(target.options, needed):
            return self._compile_changes(target, old, wanted)
        return self._compile_around(target, {}, wanted)

    def _compile_changes(self, target: Target, old: Compiled, wanted: Compiled) -> Compiled:
        """Compile the changed files, and then those that they reach, again and again."""
        before = {**old.needed, **old.classes}
        kept = {p: unit for p, unit in old.units.items() if wanted.sources.get(p) == unit.source}
        stale = self._reached(kept, before, {**wanted.needed, **old.classes})
        while True:
            kept = {path: unit for path, unit in kept.items() if path not in stale}
            new = self._compile_around(target, kept, wanted)
            has_twins = len(new.classes) < sum(len(unit.classes) for unit in new.units.values())
            # Any error but one of syntax may come from a class that is out of date.
            is_doubtful = not target.is_test and new.errors and not new.errors[0].is_of_syntax
            if kept and (has_twins or is_doubtful):
                return self._compile_around(target, {}, wanted)
            if new.errors and not target.is_test:
                return new
            if not (stale := self._reached(kept, before, {**new.needed, **new.classes})):
                return new

    def _compile_around(self, target: Target, kept: dict[str, Unit], wanted: Compiled) -> Compiled:
        """Compile all of the wanted sources but those whose classes are kept."""
        sources = {path: own for path, own in wanted.sources.items() if path not in kept}
        javac = self._javac.compile_what_compiles if target.is_test else self._javac.compile
        output = javac(target.options, sources, {**wanted.needed, **_classes_of(kept)}, wanted.more)
        if output.errors and not target.is_test:
            return replace(wanted, errors=output.errors)
        done = (sources.keys() - {error.path for error in output.errors}) | output.classes.keys()
        units = {path: Unit(sources.get(path), output.classes.get(path, {})) for path in done}
        return replace(wanted, units=kept | units, errors=output.errors)

    def _reached(self, kept: dict[str, Unit], before: Classes, after: Classes) -> set[str]:
        classes = {path: unit.classes for path, unit in kept.items()}
        return reached(before, after, classes, lambda path: self._javac.read(self.files[path]))

    def _processors_of(self, module: Module, target: Target) -> dict[str, bytes]:
        """Return the resource by which a target offers annotation processors, if it has one."""
        offers = module.resources(target, self._offers, self._javac.read)
        return {name: self._javac.read(content) for name, content in offers if name == PROCESSORS}

    @cached_property
    def _offers(self) -> Files:
        return {path: content for path, content in self.files.items() if path.endswith(PROCESSORS)}


def _classes_of(units: dict[str, Unit]) -> dict[str, bytes]:
    return {name: content for unit in units.values() for name, content in unit.classes.items()}
