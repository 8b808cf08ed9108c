"""Running a module's test classes in a new JVM in the sandbox, and reading its signed report."""

import hashlib
import os
import re
import secrets
import select
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from posixpath import join

from agentdebt.code.builds.checkout import Files
from agentdebt.code.builds.java.description import REPOSITORY
from agentdebt.code.builds.java.javac import Classes, Javac
from agentdebt.code.builds.java.jdks import QUICK_START, install_jdk, own_source, search_path
from agentdebt.code.builds.java.modules import Library, Module, Options, Surefire
from agentdebt.code.builds.sealed import Stopwatch, TestRoom
from agentdebt.code.builds.workbench import CannotJudgeError, Outcomes, name_of
from agentdebt.core.sandbox.sandbox import Launch, Running

_FRAMEWORKS = "JUnit3", "JUnit4", "JUnit5", "TestNg"
_OURS = ".agentdebt"  # the folder of the repository that gets the runner's classes
_HEAP_SHARE = 0.6  # of the memory that the tests may use
_LONGEST_LINE = 1 << 16
_TESTS_PER_CLASS = 30  # A class has the time of so many tests, since it may make up ever more.


class Runner:
    def __init__(self, room: TestRoom, javac: Javac) -> None:
        self._room, self._program = room, cache(partial(compile_runner, javac))

    def run(self, module: Module, files: Files, classes: Sequence[str]) -> Iterator[Outcomes]:
        """Run the classes, and yield each JVM's results. After a crash, another JVM goes on."""
        for surefire in module.executions:
            if own := [name for name in classes if surefire in module.executions_of(name)]:
                yield from self._execute(module, surefire, files, own)

    def _execute(
        self, module: Module, surefire: Surefire, files: Files, left: list[str]
    ) -> Iterator[Outcomes]:
        libraries = libraries_of(module, surefire)
        program = self._program(module.test.options.jdk, frameworks_among(libraries))
        files = {**files, **{f"{_OURS}/{name}": content for name, content in program.items()}}
        while left:
            batch = left if surefire.reuses_jvm else left[:1]
            once = partial(self._run_once, module, surefire, program, batch)
            outcomes = self._room.undisturbed(files, once)
            left = left[len(outcomes.groups) :]
            yield outcomes

    def _run_once(
        self, module: Module, surefire: Surefire, program: Classes, classes: list[str]
    ) -> Outcomes:
        room, key = self._room, secrets.token_hex()
        orders = room.sandbox.give("orders", "\n".join([key, *classes]))
        arguments = [orders, room.sandbox.inside("report"), *parts_of(program)]
        report = _Report(key, room.limits.seconds)
        with (
            room.sandbox.pipe("report") as pipe,  # A test could empty a file.
            room.started(self._launch(module, surefire, arguments)) as running,
        ):
            lateness = report.follow(pipe, running)
            ending = room.ending(ended := running.end())
        if not lateness:
            room.require_unkilled(ended)
        room.require_no_full_disk(report.outcomes.failed.values())
        if not report.outcomes.groups:
            raise CannotJudgeError(f"the JVM for the tests does not start: {ending}")
        return report.closed(lateness or ending)

    def _launch(self, module: Module, surefire: Surefire, arguments: list[str]) -> Launch:
        jdk, libraries = install_jdk(module.test.options.jdk), libraries_of(module, surefire)
        paths = [_OURS, module.test.output, *(own.path for own in libraries)]
        class_path = [join(REPOSITORY, path) for path in (*paths, *surefire.more_class_path)]
        heap = round(1000 * _HEAP_SHARE * self._room.limits.memory_gb)
        own = jvm_arguments(surefire, class_path)
        command = ["/bin/sh", "-c", 'mkdir -p "$0" && cd "$0" && exec "$@"', surefire.folder]
        command += jdk.java, f"-Xmx{heap}m", *own, "agentdebt.Runner", *arguments
        environment = {"JAVA_HOME": str(jdk.home), "TZ": "UTC", **surefire.environment}
        jars = [Path(library.path) for library in libraries if library.path.startswith("/")]
        return Launch(
            command, environment | {"CLASSPATH": search_path(class_path)}, [jdk.prefix, *jars]
        )


def libraries_of(module: Module, surefire: Surefire) -> list[Library]:
    """Return the libraries with which a module's tests run."""
    return [
        own
        for own in module.test.options.class_path
        if not any(fnmatchcase(own.name, _name_in(glob)) for glob in surefire.without)
    ]


def frameworks_among(libraries: list[Library]) -> tuple[Library, ...]:
    return tuple(own for own in libraries if re.search("junit|testng|opentest4j", own.name))


