"""Asking Maven about each distinct set of the history's build files, once.

This is the only step that reaches a repository of packages, and it never sees a model's patch.
"""

import os
import re
import shlex
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import platformdirs
from filelock import FileLock

from agentdebt.code.builds.checkout import Checkout, Entry, Files, read
from agentdebt.code.builds.config import JDKS, BuildKeys
from agentdebt.code.builds.java.build_files import build_files
from agentdebt.code.builds.java.description import REPOSITORY, needed_level, read_modules
from agentdebt.code.builds.java.jdks import (
    QUICK_START,
    compile_program,
    install_jdk,
    jdk_for,
    search_path,
)
from agentdebt.code.builds.java.modules import Build
from agentdebt.code.builds.java.stand_ins import named_earlier
from agentdebt.core.git.store import Store
from agentdebt.core.runtime import processes, tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.disk import remove, require_no_complaint, require_room
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError

_VERSION = 2  # Raise it when the same build files would get another description.
_EMPTY_POM = b"""<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>
<groupId>agentdebt</groupId><artifactId>empty</artifactId><version>1</version></project>"""
_EXTENSION = "Describe", "Artifacts", "Generators"
_DOWNLOAD_FAILED = re.compile(r"agentdebt: download failed: (.*)")
_NEVER_RELEASED = re.compile(r"agentdebt: never released: (\S+)")
_INHERITED = re.compile(r"PATH|HOME|MAVEN_(OPTS|ARGS)|(JDK_JAVA|JAVA_TOOL)_OPTIONS|(?i:\w+_proxy)")
# Before 3.9, Maven parted the options of maven.config at any space, and since then at lines' ends.
_CONFIGURED = re.compile(
    rb"(?<!\S)(?:(-D|--define[=\s])|-P|--activate-profiles[=\s])\s*"
    rb'((?:"[^"\n]*"|\S)+(?: +[^-\s]\S*)*)'
)
# What a missing or damaged zip file raises depends on which of its bytes are wrong.
_DAMAGED = OSError, BadZipFile, EOFError, KeyError, RuntimeError, ValueError, zlib.error
_PROBLEM = b"<problem>"  # in a description, as when the program of a generator was killed
_MINUTES = 60
_LARGEST_GENERATED = 20_000_000


class _Answer(NamedTuple):
    """What one run of Maven left."""

    jdk: int
    description: bytes  # empty if Maven could not read the build
    printed: str
    generated: dict[str, bytes]

    @property
    def error(self) -> str:
        # The JVM repeats its options, which may hold a proxy's password.
        lines = [line for line in self.printed.splitlines() if "Picked up " not in line]
        errors = [line[8:] for line in lines if line.startswith(("[ERROR] ", "[FATAL] "))]
        return " ".join(" ".join(errors or lines).split())[:600]


class Builds:
    """The builds of one project's history, kept in a folder of the cache."""

    def __init__(self, store: Store, keys: BuildKeys, cache: Path) -> None:
        self._store, self._keys, self._cache = store, keys, cache

    def of(self, files: Files, alone: bool = False) -> Build:
        """Return the build of a tree of the history. Never give it a model's tree.

        Trees with the same build files share what was generated from the first of them, which may
        be a later one. With `alone`, it is generated from this very tree.
        """
        pom = _top_pom(files)
        if self._keys.command or not pom:
            return Build(self._keys.jdk or JDKS[-1], problem="the base has no pom.xml at its top")
        is_whole = alone and self.of(files).generated
        deciding = dict(files) if is_whole else build_files(self._store, files)
        file = self._cache / f"{value_hash([_VERSION, self._keys.jdk, deciding])[:32]}.zip"
        if build := _load(file):
            return build
        self._cache.mkdir(parents=True, exist_ok=True)
        with FileLock(lock := file.with_suffix(".lock")):
            if not _load(file):
                _save(self._describe(files, pom), file)
            lock.unlink(missing_ok=True)  # Nothing needs it now, and a quota would count it.
        build = _load(file)
        assert build
        return build

    def _describe(self, files: Files, pom: str) -> _Answer:
        """Run Maven on newer and newer JDKs, until one is as new as the build turns out to need."""
        jdk, used = self._keys.jdk or JDKS[0], ""
        while True:
            answer = _run_maven(self._store, files, pom, jdk, used)
            unreleased, top = _NEVER_RELEASED.findall(answer.printed), files[pom]
            if unreleased and not used and isinstance(top, Entry):
                used = ",".join(named_earlier(self._store, pom, top.blob, unreleased)) or "none"
                continue
            if not answer.description:
                self._require_a_working_maven(jdk)
            if not answer.description or _PROBLEM in answer.description:
                answer = _run_maven(self._store, files, pom, jdk, used)  # The fault may be over.
            described = _parsed(answer.description) if answer.description else None
            needed = jdk_for(needed_level(described, answer.printed))
            if self._keys.jdk or needed <= jdk:
                return answer
            jdk = needed

    def _require_a_working_maven(self, jdk: int) -> None:
        """Raise if Maven fails even on an empty project, which is no fault of the history's."""
        answer = _run_maven(self._store, {"pom.xml": _EMPTY_POM}, "pom.xml", jdk)
        if not answer.description:
            raise UserError(
                f"Maven does not run on JDK {jdk} ({answer.error}); check MAVEN_OPTS, "
                "JAVA_TOOL_OPTIONS and ~/.m2/settings.xml, and run again"
            )


