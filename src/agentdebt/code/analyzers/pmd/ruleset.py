"""Whether a PMD rule set is safe to run, though a stranger wrote it."""

import re
from pathlib import Path
from xml.etree import ElementTree

_BUILT_INTO_PMD = re.compile(r"(category|rulesets)/java/\w+\.xml(/\w+)?")


def only_picks_rules(ruleset: Path) -> bool:
    """Return whether the file does nothing but choose among PMD's own rules.

    A rule's class or XPath is a program, and PMD follows a reference to any file or address.
    """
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
