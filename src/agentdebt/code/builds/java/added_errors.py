"""What javac can tell without a usable build: whether a patch adds errors that its base lacks.

Libraries are then missing, so an error counts only where a missing library cannot have caused it.
"""

import re
from collections import Counter
from functools import cached_property
from pathlib import PurePosixPath

from agentdebt.code.builds.checkout import Entry
from agentdebt.code.builds.java.javac import Error, Javac, has_processors
from agentdebt.code.builds.java.modules import Build, Options, is_source
from agentdebt.code.builds.workbench import Compilation
from agentdebt.code.sources import Source, Sources

_OF_IMPORTS = re.compile(r"doesnt\.exist|static\.imp|cant\.access|location: package")
# These do not name the class whose missing constant, enum or exception has caused them.
_OF_ANY_CLASS = re.compile(
    r"const\.(expr\.)?req|must\.be\.constant|enum\.(req|label)|err\.except\."
)
_SYMBOL = re.compile(r"symbol: +(?:class|variable) (\w+)")
# Where a file names the classes whose members it can use as its own.
_SUPERTYPES = re.compile(
    r"\b(?:extends|implements|import\s+static|new(?=[^{;]*\)\s*\{))\b([^{;(]*)"
)


class AddedErrors:
    """Compiles all production code at once, with whichever libraries the build could name."""

    def __init__(self, sources: Sources, base: str, build: Build, javac: Javac) -> None:
        self._sources, self._base, self._javac = sources, base, javac
        paths = (own for module in build.modules for own in module.main.options.class_path)
        jars = tuple(dict.fromkeys(own for own in paths if own.path.startswith("/")))
        self._options = Options(build.jdk, arguments=("-proc:none",), class_path=jars)
        # No processor is run, and what one makes may be missed anywhere.
        self._lacks_processors = any(has_processors(m.main.options, {}) for m in build.modules)

    def compile(self, tree: str) -> Compilation:
        changes = self._sources.changes(self._base, tree)
        changed = {s.path for change in changes for s in change.sides if s.role == "production"}
        if not changed:
            return Compilation(True)
        unreadable, old = self._of_the_base
        written = [change.after for change in changes if change.after]
        kept = [source for source in self._sources.of(self._base) if source.path not in changed]
        new = self._errors(kept + written, unreadable)
        surplus = Counter(error[2:] for error in new) - Counter(error[2:] for error in old)
        added = [error for error in new if error[2:] in surplus]
        added.sort(key=lambda error: error.path not in changed)
        doubtful = self._doubtful(kept + written, old + list(filter(_is_of_imports, added)))
        for error in added:
            if error.is_of_syntax or not self._may_be_false(error, doubtful, kept + written):
                return Compilation(False, error=str(error))
        if added:
            return Compilation(None, error=str(added[0]))
        return Compilation(True if changed.isdisjoint(unreadable) else None)

    def _may_be_false(self, error: Error, doubtful: set[str], files: list[Source]) -> bool:
        """Tell whether the error may be gone once the missing classes are there."""
        if self._lacks_processors or doubtful & {_stem(error.path), *_words(error.message)}:
            return True
        # JDK 8 takes the constant of a missing enum for an unknown variable.
        source = "".join(self._text(file) for file in files if file.path == error.path)
        labels = set(re.findall(r"\bcase\s+(\w+)", source))
        is_a_label = not labels.isdisjoint(_SYMBOL.findall(error.message))
        return bool(doubtful and (is_a_label or _OF_ANY_CLASS.search(error.code)))

    @cached_property
    def _of_the_base(self) -> tuple[set[str], list[Error]]:
        """Return the base's files that this JDK cannot parse, and its errors without them."""
        files, unreadable = self._sources.of(self._base), set[str]()
        while True:
            errors = self._errors(files, unreadable)
            if not (more := {error.path for error in errors if error.is_of_syntax} - unreadable):
                return unreadable, errors
            unreadable |= more

    def _errors(self, files: list[Source], without: set[str]) -> list[Error]:
        chosen = (f for f in files if f.role == "production" and f.path not in without)
        sources = {f.path: Entry("100644", f.blob) for f in chosen if is_source(f.path)}
        return self._javac.compile(self._options, sources, {}, {}).errors

    def _doubtful(self, files: list[Source], errors: list[Error]) -> set[str]:
        """Return the classes that are missing or refer to a missing one, and their subclasses."""
        names = {_stem(error.path) for error in errors} | set(map(_stem, self._of_the_base[0]))
        names |= {name for error in errors for name in _SYMBOL.findall(error.message)}
        parents = {}
        for file in files if names else ():
            parents[_stem(file.path)] = _words(" ".join(_SUPERTYPES.findall(self._text(file))))
        while more := {own for own, above in parents.items() if above & names} - names:
            names |= more
        return names

    def _text(self, file: Source) -> str:
        return self._sources.read(file.blob).decode(errors="replace")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _is_of_imports(error: Error) -> bool:
    return bool(_OF_IMPORTS.search(f"{error.code} {error.message}"))


def _stem(path: str) -> str:
    return PurePosixPath(path).stem
