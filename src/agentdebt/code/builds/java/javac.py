"""A compiler that stays warm, in a sandbox of its own, since annotation processors are code."""

import os
import re
import select
from base64 import b64decode
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from agentdebt.code.builds.checkout import Checkout, Files, read
from agentdebt.code.builds.java.jdks import QUICK_START, compile_program, install_jdk, search_path
from agentdebt.code.builds.java.modules import Library, Options
from agentdebt.code.builds.workbench import CannotJudgeError
from agentdebt.core.git.store import Store
from agentdebt.core.runtime import clock
from agentdebt.core.runtime.disk import require_no_complaint, require_room
from agentdebt.core.runtime.processes import last_words, was_killed
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox.sandbox import Launch, Quota, Running, open_sandbox

PROCESSORS = "META-INF/services/javax.annotation.processing.Processor"

Classes = Mapping[str, bytes]  # by their paths, such as `shop/Cart.class`

_HEAP_MB = 1200
_QUOTA = Quota(memory_gb=1.7, disk_gb=2, printed_mb=100, pause=2)
_MINUTES = 10
_SOURCES_PER_JVM = 30_000  # A JVM that javac has used for long fills its heap, and slows down.
_RECENT_SOURCES = 4096
# Javac is to go on after an error, and name every file that has one. JDK 8 has another name for it.
_ALL_ERRORS = (
    "-Xmaxerrs",
    "100000",
    "-XDshould-stop.ifError=FLOW",
    "-XDshouldStopPolicyIfError=FLOW",
)
_SYNTAX = re.compile(
    r"err\.expected|illegal\.(start|char|esc|dot|line|unicode|underscore)|premature\.eof|unclosed"
    r"|not\.stmt|\.without\.|invalid\.meth\.decl|as\.identifier|not\.supported\.in\.source|malformed"
    r"|class\.(method\.or\.field|public\.should)|statement\.not|empty\.char|preview\.feature"
    r"|orphaned"
)
_UNKNOWN_NAME = re.compile(r"cant\.(resolve|access|apply)|doesnt\.exist|static\.imp|not\.override")

_NO_PROCESSORS = "its annotation processors were not run, since the sandbox cannot be set up"


class Error(NamedTuple):
    path: str  # empty if it is in none of the given sources
    line: int
    code: str
    message: str

    def __str__(self) -> str:
        message = re.sub(r"\s*\n\s*", "; ", re.sub(" +", " ", self.message))
        return f"{self.path}:{self.line}: {message}" if self.path else message

    @property
    def is_of_syntax(self) -> bool:
        return bool(_SYNTAX.search(self.code))

    @property
    def may_lack_a_library(self) -> bool:
        return bool(_UNKNOWN_NAME.search(self.code))


class Output(NamedTuple):
    """Either each source's classes, or errors. What processors make is under an empty path."""

    classes: dict[str, dict[str, bytes]]
    errors: list[Error]


def read_answer(answer: bytes, paths: Mapping[str, str]) -> Output:
    """Read what `Compiler.java` says of the sources at these paths, or raise a `ValueError`."""

    def text(field: bytes) -> str:
        return b64decode(field, validate=True).decode(errors="replace")

    output = Output(defaultdict(dict), [])
    for line in answer.splitlines():
        match line.split(b" "):
            case b"file", source, name, content:
                classes = output.classes[paths.get(text(source), "")]
                classes[text(name)] = b64decode(content, validate=True)
            case b"error", source, number, code, message:
                path = paths.get(text(source), "")
                output.errors.append(Error(path, int(text(number)), text(code), text(message)))
            case b"crash", cause:
                raise ValueError(text(cause))
            case other if other != [b"done"]:
                raise ValueError("its answer is garbled")
    return output


def install_compiler(jdk: int) -> Path:
    return compile_program(["Compiler"], jdk)


def javac_arguments(options: Options, sealed: bool) -> list[str]:
    """Return javac's arguments, but for its paths and the encoding."""
    arguments = ["-g", "-nowarn", *_ALL_ERRORS, *options.language(), *options.arguments]
    if not sealed:
        return [*arguments, "-proc:none"]
    # From JDK 23 on, javac no longer looks for processors unasked.
    return arguments + ["-proc:full"] * (options.jdk >= 23 and "-proc:none" not in arguments)


def has_processors(options: Options, classes: Classes) -> bool:
    """Tell whether the build has javac run annotation processors."""
    if "-proc:none" in options.arguments:
        return False
    searched = options.processor_path or options.class_path
    return _may_have_own_processors(options, classes) or any(
        _offers_processors(library.path) for library in searched
    )


def _may_have_own_processors(options: Options, classes: Classes) -> bool:
    return PROCESSORS in classes or "-processor" in options.arguments


@cache
def _offers_processors(jar: str) -> bool:
    return PROCESSORS in names_in(jar)


def names_in(jar: str) -> list[str]:
    """Return the names of a jar's files, or none if the path is not of a jar."""
    try:
        with ZipFile(jar) as opened:
            return opened.namelist()
    except (OSError, BadZipFile):
        return []


