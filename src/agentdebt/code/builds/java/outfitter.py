"""The kit of a Maven task: the JDK, the base's libraries, and two commands that use them.

Verification's own reading of the build is written down for `Commands.java`, which follows it.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from posixpath import join, normpath

from agentdebt.code.builds.checkout import PUBLISHED, Files, differing, files_of
from agentdebt.code.builds.config import BuildKeys
from agentdebt.code.builds.globs import pattern_of
from agentdebt.code.builds.java import runner
from agentdebt.code.builds.java.compiled import CompiledTree
from agentdebt.code.builds.java.description import REPOSITORY
from agentdebt.code.builds.java.javac import Classes, Javac, install_compiler, javac_arguments
from agentdebt.code.builds.java.jdks import QUICK_START, compile_program, install_jdk, search_path
from agentdebt.code.builds.java.maven import Builds, local_repository
from agentdebt.code.builds.java.modules import (
    PLACEHOLDER,
    Build,
    FileSet,
    Library,
    Module,
    Target,
    either,
)
from agentdebt.code.builds.java.releases import without_releases
from agentdebt.code.builds.java.task_trees import at_another_level, why_the_base_fails
from agentdebt.code.builds.kit import MEMORY, Kit
from agentdebt.code.builds.sealed import install_sandbox, work_folder
from agentdebt.code.builds.workbench import CannotJudgeError, Trees
from agentdebt.code.builds.workshop import Outfitter
from agentdebt.code.sources import Sources
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.progress import counted

_INSTRUCTIONS = """\
You can compile and test the project in the shell. Maven is not available; these commands follow
the project's build in its place, and exit with 0 only if all went well:

- `compile` compiles the code and the tests.
- `run-tests CLASS...` compiles, and runs these test classes. A simple name is enough.
- `run-tests` compiles, and runs the whole suite, which may take many minutes.

Both also take the folder of a module, and write nothing into the working directory. They keep to
the build as it is now, so they heed no change to a POM, nor to a file that code is generated from.
`java` and `javac` work too: CLASSPATH has the libraries, and the classes that were last compiled.
"""

# The paths in the sandbox.
_JDK, _KIT, _WORK = "/opt/jdk", "/opt/toolchain", "/tmp/build"
_COPY = f"{_WORK}/repo"  # Tests run in a copy, since many write beside the sources.
_PROGRAM = "Commands", "Target", "Suite"
# The rest of a JDK's environment has the JDK's sources, and names the folder that it is in.
_OF_THE_JDK = "bin", "jre", "lib"
_COMMAND = """#!/bin/sh
memory=${{{memory}:-8000}}
exec {home}/bin/java {quick} -Xmx$((memory * 15 / 100))m -Xss16m -cp {kit}/classes \\
  agentdebt.Commands {kit} $((memory * 30 / 100)) {name} "$@"
