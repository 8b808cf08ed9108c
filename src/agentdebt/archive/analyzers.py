"""The analyzers that a replication does not run."""

import re
from pathlib import Path
from xml.etree import ElementTree

from agentdebt.archive import layout
from agentdebt.code.analyzers.scanners.config import Brought
from agentdebt.study.schema import Study

_BUILT_INTO_PMD = re.compile(r"(category|rulesets)/java/\w+\.xml(/\w+)?")


def taken_analyzers(archived: Study, unpacked: Path) -> dict[str, str]:
    """Those whose values come from the archive, each with the reason."""
    if not archived.projects:
        return {}
    taken = {
        name: "a tool that users bring, under its own licence"
        for name, section in archived.scanners.items()
        if isinstance(section, Brought)
    }
    if "sonarqube" in archived.analyzers and archived.sonarqube.server:
        taken["sonarqube"] = "the study used its authors' own server"
    if "pmd" in archived.analyzers and not _only_picks_rules(unpacked / layout.RULESET):
        taken["pmd"] = "its rule set has code or references of its own, which are not run"
    return taken


def _only_picks_rules(ruleset: Path) -> bool:
    """A rule's class or XPath is a program, and PMD follows a reference to any file or address."""
    try:
        text = ruleset.read_text(encoding="utf-8")
        # In another encoding, PMD could read what is not seen here.
        if "<!DOCTYPE" in text or re.search(r"""(?i)\0|encoding\s*=\s*["'](?!utf-8["'])""", text):
            return False
        elements = list(ElementTree.fromstring(text).iter())
    except (OSError, ValueError, ElementTree.ParseError):
        return False
    for element in elements:
        kind = element.tag.rpartition("}")[2]
        if kind == "rule" and not _BUILT_INTO_PMD.fullmatch(element.get("ref", "")):
            return False
        is_xpath = kind == "property" and "xpath" in element.get("name", "").lower()
        if is_xpath or "class" in element.attrib or kind == "include":
            return False
    return True
