"""Where to look for the tests that a fix turns from failing to passing."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from agentdebt.code.builds.java.class_files import surface_of
from agentdebt.code.builds.java.compiled import Compiled

_DECLARES_TESTS = re.compile(
    rb"@(\w+\.)*\w*(Test|TestFactory|TestTemplate)\b|\bvoid\s+test\w*\s*\(\s*\)"
)


def top_level(compiled: Compiled, path: str) -> set[str]:
    """Return the names of a source file's top-level classes."""
    files = (name for name in compiled.units[path].classes if name.endswith(".class"))
    return {name[:-6].replace("/", ".") for name in files if "$" not in name and "-" not in name}


def candidates(
    tests: Compiled, changed: set[str], read: Callable[[str], bytes]
) -> Iterator[set[str]]:
    """Yield the likely test classes, and then those to try if none of them decides.

    The likely ones have changed, inherit changed tests, or name a changed file of data. The others
    use a changed helper, or are named after a changed class, as a test committed earlier is.
    """
    sources = {path: read(path) for path in tests.units if path}
    own = changed & sources.keys()
    with_tests = {path for path in own if _DECLARES_TESTS.search(sources[path])}
    data = {PurePosixPath(path).name for path in changed if not path.endswith(".java")}
    likely = own | _with_heirs(tests, with_tests | _naming(data - {"pom.xml"}, sources))
    yield {name for path in likely for name in top_level(tests, path)}

    helpers = {PurePosixPath(path).stem for path in own - with_tests}
    stems = {PurePosixPath(path).stem for path in changed - own if path.endswith(".java")}
    namesakes = {path for path in sources if any(own in PurePosixPath(path).stem for own in stems)}
    others = _with_heirs(tests, _naming(helpers, sources) | namesakes) - likely
    yield {name for path in others for name in top_level(tests, path)}


def _naming(names: set[str], sources: dict[str, bytes]) -> set[str]:
    if not names:
        return set()
    pattern = re.compile("|".join(map(re.escape, names)).encode(errors="replace"))
    return {path for path, source in sources.items() if pattern.search(source)}


def _with_heirs(tests: Compiled, paths: set[str]) -> set[str]:
    """Return the files, and those with a class that extends one of theirs, however indirectly."""
    found, waiting = set(paths), list(paths)
    while waiting:
        names = [name[:-6].encode() for name in tests.units[waiting.pop()].classes]
        for path, unit in tests.units.items():
            if (
                path
                and path not in found
                and any(_extends(own, names) for own in unit.classes.values())
            ):
                found.add(path)
                waiting.append(path)
    return found


def _extends(class_file: bytes, names: list[bytes]) -> bool:
    outer = min(
        names, key=len, default=b"\0\0\0"
    )  # Searching for it is quicker than reading the class.
    return outer in class_file and not set(names).isdisjoint(surface_of(class_file).supertypes)
