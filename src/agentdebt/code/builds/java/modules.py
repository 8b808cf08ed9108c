"""A build as verification sees it: modules, each with production code and tests to compile."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from posixpath import join, normpath
from typing import NamedTuple

from agentdebt.code.builds.checkout import Content, Files
from agentdebt.code.builds.globs import matches, pattern_of

PLACEHOLDER = re.compile(rb"\$\{([\w.-]+)\}|@([\w.-]+)@")
_OLDEST_LEVEL = {8: 3, 11: 6, 17: 7}  # of Java that a JDK compiles; 8 for later ones


class Library(NamedTuple):
    name: str  # group:artifact
    path: str  # of a jar; or within the repository, of a jar or another module's output


class FileSet(NamedTuple):
    """Some of a folder's files. A folder's path ends with a slash, unless it is the top."""

    folder: str
    includes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()

    def holds(self, path: str) -> bool:
        if not path.startswith(self.folder):
            return False
        own = path.removeprefix(self.folder)
        return (not self.includes or matches(own, self.includes)) and not matches(
            own, self.excludes
        )


class Resources(NamedTuple):
    files: FileSet
    destination: str  # within the output
    is_filtered: bool


@dataclass(frozen=True)
class Options:
    """How javac is run."""

    jdk: int
    level: int | None = None  # of the language; the JDK's own if None
    is_release: bool = False  # whether the level also limits the JDK's library
    encoding: str = "UTF-8"
    arguments: tuple[str, ...] = ()
    class_path: tuple[Library, ...] = ()
    processor_path: tuple[Library, ...] = ()

    @property
    def paths(self) -> list[str]:
        return [library.path for library in self.class_path + self.processor_path]

    def language(self) -> list[str]:
        """Return the arguments that set the language's level, or the nearest that the JDK has."""
        if not self.level:
            return []
        level = min(max(self.level, _OLDEST_LEVEL.get(self.jdk, 8)), self.jdk)
        if self.is_release and self.jdk > 8:
            return ["--release", str(level)]
        return ["-source", f"1.{level}" if level < 9 else str(level)]


@dataclass(frozen=True)
class Target:
    """A module's production code or its tests."""

    output: str
    roots: tuple[FileSet, ...]
    resources: tuple[Resources, ...]
    options: Options
    is_test: bool

    def compiles(self, path: str) -> bool:
        return is_source(path) and any(root.holds(path) for root in self.roots)

    def uses(self, path: str) -> bool:
        return self.compiles(path) or any(own.files.holds(path) for own in self.resources)

    def sources(self, files: Files) -> dict[str, Content]:
        folders = tuple(root.folder for root in self.roots)
        return {p: own for p, own in files.items() if p.startswith(folders) and self.compiles(p)}

    def class_names(self, files: Files) -> set[str]:
        """Return the names that the sources' classes have if their folders spell their packages."""
        return {
            path.removeprefix(root.folder).removesuffix(".java").replace("/", ".")
            for path in self.sources(files)
            for root in self.roots
            if root.holds(path)
        }


@dataclass(frozen=True)
class Surefire:
    """How one execution of Surefire runs a module's tests."""

    includes: tuple[str, ...]
    excludes: tuple[str, ...]
    folder: str
    arguments: tuple[str, ...]  # of the JVM
    environment: Mapping[str, str]
    without: tuple[str, ...]  # globs for the names of libraries
    more_class_path: tuple[str, ...]
    reuses_jvm: bool

    @property
    def pattern(self) -> str:
        """A regular expression for the paths of the suite's class files."""
        return either(map(class_pattern, self.includes), map(class_pattern, self.excludes))

    def is_excluded(self, name: str) -> bool:
        return _selects(self.excludes, name)

    def is_in_suite(self, name: str) -> bool:
        return _selects(self.includes, name) and not self.is_excluded(name)


@dataclass(frozen=True)
class Module:
    folder: str
    main: Target
    test: Target
    executions: tuple[Surefire, ...]  # the default one first
    properties: Mapping[str, str]
    problems: tuple[str, ...]  # generators that failed, and libraries that do not exist

    def is_in_suite(self, name: str) -> bool:
        return any(own.is_in_suite(name) for own in self.executions)

    def is_excluded(self, name: str) -> bool:
        return self.executions[0].is_excluded(name) and not self.is_in_suite(name)

    def executions_of(self, name: str) -> list[Surefire]:
        """Return the executions that run a class, or else the default one."""
        return [own for own in self.executions if own.is_in_suite(name)] or [self.executions[0]]

    def has_for_production(self, path: str) -> bool:
        """Tell whether a file is production code or a resource, or else ships as a web page may."""
        is_shipped = path.startswith(f"{self.folder}src/main/") and not self.test.compiles(path)
        return is_shipped or self.main.uses(path)

    def resources(
        self, target: Target, files: Files, read: Callable[[Content], bytes]
    ) -> Iterator[tuple[str, Content]]:
        """Yield the files that Maven copies to a target's output, by their paths in it."""
        # Of two files with one path, the first stays, unless the second is filtered.
        plain = (own for own in reversed(target.resources) if not own.is_filtered)
        for own in (*plain, *(own for own in target.resources if own.is_filtered)):
            for path in filter(own.files.holds, files):
                name = normpath(join(own.destination, path.removeprefix(own.files.folder)))
                content = files[path]
                yield (
                    name,
                    PLACEHOLDER.sub(self._value, read(content)) if own.is_filtered else content,
                )

    def _value(self, placeholder: re.Match[bytes]) -> bytes:
        value = self.properties.get((placeholder[1] or placeholder[2]).decode())
        return placeholder[0] if value is None else value.encode()


