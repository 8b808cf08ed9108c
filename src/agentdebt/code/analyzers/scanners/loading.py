"""Loading a whole-repository tool by its name in the registry."""

import json
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from agentdebt.code.analyzers.registry import SCANNERS
from agentdebt.code.analyzers.scanners.brought import Program
from agentdebt.code.analyzers.scanners.imported import ImportedExports
from agentdebt.code.analyzers.scanners.runner import ScanRunner
from agentdebt.code.analyzers.scanners.user_installed import UserInstalled
from agentdebt.core.runtime.user_messages import UserError


def open_tool(name: str, section: Mapping[str, Any]) -> ScanRunner | ImportedExports:
    """Return the tool, set up by its section of the study file, which is given as plain values."""
    scanner = resolve_name(SCANNERS[name].scanner)
    if not isinstance(scanner, Program):
        return ScanRunner(name, scanner(section), section["minutes"])
    if command := section["command"]:
        return ScanRunner(name, UserInstalled(name, scanner, command), section["minutes"])
    return ImportedExports(name, scanner, Path(section["exports"]), section.get("contents"))


def require_as_noted(name: str, settings: Mapping[str, Any], noted: Path) -> None:
    """Refuse to go on if a tool's settings differ from those that the rule `scanner` noted."""
    if json.loads(json.dumps(settings)) != json.loads(noted.read_bytes()):
        raise UserError(
            f"the version or settings of {name} have changed since this study began, and "
            f"values of both kinds would be mixed; delete {noted} to measure all anew"
        )