def _parsed(description: bytes) -> ElementTree.Element:
    """Parse XML without namespaces, as Maven does. POMs have tags such as `<Xlint:unchecked/>`."""
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(description, True)
    return builder.close()


def _top_pom(files: Files) -> str | None:
    """Return the POM nearest to the top, unless there are several."""
    poms = sorted((p.count("/"), p) for p in files if p.rpartition("/")[2] == "pom.xml")
    return poms[0][1] if poms and all(depth > poms[0][0] for depth, _ in poms[1:]) else None


def _save(answer: _Answer, file: Path) -> None:
    with ZipFile(draft := file.with_suffix(".partial"), "w", ZIP_DEFLATED) as saved:
        for path, content in answer.generated.items():
            saved.writestr(f"generated/{path}", content)
        # These come last, so that they are missed if damage ends the list of files early.
        saved.writestr("jdk", str(answer.jdk))
        saved.writestr("description", answer.description)
        saved.writestr("error", answer.error)
    draft.rename(file)


def _load(file: Path) -> Build | None:
    """Return a saved build, or None if it or one of its libraries is missing or damaged."""
    try:
        with ZipFile(file) as saved:
            parts = {name: saved.read(name) for name in saved.namelist()}
        jdk, description, error = map(parts.pop, ("jdk", "description", "error"))
    except _DAMAGED:
        return None
    if not description:
        return Build(int(jdk), problem=f"Maven cannot read the build: {error.decode()}")
    described = _parsed(description)
    jars = {own.text or "" for name in ("library", "processor") for own in described.iter(name)}
    if any(f"/{local_repository().name}/" in jar and not Path(jar).exists() for jar in jars):
        return None
    generated = {name.removeprefix("generated/"): content for name, content in parts.items()}
    return Build(int(jdk), read_modules(described, int(jdk)), generated)


def _run_maven(store: Store, files: Files, pom: str, jdk: int, used: str = "") -> _Answer:
    """Describe a build. `used` lists the releases that are preferred as stand-ins."""
    scratch = Path(tempfile.mkdtemp(prefix="agentdebt-maven-")).resolve()
    try:
        # The rest of .mvn names extensions and options that belong to another Maven or JDK.
        shown = {p: own for p, own in files.items() if ".mvn/" not in p}
        for path in (p for p in files if p.endswith(".mvn/maven.config")):
            shown[path] = _properties_and_profiles(read(store, files[path]))
        Checkout(store, tree := scratch / "tree").show(shown)
        printed = _wait_for_maven(scratch, tree / pom, jdk, used).replace(str(tree), REPOSITORY)
        written = scratch / "description"
        description = written.read_bytes() if written.exists() else b""
        require_no_complaint(printed + description.decode(errors="replace"), scratch)
        if failed := _DOWNLOAD_FAILED.search(printed):
            raise UserError(
                f"Maven could not download what the build needs ({failed[1].strip()}); check the "
                "network and the mirror in ~/.m2/settings.xml, and run again"
            )
        description = description.replace(os.fsencode(tree), REPOSITORY.encode())
        return _Answer(jdk, description, printed, dict(_generated(tree, shown)))
    finally:
        remove(scratch)


