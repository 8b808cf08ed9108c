"""Reading what our extension of Maven says of a build, as Maven's own plugins would read it."""

import codecs
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from posixpath import join, normpath, relpath
from xml.etree.ElementTree import Element
from zipfile import BadZipFile, ZipFile

from agentdebt.code.builds.java.modules import (
    FileSet,
    Library,
    Module,
    Options,
    Resources,
    Surefire,
    Target,
)

REPOSITORY = "/repo"  # where the description has the tree, as the sandbox does

_USUAL_TESTS = "**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"
_NESTED_CLASSES = ("**/*$*",)
# A pattern in a list that commas part. A regular expression may have commas of its own.
_PATTERN = re.compile(r"!?%regex\[.*?\](?=\s*(?:,|$))|[^,\s][^,]*")
# The options with which an older JVM does not start, by the version of Java that brought them.
_NEW_OPTIONS = {
    9: ("--add-", "--illegal-access", "--patch-module"),
    12: ("-Djava.security.manager=allow",),
    17: ("--enable-native-access",),
    23: ("--sun-misc-unsafe-memory-access",),
}
_LENIENT = "-XX:+IgnoreUnrecognizedVMOptions"  # It lets a build with such options run on any Java.
_PROPERTY = re.compile(r"[$@]\{([^}]*)\}")
# The arguments that decide what compiles, or what the classes hold. The others only add warnings.
_ARGUMENT = re.compile(
    r"(?<!\S)(?:(--add-(?:exports|modules))[ =]([^\s=]+)|-parameters|--enable-preview|-A\S+"
    r"|-proc:none|-XDignore\.symbol\.file)"
)
_TOO_NEW = re.compile(r"class file version (\d+)|major\.minor version (\d+)")
_FIRST_MAJOR = 44  # A class file's major version is this much above its version of Java.


def read_modules(description: Element, jdk: int) -> tuple[Module, ...]:
    return tuple(_ModuleReader(own, jdk).module() for own in description.iterfind("module"))


def needed_level(description: Element | None, printed: str) -> int:
    """Return the oldest Java that the sources, libraries, plugins, tests and enforcer allow."""
    levels = [8]
    if description is not None:
        printed += " ".join(own.text or "" for own in description.iter("problem"))
        for module in read_modules(description, 8):
            for options in (module.main.options, module.test.options):
                levels += options.level or 8, *map(_level_of_jar, options.paths)
            strict = (run for run in module.executions if _LENIENT not in run.arguments)
            for argument in (own for run in strict for own in run.arguments):
                levels += (level for level, own in _NEW_OPTIONS.items() if argument.startswith(own))
        ranges = description.iterfind("module/enforcer/settings/rules/requireJavaVersion/version")
        levels += (_level(own.text or "") or 8 for own in ranges)
    levels += (int(new or old) - _FIRST_MAJOR for new, old in _TOO_NEW.findall(printed))
    return max(levels)