"""

_Value = str | Sequence[str]


def _fetch(sources: Sources, keys: BuildKeys, cache: Path, bases: Iterable[str]) -> None:
    install_sandbox()
    builds = Builds(sources.store, keys, cache)
    for tree in counted(list(dict.fromkeys(bases)), "bases' builds resolved"):
        install_compiler(jdk := builds.of(files_of(sources, tree), alone=True).jdk)
        compile_program(_PROGRAM, jdk)


@contextmanager
def _open(sources: Sources, keys: BuildKeys, folder: Path) -> Iterator[Callable[[Trees], Kit]]:
    with work_folder() as work:
        javac = Javac(sources.store, work / "javac", sealed=True)
        compile_runner = cache(partial(runner.compile_runner, javac))
        builds = Builds(sources.store, keys, folder)

        def kit_of(trees: Trees) -> Kit:
            files = files_of(sources, trees.base)
            build, withheld = without_releases(builds.of(files, alone=True), files)
            if build.problem:
                raise CannotJudgeError(build.problem)
            base = _compiled(javac, build, files)
            # The fix decides only whether there is a kit, and nothing of what it holds.
            if cause := why_the_base_fails(base, differing(files, files_of(sources, trees.human))):
                without = f", without {', '.join(withheld)}, which holds the project's own classes"
                raise CannotJudgeError(cause + without * bool(withheld))
            return _Packer(base.build, compile_runner).kit(withheld)

        try:
            yield kit_of
        finally:
            javac.stop()


def _compiled(javac: Javac, build: Build, files: Files) -> CompiledTree:
    """Return the base, at another level of the language if more of its modules compile there."""

    def errors(tree: CompiledTree) -> list[str]:
        return [str(e) for module in tree.build.modules for e in tree.of(module.main).errors[:1]]

    base = CompiledTree(javac, build, files)
    if not errors(base) or (other := at_another_level(build, errors(base)[0])) == build:
        return base
    return min(base, CompiledTree(javac, other, files), key=lambda tree: len(errors(tree)))


class _Packer:
    """Lays out a build's folder, in which no path tells anything of this machine."""

    def __init__(self, build: Build, compile_runner: Callable[..., Classes]) -> None:
        self._build, self._compile_runner = build, compile_runner
        self._targets = [t for module in build.modules for t in (module.main, module.test)]
        self._numbers = {target.output: str(at) for at, target in enumerate(self._targets)}
        self._jars = {
            own.path: f"lib/{own.name.partition(':')[0]}-{Path(own.path).name}"
            for target in self._targets
            for own in target.options.class_path + target.options.processor_path
            if own.path.startswith("/") and Path(own.path).is_file()
        }
        self._runners: dict[tuple[Library, ...], Classes] = {}

    def kit(self, withheld: list[str]) -> Kit:
        jdk = install_jdk(self._build.jdk)
        home = normpath(join(_JDK, jdk.home.relative_to(jdk.prefix)))
        parts = {f"{_JDK}/{name}": jdk.prefix / name for name in _OF_THE_JDK}
        outputs = (self._classes_of(target) for target in self._targets)
        class_path = search_path([".", *outputs, f"{_KIT}/lib/*"])
        return Kit(
            folders={p: own for p, own in parts.items() if own.is_dir()} | {_KIT: self._pack(home)},
            programs=[f"{_KIT}/bin", f"{home}/bin"],
            environment={"JAVA_HOME": home, "CLASSPATH": class_path},
            trial=["compile", "--help"],
            compiler=f"JDK {self._build.jdk}",
            withheld=withheld,
        )

    def _pack(self, home: str) -> Path:
        """Write the folder unless an equal one is there, and return it."""
        settings = "".join(f"{key}={_escaped(self._inner(own))}\n" for key, own in self._settings())
        files = {"build.properties": settings.encode()}
        for name in ("compile", "run-tests"):
            words = {"memory": MEMORY, "home": home, "quick": " ".join(QUICK_START), "kit": _KIT}
            files[f"bin/{name}"] = _COMMAND.format(name=name, **words).encode()
        program = compile_program(_PROGRAM, self._build.jdk)
        files |= {f"classes/agentdebt/{f.name}": f.read_bytes() for f in program.glob("*/*.class")}
        for at, classes in enumerate(self._runners.values()):
            files |= {f"runners/{at}/{name}": content for name, content in classes.items()}
        for path, content in self._build.generated.items():
            assert isinstance(content, bytes)
            is_text = b"\0" not in content
            files[f"generated/{path}"] = (
                os.fsencode(self._inner(os.fsdecode(content))) if is_text else content
            )

        def write(folder: Path) -> None:
            for name in ("generated", "lib"):
                (folder / name).mkdir(parents=True)
            for path, content in files.items():
                (file := folder / path).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
                file.chmod(0o755 if path.startswith("bin/") else 0o644)
            for jar, path in {path: jar for jar, path in self._jars.items()}.items():
                _link(Path(path), folder / jar)

        identity = [self._jars, {path: content.hex() for path, content in files.items()}]
        return tools.install_once("toolchain", identity, "your cache", write)

    def _settings(self) -> Iterator[tuple[str, _Value]]:
        yield from {"repository": REPOSITORY, "work": _WORK, "copy": _COPY}.items()
        yield "published", f"{PUBLISHED.pattern}.*"
        yield "placeholder", PLACEHOLDER.pattern.decode()
        yield "targets", str(len(self._targets))
        for module in self._build.modules:
            for target in (module.main, module.test):
                own = self._compiling(module, target)
                own |= self._testing(module) if target.is_test else {}
                yield from ((f"{self._numbers[target.output]}.{k}", v) for k, v in own.items())

    def _compiling(self, module: Module, target: Target) -> dict[str, _Value]:
        def places(libraries: Iterable[Library]) -> list[str]:
            known = self._build.by_output
            return [
                self._classes_of(known[path][1]) if path in known else join(REPOSITORY, path)
                for path in self._paths(libraries)
            ]

        options, is_filtered = target.options, any(own.is_filtered for own in target.resources)
        resources = (
            (*_selection(own.files), own.destination, str(own.is_filtered))
            for own in target.resources
        )
        return {
            "module": module.folder,
            "output": target.output,
            "classes": self._classes_of(target),
            "needs": [self._numbers[other.output] for _, other in self._build.needs(target)],
            "sources": [part for root in target.roots for part in _selection(root)],
            "resources": [part for own in resources for part in own],
            "properties": [p for pair in module.properties.items() for p in pair if is_filtered],
            "encoding": options.encoding,
            "javac": javac_arguments(options, sealed=True),
            "classPath": places(options.class_path),
            "processorPath": places(options.processor_path),
        }

    def _testing(self, module: Module) -> dict[str, _Value]:
        surefire = module.executions[0]
        libraries = runner.libraries_of(module, surefire)
        frameworks = runner.frameworks_among(libraries)
        self._runners[frameworks] = self._compile_runner(self._build.jdk, frameworks, "PlainRunner")
        more = (path for path in surefire.more_class_path if not path.startswith("/"))
        paths = [join(REPOSITORY, p) for p in (module.test.output, *self._paths(libraries), *more)]
        environment = {"TZ": "UTC", **surefire.environment}
        settings = {
            "folder": [surefire.folder],
            "java": runner.jvm_arguments(surefire, paths),
            "environment": [part for pair in environment.items() for part in pair],
            "testPath": [f"{_KIT}/runners/{list(self._runners).index(frameworks)}", *paths],
        }
        in_the_copy = partial(re.compile(rf"(?<![\w.-]){REPOSITORY}(?![\w.-])").sub, _COPY)
        return {name: list(map(in_the_copy, own)) for name, own in settings.items()} | {
            "suite": surefire.pattern,
            "frameworks": runner.parts_of(self._runners[frameworks]),
            "reusesJvm": str(surefire.reuses_jvm),
        }

    def _paths(self, libraries: Iterable[Library]) -> list[str]:
        return [own.path for own in libraries if own.path in self._jars or own.path[:1] != "/"]

    def _classes_of(self, target: Target) -> str:
        return f"{_WORK}/{self._numbers[target.output]}-{Path(target.output).name}"

    def _inner(self, value: _Value) -> str:
        """Return a setting with the sandbox's paths. Maven fills in this machine's."""
        text = value if isinstance(value, str) else "".join(f"{own}\0" for own in value)
        for jar, path in self._jars.items():
            text = text.replace(jar, f"{_KIT}/{path}")
        folders = {
            install_jdk(self._build.jdk).prefix: _JDK,
            local_repository(): "/nowhere",
            Path.home(): "/home/agent",
        }
        for folder, inner in folders.items():
            text = re.sub(rf"(?<![\w./>-]){re.escape(str(folder))}(?![\w.-])", inner, text)
        return re.sub(r"[\w./-]*/agentdebt-maven-\w+/tree", REPOSITORY, text)


def _selection(files: FileSet) -> tuple[str, str]:
    """Return a folder, and a regular expression for the paths in it that belong to the set."""
    includes, excludes = ([pattern_of(g).pattern for g in globs] for globs in files[1:])
    return files.folder, either(includes or [".*"], excludes)


def _escaped(text: str) -> str:
    """Return a value as a file of Java's properties has it, whose escapes are those of JSON."""
    return re.sub("^ ", r"\\ ", json.dumps(text)[1:-1])


def _link(file: Path, link: Path) -> None:
    try:
        link.hardlink_to(file.resolve())
    except OSError:
        shutil.copyfile(file, link)


JAVA_OUTFITTER = Outfitter(1, _INSTRUCTIONS, _fetch, _open)