def _properties_and_profiles(config: bytes) -> bytes:
    """Return a maven.config without the options that belong to its authors' machines."""
    found = _CONFIGURED.findall(re.sub(rb"(?m)^#.*", b"", config))
    return b"".join(b"-%s%s\n" % (b"D" if is_property else b"P", own) for is_property, own in found)


def _wait_for_maven(scratch: Path, pom: Path, jdk: int, used: str) -> str:
    """Run Maven with our extension, and return what it printed."""
    maven, extension = _install_maven()
    (repository := local_repository()).mkdir(parents=True, exist_ok=True)
    options = [*QUICK_START, f"-Djava.io.tmpdir={scratch}", *tools.java_trust(maven)]
    environment = _inherited() | {"JAVA_HOME": str(install_jdk(jdk).home), "LANG": "C.UTF-8"}
    # These options come before MAVEN_OPTS, so a trust store that the user names there wins.
    given = environment.get("JAVA_TOOL_OPTIONS", "")
    environment["JAVA_TOOL_OPTIONS"] = f"{shlex.join(options)} {given}"
    command: list[str | Path] = [*_confined(scratch, repository), maven / "bin/mvn", "-B", "-q"]
    properties = {
        "maven.repo.local": repository,
        "maven.ext.class.path": extension,
        "agentdebt.description": scratch / "description",
        "agentdebt.used": used or "none",
        # Several jobs may download at once.
        "aether.syncContext.named.factory": "file-lock",
        "aether.syncContext.named.nameMapper": "file-gav",
        "aether.syncContext.named.time": 900,
    }
    command += *(f"-D{name}={own}" for name, own in properties.items()), "--file", pom, "validate"
    with (
        (log := scratch / "log").open("wb") as output,
        processes.started(
            command, cwd=pom.parent, env=environment, stdout=output, stderr=output
        ) as mvn,
    ):
        try:
            status = mvn.wait(60 * _MINUTES)
        except subprocess.TimeoutExpired:
            raise UserError(
                f"Maven took over {_MINUTES} minutes to read a build; run again"
            ) from None
    require_room(scratch, repository)
    printed = log.read_text(errors="replace")
    if processes.was_killed(status):
        raise UserError("Maven was killed, perhaps for want of memory; run again")
    if status not in (0, 1):
        said = _Answer(jdk, b"", printed, {}).error
        raise UserError(f"Maven ended with status {status}: {said}; run again")
    return printed


def _inherited() -> dict[str, str]:
    """Return the variables that Maven needs. A build could copy any other into its resources."""
    settings = Path.home() / ".m2/settings.xml"
    text = settings.read_text(errors="replace") if settings.is_file() else ""
    named = re.findall(r"\$\{env\.(\w+)\}", text)
    return {n: own for n, own in os.environ.items() if _INHERITED.fullmatch(n) or n in named}


def _confined(*writable: Path) -> list[str]:
    """Return the command that keeps a build from writing elsewhere, if this machine allows it."""
    words = [str(tools.install(WORKFLOW / "envs/sandbox.yaml") / "bin/bwrap"), "--unshare-user"]
    words += "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev"
    for folder in map(str, writable):
        words += "--bind", folder, folder
    return [] if subprocess.run([*words, "true"], capture_output=True).returncode else words


@cache
def _install_maven() -> tuple[Path, str]:
    """Return Maven's environment, and the class path of our extension."""
    maven = tools.install(WORKFLOW / "envs/maven.yaml")
    libraries = sorted((maven / "bin/mvn").resolve().parents[1].glob("lib/*.jar"))

    def list_components(folder: Path) -> None:
        (index := folder / "META-INF/sisu/javax.inject.Named").parent.mkdir(parents=True)
        index.write_text("".join(f"agentdebt.{name}\n" for name in _EXTENSION))

    classes = compile_program(_EXTENSION, JDKS[0], libraries)
    index = tools.install_once("components", _EXTENSION, "conda-forge", list_components)
    return maven, search_path((classes, index))


def local_repository() -> Path:
    """Return our own local repository. In the user's, what they installed would change a result."""
    return platformdirs.user_cache_path("agentdebt") / "maven-repository"


def _generated(tree: Path, given: Files) -> Iterator[tuple[str, bytes]]:
    for folder, _, names in os.walk(tree):
        for file in (Path(folder, name) for name in names):
            is_new = (path := str(file.relative_to(tree))) not in given and not file.is_symlink()
            if is_new and file.is_file() and file.stat().st_size <= _LARGEST_GENERATED:
                yield path, file.read_bytes()