@dataclass(frozen=True)
class Build:
    """The modules of one set of build files, each after those that it needs."""

    jdk: int
    modules: tuple[Module, ...] = ()
    generated: Files = field(default_factory=dict)
    problem: str | None = None  # why there are no modules

    @cached_property
    def by_output(self) -> dict[str, tuple[Module, Target]]:
        return {
            t.output: (module, t) for module in self.modules for t in (module.main, module.test)
        }

    def needs(self, target: Target) -> list[tuple[Module, Target]]:
        """Return the targets on a target's class path and processor path."""
        outputs = dict.fromkeys(target.options.paths)
        return [self.by_output[path] for path in outputs if path in self.by_output]

    def is_production(self, path: str) -> bool:
        """Tell whether a file goes into some module's production code or resources."""
        return any(m.has_for_production(path) and not _is_inner_test(m, path) for m in self.modules)

    def touched_by(self, paths: set[str]) -> list[Module]:
        """Return the modules that have one of these files, in production code or in tests."""
        return [m for m in self.modules if any(m.main.uses(p) or m.test.uses(p) for p in paths)]

    def reached_by(self, paths: set[str], with_tests: bool = False) -> list[Module]:
        """Return the modules whose production code, or else tests, these files can affect."""
        changed = {m.main.output for m in self.modules if any(map(m.has_for_production, paths))}
        for module in self.modules:  # A library of a library may be on no class path but its own.
            if changed.intersection(module.main.options.paths):
                changed.add(module.main.output)
        return [
            module
            for module in self.modules
            if module.main.output in changed
            or (with_tests and changed.intersection(module.test.options.paths))
        ]

    def with_levels(self, choose: Callable[[int], int]) -> "Build":
        """Return the build with each level of the language replaced by the one chosen for it."""

        def changed(target: Target) -> Target:
            level = choose(target.options.level or self.jdk)
            return replace(target, options=replace(target.options, level=level))

        modules = (replace(m, main=changed(m.main), test=changed(m.test)) for m in self.modules)
        return replace(self, modules=tuple(modules))

    def with_tests_of(self, other: "Build") -> "Build":
        """Return the build with the other's tests. Its production code keeps its own libraries."""

        def combined(module: Module) -> Module:
            if module.test.output not in other.by_output:
                return module
            theirs, test = other.by_output[module.test.output]
            libraries = {own.name for own in module.main.options.class_path}
            paths = [own for own in test.options.class_path if own.name not in libraries]
            paths[1:1] = module.main.options.class_path  # The first is the module's own output.
            options = replace(test.options, jdk=max(self.jdk, other.jdk), class_path=tuple(paths))
            test, properties = (
                replace(test, options=options),
                {**theirs.properties, **module.properties},
            )
            return replace(module, test=test, executions=theirs.executions, properties=properties)

        tests = [module.test for module in other.modules]
        generated = {p: own for p, own in other.generated.items() if any(t.uses(p) for t in tests)}
        modules = tuple(map(combined, self.modules))
        return replace(self, modules=modules, generated={**self.generated, **generated})


def is_source(path: str) -> bool:
    """Tell whether a file is Java to compile. The class path is used, and no modules."""
    return path.endswith(".java") and path.rpartition("/")[2] != "module-info.java"


def _is_inner_test(module: Module, path: str) -> bool:
    """Tell whether a file is in a folder of tests within that of the sources, as in `src/test`."""
    outer = {root.folder for root in module.main.roots}
    inner = (root.folder for root in module.test.roots if root.folder not in outer)
    return any(path.startswith(folder) and folder.startswith(tuple(outer)) for folder in inner)


def class_pattern(pattern: str) -> str:
    """Return one of Surefire's patterns as a regular expression for the path of a class file."""
    if pattern.startswith("%regex["):
        return pattern[7:-1]
    glob = "**/" + re.sub(r"\.(java|class|\*)$", "", pattern).replace(".", "/")
    return rf"{pattern_of(glob).pattern}\.class"


def either(includes: Iterable[str], excludes: Iterable[str]) -> str:
    """Return a regular expression for all that one of `includes` matches, and no exclude."""
    refusals = "".join(f"(?!(?:{pattern})$)" for pattern in excludes)
    return f"{refusals}(?:{'|'.join(includes)})"


def _selects(patterns: tuple[str, ...], name: str) -> bool:
    """Tell whether one of Surefire's patterns matches a class."""
    for pattern in patterns:
        with suppress(re.error, OverflowError):  # Java knows constructs that Python does not.
            if re.fullmatch(class_pattern(pattern), f"{name.replace('.', '/')}.class"):
                return True
    return False
