"""Loading a whole-repository tool by its name in the registry."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from agentdebt.code.analyzers.registry import SCANNERS
from agentdebt.code.analyzers.scanners.imported import Imported
from agentdebt.code.analyzers.scanners.program import Program
from agentdebt.code.analyzers.scanners.runner import Runner
from agentdebt.code.analyzers.scanners.tool import Tool
from agentdebt.code.analyzers.scanners.user_installed import OwnCopy


def open_tool(name: str, section: Mapping[str, Any]) -> Tool:
    """Return the tool, set up by its section of the study file, which is given as plain values."""
    scanner = resolve_name(SCANNERS[name].scanner)
    if not isinstance(scanner, Program):
        return Runner(name, scanner(section), section["minutes"])
    if section["command"]:
        return Runner(name, OwnCopy(name, scanner, section["command"]), section["minutes"])
    return Imported(name, scanner, Path(section["exports"]), section.get("contents"))
