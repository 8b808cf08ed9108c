"""The files of a tree that decide its Maven build."""

import os
import re

from agentdebt.code.builds.checkout import Content, Files, read
from agentdebt.core.git.store import Store

_GRAMMARS = r"\.(jjt?|g4?|j?flex|cup|proto|thrift|av(sc|dl|pr)|xjb|wsdl)$"
_BUILD_FILE = re.compile(
    r"(^|/)(pom\.xml$|\.mvn/maven\.config$|src/(main|test)/java-templates/)"
    r"|(^|/)src/main/(?!java\d*/|resources|webapp/|javadoc/|assembly/).*(?<!\.java)$"
    r"|(^|/)src/main/resources/.*(\.xsd|(?i:openapi|swagger|schema).*\.(json|ya?ml))$"
    rf"|\.java\.\w+$|{_GRAMMARS}"
)
# A POM may name a file of properties for its resources, and a parent's or a module's POM.
_NAMED = re.compile(r"<filter>([^<>]*)</|<(?:relativePath|module)>([^<>]*\.xml)\s*</")
_PROPERTY = re.compile(r"\$\{[^}]*\}")
# What comes before the part of a path that is the same from every folder.
_WAY_THERE = re.compile(r"^(?:.*\.\./|\./|\$\{[^}]*\}/)*")


def build_files(store: Store, files: Files) -> dict[str, Content]:
    """Return the POMs, the files that they name, and what sources are generated from."""
    found = {path: files[path] for path in files if _BUILD_FILE.search(path)}
    poms = [path for path in found if path.endswith("pom.xml")]
    while patterns := {own for pom in poms for own in _named_by(read(store, files[pom]))}:
        is_named = re.compile(rf"(^|/)({'|'.join(patterns)})$").search
        named = {path: files[path] for path in files if path not in found and is_named(path)}
        found |= named
        poms = [path for path in named if path.endswith(".xml")]
    return found


def is_grammar(path: str) -> bool:
    """Tell whether a generator would pick up this file unasked, as it does a new grammar."""
    return "/src/main/" in f"/{path}" and bool(re.search(_GRAMMARS, path))


def _named_by(pom: bytes) -> list[str]:
    """Return a pattern for the end of each path that a POM names. A property stands for any name.

    A path that is nothing but a property has none, since it would fit every file.
    """
    paths = ("".join(own).strip().replace("\\", "/") for own in _NAMED.findall(os.fsdecode(pom)))
    parted = (_PROPERTY.split(_WAY_THERE.sub("", path)) for path in paths)
    return ["[^/]*".join(map(re.escape, parts)) for parts in parted if any(parts)]
