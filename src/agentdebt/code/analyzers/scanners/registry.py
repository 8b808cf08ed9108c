"""The whole-repository tools, by their names in a study file."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.scanners.ck import Ck
from agentdebt.code.analyzers.scanners.codescene import CODESCENE
from agentdebt.code.analyzers.scanners.dv8 import DV8
from agentdebt.code.analyzers.scanners.imported import Imported
from agentdebt.code.analyzers.scanners.jasome import JASOME
from agentdebt.code.analyzers.scanners.runner import Runner
from agentdebt.code.analyzers.scanners.scanner import Scanner
from agentdebt.code.analyzers.scanners.sonarqube.scanner import SonarQube
from agentdebt.code.analyzers.scanners.tool import Tool
from agentdebt.code.analyzers.scanners.understand import UNDERSTAND
from agentdebt.code.analyzers.scanners.user_installed import OwnCopy

# Each is given its section of the study file, as plain values.
SCANNERS: dict[str, Callable[[Mapping[str, Any]], Scanner]] = {
    "ck": Ck,
    "sonarqube": SonarQube,
}
# Those that users bring: their own copy, or its exports.
BROUGHT = {"understand": UNDERSTAND, "codescene": CODESCENE, "dv8": DV8, "jasome": JASOME}


def open_tool(name: str, section: Mapping[str, Any]) -> Tool:
    if name in SCANNERS:
        return Runner(name, SCANNERS[name](section), section["minutes"])
    if section["command"]:
        return Runner(name, OwnCopy(name, BROUGHT[name], section["command"]), section["minutes"])
    return Imported(name, BROUGHT[name], Path(section["exports"]), section.get("contents"))