def compile_runner(javac: Javac, jdk: int, frameworks: tuple[Library, ...], *more: str) -> Classes:
    """Compile the runner against the project's own frameworks. A part for another drops out."""
    sources = {f"{_OURS}/{name}.java": own_source(name) for name in ("Runner", *_FRAMEWORKS, *more)}
    options = Options(jdk, arguments=("-proc:none",), class_path=frameworks)
    output = javac.compile_what_compiles(options, sources, {}, {})
    return {name: own for classes in output.classes.values() for name, own in classes.items()}


def parts_of(runner: Classes) -> list[str]:
    """Return the classes by which a compiled runner drives the frameworks that it found."""
    names = [name for name in _FRAMEWORKS if f"agentdebt/{name}.class" in runner]
    return [f"agentdebt.{name}" for name in names if name != "JUnit3" or "JUnit4" not in names]


def jvm_arguments(surefire: Surefire, class_path: list[str]) -> list[str]:
    """Return the arguments of the tests' JVM: ours, and then the build's own."""
    own = [argument for argument in surefire.arguments if _can_be_given(argument, class_path)]
    has_collector = any(re.fullmatch(r"-XX:\+Use\w+GC", argument) for argument in own)
    quick = (flag for flag in QUICK_START if not (has_collector and flag.endswith("GC")))
    # The build may tune another JVM than this, as with `MaxPermSize`.
    return [
        *quick,
        "-XX:+IgnoreUnrecognizedVMOptions",
        f"-Dagentdebt.suite={surefire.pattern}",
        *own,
    ]


def _name_in(glob: str) -> str:
    """Return the `group:artifact` of one of Surefire's patterns for libraries."""
    return ":".join([*glob.split(":"), "*"][:2])


def _can_be_given(argument: str, class_path: list[str]) -> bool:
    """Tell whether the JVM can start with this. An agent for coverage, say, is not there."""
    agent = re.match(r"-javaagent:([^=]*)", argument)
    return not agent or os.path.normpath(agent[1]) in class_path


class _Report:
    """The lines of a report that bear the runner's signature, in their order."""

    def __init__(self, key: str, seconds: float) -> None:
        self.outcomes = Outcomes(cut_short=True)
        self._key, self._lines, self._rest = key.encode(), 0, b""
        self._class, self._seconds, self._watch = "", seconds, Stopwatch()
        # Starting the JVM is the machine's work, and gets a minute whatever the limit.
        self._test_deadline = self._class_deadline = max(seconds, 60)
        self._under_way: set[str] = set()

    def follow(self, pipe: int, running: Running) -> str | None:
        """Read until the JVM ends, or else until its time is up, and then say so."""
        ended = running.fileno()
        while (ready := select.select([pipe, ended], [], [], 0.5)[0]) != [ended]:
            if pipe in ready:
                self._read(os.read(pipe, _LONGEST_LINE))
            if self._watch.seconds() > self._test_deadline:
                return f"it ran for more than {self._seconds:g} seconds"
            if self._watch.seconds() > self._class_deadline:
                return f"its class ran for more than {_TESTS_PER_CLASS * self._seconds:g} seconds"
        return None

    def _read(self, written: bytes) -> None:
        *lines, rest = (self._rest + written).split(b"\n")
        self._rest = rest[-_LONGEST_LINE:]
        for signature, _, line in (line.partition(b" ") for line in lines if line):
            signed = b"%d %s %s" % (self._lines, line, self._key)
            if signature == b64encode(hashlib.sha256(signed).digest()):
                word, *fields = line.split(b" ")
                self._lines += 1
                self._note(word, *(b64decode(field).decode() for field in fields))

    def closed(self, ending: str) -> Outcomes:
        """Return the outcomes. If the runner did not finish, what was under way has failed."""
        if self.outcomes.cut_short:
            for test in self._under_way or [f"{self._class}#"]:
                self.outcomes.record(test, ending)
        return self.outcomes

    def _note(self, word: bytes, name: str, message: str) -> None:
        test = name_of(self._class, name)
        self._test_deadline = self._watch.seconds() + self._seconds
        if word == b"class":
            self._class = name
            self._class_deadline = self._watch.seconds() + _TESTS_PER_CLASS * self._seconds
            self._under_way.clear()
            self.outcomes.groups.add(name)
        elif word == b"done":
            self.outcomes.cut_short = False
        elif word == b"began":
            self._under_way.add(test)
        else:
            if word == b"failed":
                self.outcomes.record(test, message)
            elif word == b"passed" and test in self._under_way:
                self.outcomes.record(test, None)
            self._under_way.discard(test)
