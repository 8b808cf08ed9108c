"""The versions of the tools that a study uses. Nothing is installed or started to learn them."""

from importlib.metadata import version
from pathlib import Path

import agentdebt
from agentdebt.code.analyzers.scanners import ck, java
from agentdebt.code.analyzers.scanners.config import Brought
from agentdebt.code.analyzers.scanners.registry import open_tool
from agentdebt.code.analyzers.scanners.sonarqube import scanner, server
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.attempts import opencode
from agentdebt.study.protocol.digests import digest, file_digest
from agentdebt.study.schema import Study

NOT_FOUND = "not found"

_LIBRARIES = ("tree-sitter", "tree-sitter-java", "numpy", "pandas", "scipy", "statsmodels")
OF_REVIEW = ("scikit-learn", "sacrebleu", "rouge-score")


def versions(study: Study) -> dict[str, str]:
    found = {"agentdebt": f"{version('agentdebt')} (code {_own_code()})"}
    found |= {name: version(name) for name in _LIBRARIES}
    found |= {name: version(name) for name in OF_REVIEW if study.review}
    if not study.projects:
        return found
    if "pmd" in study.analyzers:
        found["pmd"] = _pinned(WORKFLOW / "envs/pmd.yaml", "pmd")
        found["pmd.java"] = _pinned(WORKFLOW / "envs/pmd.yaml", "openjdk")
    if "ck" in study.analyzers:
        found |= {"ck": _released(ck.JAR), "ck.java": _pinned(java.ENVIRONMENT, "openjdk")}
    if "sonarqube" in study.analyzers:
        own = study.sonarqube.server
        found["sonarqube"] = "the user's own server" if own else _released(server.APPLICATION)
        found["sonarqube.scanner"] = _released(scanner.CLI)
    found |= {n: _brought(n, s) for n, s in study.scanners.items() if isinstance(s, Brought)}
    if any(model.agent == "opencode" for model in study.live.values()):
        found["opencode"] = opencode.VERSION
    return found


def _own_code() -> str:
    """A checkout changes under one version number. A wheel of it gives the same digest."""
    files = set(Path(agentdebt.__file__).parent.rglob("*.py"))
    files |= {WORKFLOW / "Snakefile", *WORKFLOW.glob("rules/**/*.smk")}
    files |= set(WORKFLOW.glob("scripts/**/*.py"))
    return digest(sorted(map(file_digest, files)))


def _pinned(environment: Path, package: str) -> str:
    pins = (pin.split("=") for pin in tools.packages(environment)["dependencies"])
    return next(pin[1] for pin in pins if pin[0] == package)


def _released(artifact: tools.Artifact) -> str:
    return artifact.coordinates.split(":")[2]


def _brought(name: str, section: Brought) -> str:
    if section.exports:
        return "the user's exports"
    try:
        return f"the user's copy ({digest(open_tool(name, section.model_dump()).settings)})"
    except UserError:  # A run says so where it would call the tool.
        return NOT_FOUND