class _ModuleReader:
    def __init__(self, described: Element, jdk: int) -> None:
        self._described, self._jdk = described, jdk
        self._folder = described.findtext("folder", REPOSITORY)
        self._given = self._values("given")
        self._properties = self._values("property") | self._given

    def module(self) -> Module:
        main = self._target("main", ())
        test = self._target("test", (Library("", main.output),))
        problems = tuple(own.text or "" for own in self._described.findall("problem"))
        found = self._executions("surefire", "skip", "skipTests")
        # `mvn test` stops before the phases of integration tests.
        tested = [own for own in found if own.get("phase", "") in ("", "test")] or found[:1]
        executions = tuple(map(self._surefire, tested))
        properties = self._values("filter") | self._properties
        return Module(self._inner_folder("."), main, test, executions, properties, problems)

    def _values(self, kind: str) -> dict[str, str]:
        return {own.attrib["name"]: own.text or "" for own in self._described.findall(kind)}

    def _target(self, kind: str, first: tuple[Library, ...]) -> Target:
        is_test = kind == "test"
        # Further executions compile module-info.java or a part for a later Java.
        executions = self._executions(kind, "skip", "skipMain", "multiReleaseOutput")
        settings = min(executions, key=lambda own: self._language(own, is_test)[0])
        scopes = ("compile", "provided", "system", *(("runtime", "test") if is_test else ()))
        libraries = (
            own for own in self._described.findall("library") if own.get("scope") in scopes
        )
        options = Options(
            self._jdk,
            *self._language(settings, is_test),
            self._encoding(settings),
            tuple(self._arguments(settings)),
            first + tuple(self._libraries(libraries)),
            tuple(self._libraries(settings.iterfind("processor"))),
        )
        names = ("testIncludes", "testExcludes") if is_test else ("includes", "excludes")
        globs = [self._all(settings, f"{name}/*") for name in names]
        roots = (self._inner_folder(root) for root in self._all(self._described, f"{kind}/root"))
        output = join(self._folder, self._described.findtext(f"{kind}/output", ""))
        return Target(
            self._path(output).lstrip("/"),
            tuple(FileSet(root, *globs) for root in roots),
            tuple(self._resources(r, output) for r in self._described.findall(f"{kind}/resource")),
            options,
            is_test,
        )

    def _language(self, settings: Element, is_test: bool) -> tuple[int, bool]:
        """Return the level of the language, and whether it is set as a `release`."""

        def first(*names: str) -> tuple[int, bool]:
            for name in names:
                if level := _level(self._one(settings, name, f"maven.compiler.{name}")):
                    return level, name.lower().endswith("release")
            return 0, False

        main = first("release", "source")
        main = main if main[0] else (8, False)
        # A `release` overrides `testSource`, but only from some version of the plugin on.
        tests = first("testRelease", "testSource") if is_test else main
        return tests if tests[0] >= main[0] else main

    def _encoding(self, settings: Element) -> str:
        name = self._one(settings, "encoding", "project.build.sourceEncoding")
        with suppress(LookupError):
            return codecs.lookup(name) and name
        return "UTF-8"

    def _arguments(self, settings: Element) -> Iterator[str]:
        given = [*self._all(settings, "compilerArgs/*"), self._one(settings, "compilerArgument")]
        given += (f"-{own.tag}={own.text}" for own in settings.iterfind("compilerArguments/*"))
        if self._one(settings, "proc", "maven.compiler.proc") == "none":
            given.append("-proc:none")
        for name, argument in (
            ("parameters", "-parameters"),
            ("enablePreview", "--enable-preview"),
        ):
            if self._one(settings, name, f"maven.compiler.{name}") == "true":
                given.append(argument)
        for found in _ARGUMENT.finditer(" ".join(given)):
            if not found[1]:
                yield found[0]
            elif self._jdk > 8:
                yield f"{found[1]}={found[2]}" + "=ALL-UNNAMED" * (found[1] == "--add-exports")
        if processors := self._all(settings, "annotationProcessors/*"):
            yield from ("-processor", ",".join(processors))

    def _libraries(self, described: Iterator[Element]) -> Iterator[Library]:
        for own in described:
            if own.text and not own.text.endswith((".pom", "pom.xml", ".zip", ".so", ".exe")):
                yield Library(own.attrib["name"], self._path(own.text))

    def _resources(self, described: Element, output: str) -> Resources:
        folder = self._inner_folder(self._one(described, "directory"))
        files = FileSet(folder, self._all(described, "include"), self._all(described, "exclude"))
        is_filtered = self._one(described, "filtering") == "true"
        destination = join(output, self._one(described, "targetPath"))
        return Resources(files, relpath(destination, output), is_filtered)

    def _surefire(self, settings: Element) -> Surefire:
        arguments = ["-ea"] * (self._one(settings, "enableAssertions") != "false")
        with suppress(ValueError):  # A quotation is never closed.
            # For Maven, a backslash escapes nothing.
            line = shlex.shlex(self._one(settings, "argLine", "argLine"), posix=True)
            line.whitespace_split, line.escape, line.commenters = True, "", ""
            arguments += list(line)
        arguments += (f"-D{name}={own}" for name, own in self._system_properties(settings).items())
        return Surefire(
            *self._selection(settings),
            normpath(join(self._folder, self._one(settings, "workingDirectory"))),
            tuple(arguments),
            self._named(settings, "environmentVariables"),
            self._all(settings, "classpathDependencyExcludes/*"),
            tuple(map(self._path, self._all(settings, "additionalClasspathElements/*"))),
            self._one(settings, "reuseForks", "reuseForks") != "false"
            and self._one(settings, "forkMode") not in ("always", "pertest"),
        )

    def _system_properties(self, settings: Element) -> dict[str, str]:
        """Return the tests' properties, with the settings that `Runner.java` follows."""
        # The JUnit Platform reads its configuration from the system's properties too.
        configuration = self._one(settings, "properties/configurationParameters")
        found = dict(re.findall(r"(?m)^[ \t]*(\w[\w.-]*)[ \t]*[=:][ \t]*(.*\S)", configuration))
        for own in settings.iterfind("systemProperties/*"):
            name, value = self._one(own, "name"), self._one(own, "value")
            found[name or own.tag] = value if name else self._filled(own.text or "")
        found |= self._named(settings, "systemPropertyVariables") | self._given
        for name in ("groups", "excludedGroups"):
            found[f"agentdebt.{name}"] = self._one(settings, name, name)
        if file := self._one(settings, "systemPropertiesFile", "surefire.systemPropertiesFile"):
            found["agentdebt.properties"] = join(self._folder, file)
        return found | {"basedir": self._folder}

    def _selection(self, settings: Element) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return Surefire's patterns for the classes to include, and for those to exclude."""
        listed = self._patterns(settings, "includes")
        includes = tuple(own.partition("#")[0] for own in listed if not own.startswith("!"))
        refused = (own[1:] for own in listed if own.startswith("!"))
        excludes = *(self._patterns(settings, "excludes") or _NESTED_CLASSES), *refused
        # A file of classes is not read. A test that it leaves out is better run than one missed.
        files = (settings.find(name) for name in ("suiteXmlFiles", "includesFile"))
        if any(own is not None for own in files) or (listed and not includes):
            includes = ("**/*",)
        # A pattern for single methods excludes no class.
        return includes or _USUAL_TESTS, tuple(own for own in excludes if "#" not in own)

    def _patterns(self, settings: Element, name: str) -> list[str]:
        given = self._all(settings, f"{name}/*") or [self._one(settings, name, f"surefire.{name}")]
        return [pattern.strip() for own in given for pattern in _PATTERN.findall(own)]

    def _executions(self, kind: str, *unless: str) -> list[Element]:
        """Return the settings of a goal's executions that are not turned off, the default first."""
        found = self._described.findall(f"{kind}/settings")
        found.sort(key=lambda own: not own.attrib["id"].startswith("default-"))
        active = [own for own in found if all(self._one(own, name) != "true" for name in unless)]
        return active or found or [Element("settings")]

    def _one(self, settings: Element, name: str, property: str = "") -> str:
        """Return a setting, or else the property that is its default."""
        return self._filled(settings.findtext(name) or self._properties.get(property, ""))

    def _all(self, settings: Element, path: str) -> tuple[str, ...]:
        return tuple(
            filter(None, (self._filled(own.text or "") for own in settings.iterfind(path)))
        )

    def _named(self, settings: Element, name: str) -> dict[str, str]:
        return {own.tag: self._filled(own.text or "") for own in settings.iterfind(f"{name}/*")}

    def _filled(self, text: str) -> str:
        """Fill in properties. One that only a plugin such as JaCoCo would set stays empty."""
        once = _PROPERTY.sub(lambda found: self._properties.get(found[1], ""), text)
        return _PROPERTY.sub("", once).strip()

    def _path(self, path: str) -> str:
        """Return a path from the top of the repository, or from the root if it lies outside."""
        whole = normpath(join(self._folder, path))
        return "" if whole == REPOSITORY else whole.removeprefix(f"{REPOSITORY}/")

    def _inner_folder(self, path: str) -> str:
        return f"{own}/" if (own := self._path(path)) else ""


def _level(text: str) -> int | None:
    """Return the version of Java in `1.8`, `17` or the start of a range such as `[11,)`."""
    found = re.match(r"[\[(]?\s*(?:1\.)?(\d+)", text)
    return int(found[1]) if found else None


@cache
def _level_of_jar(path: str) -> int:
    """Return the version of Java for which a jar's first ordinary class was compiled."""
    with suppress(OSError, BadZipFile, StopIteration), ZipFile(path) as jar:
        classes = (name for name in jar.namelist() if name.endswith(".class") and "-" not in name)
        return int.from_bytes(jar.read(next(classes))[6:8]) - _FIRST_MAJOR
    return 8