class Javac:
    """Compiles sources against classes and jars. Unless it is sealed, it runs no processor."""

    def __init__(self, store: Store, folder: Path, sealed: bool) -> None:
        self._sealed, self._given = sealed, folder / "given"
        # Every patch of a task searches the same sources for the names that it changes.
        self.read = lru_cache(_RECENT_SOURCES)(partial(read, store))
        self._sources = Checkout(store, self._given / "sources")
        self._classes = Checkout(store, self._given / "classes")
        (folder / "sandbox").mkdir()
        self._sandbox, self._log = open_sandbox(folder / "sandbox", sealed), folder / "log"
        self._stack = ExitStack()
        self._running: Running | None = None
        self._jdk, self._mounts, self._compiled = 0, set[Path](), 0

    def compile(self, options: Options, sources: Files, classes: Classes, more: Files) -> Output:
        """Compile the sources. `more` are the other files that javac needs, such as jars."""
        if not sources:
            return Output({}, [])
        self._sources.show({**more, **sources})
        self._classes.show(classes)
        arguments = javac_arguments(options, self._sealed)
        paths = {str(self._sources.folder / path): path for path in sorted(sources)}
        request = [options.encoding, self._joined(options.class_path, more)]
        request.append(self._joined(options.processor_path, more) if options.processor_path else "")
        request += str(len(arguments)), *arguments, *paths
        (self._given / "request").write_bytes(b"".join(os.fsencode(own) + b"\0" for own in request))
        if self._compiled > _SOURCES_PER_JVM:
            self.stop()
        self._start(options)
        self._compiled += len(sources)
        answer = self._answer(may_run_the_patch=_may_have_own_processors(options, classes))
        try:
            output = read_answer(answer, paths)
        except ValueError as error:
            raise self._gives_up(str(error)[:400]) from None
        errors = [e._replace(message=self._without_our_paths(e.message)) for e in output.errors]
        output = output._replace(errors=errors)
        if output.errors:
            self._require_room(" ".join(error.message for error in output.errors))
            is_unsure = not self._sealed and has_processors(options, classes)
            if is_unsure and not output.errors[0].is_of_syntax:
                raise CannotJudgeError(f"{_NO_PROCESSORS}. Without them: {output.errors[0]}")
        if _may_have_own_processors(options, classes):  # A patch's may leave something in the JVM.
            self.stop()
        return output

    def compile_what_compiles(
        self, options: Options, sources: Files, classes: Classes, more: Files
    ) -> Output:
        """Return the classes of as many sources as compile, and the errors of the rest."""
        left, errors = dict(sources), []
        while (output := self.compile(options, left, classes, more)).errors:
            found = [error for error in output.errors if error.path]
            errors += found or [output.errors[0]._replace(path=path) for path in left]
            for error in errors:
                left.pop(error.path, None)
        return Output(output.classes, errors)

    def stop(self) -> None:
        self._running = None
        self._stack.close()

    def _joined(self, libraries: tuple[Library, ...], more: Files) -> str:
        """Return a search path. The outputs of other modules all lie in the folder of classes."""
        paths = (own.path for own in libraries if own.path.startswith("/") or own.path in more)
        jars = (self._sources.folder / path for path in paths)
        return search_path((self._classes.folder, *jars))

    def _start(self, options: Options) -> None:
        """Start the JVM, unless one runs that has this JDK and sees these jars."""
        jars = {Path(path) for path in options.paths if path.startswith("/")}
        # Where the jars are Maven's, one JVM sees them all, and so serves every build.
        mounts = {
            next((p for p in jar.parents if p.name == "maven-repository"), jar) for jar in jars
        }
        if self._running and self._jdk == options.jdk and mounts <= self._mounts:
            return
        self.stop()
        self._jdk, self._mounts, self._compiled = options.jdk, self._mounts | mounts, 0
        jdk, program, sandbox = (
            install_jdk(options.jdk),
            install_compiler(options.jdk),
            self._sandbox,
        )
        sandbox.renew()
        self._signals = self._stack.enter_context(sandbox.pipe("signals"))
        self._answers = self._stack.enter_context(sandbox.pipe("answers"))
        command = [
            jdk.java,
            *QUICK_START,
            f"-Xmx{_HEAP_MB}m",
            "-Xss16m",
            "-XX:+ExitOnOutOfMemoryError",
        ]
        command += (
            f"-Djava.io.tmpdir={sandbox.inside('')}",
            "-cp",
            str(program),
            "agentdebt.Compiler",
        )
        command += (
            str(self._given / "request"),
            sandbox.inside("signals"),
            sandbox.inside("answers"),
        )
        launch = Launch(command, {}, [jdk.prefix, program, self._given, *sorted(self._mounts)])
        self._running = self._stack.enter_context(sandbox.started(launch, self._log, _QUOTA))

    def _answer(self, may_run_the_patch: bool) -> bytes:
        assert self._running
        os.write(self._signals, b"\n")
        answer, deadline = bytearray(b"\n"), clock.awake() + 60 * _MINUTES
        while not answer.endswith(b"\ndone\n"):
            ready, _, _ = select.select([self._answers, self._running.fileno()], [], [], 1)
            if clock.awake() > deadline or len(answer) > _HEAP_MB * 500_000:
                raise self._gives_up(f"it went on for over {_MINUTES} minutes")
            if self._answers in ready:
                answer += os.read(self._answers, 1 << 16)
            elif ready:
                report = self._running.end()
                if was_killed(report.status) and not (report.limit or may_run_the_patch):
                    raise UserError(
                        "the compiler was killed, perhaps for want of memory; run again"
                    )
                raise self._gives_up(report.limit or last_words(self._log))
        return bytes(answer[1:])

    def _gives_up(self, cause: str) -> CannotJudgeError:
        self.stop()
        self._require_room(cause)
        return CannotJudgeError(f"the compiler gave up: {self._without_our_paths(cause)}")

    def _require_room(self, said: str) -> None:
        require_room(self._given)
        require_no_complaint(said, self._given, enough=_QUOTA.disk_gb * 1e9)

    def _without_our_paths(self, message: str) -> str:
        for folder in (self._sources.folder, self._classes.folder, *self._mounts):
            message = message.replace(f"{folder}/", "")
        return message
