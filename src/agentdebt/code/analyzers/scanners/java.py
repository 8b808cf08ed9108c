"""The Java that runs the tools which come from Maven."""

import os
from pathlib import Path

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW

ENVIRONMENT = WORKFLOW / "envs/maven.yaml"

# The quick compiler and the serial collector suit a short run on one core. Running out of memory
# must end the run, or a tool might take it for the fault of one file.
OPTIONS = (
    *("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
    *("-Xss64m", "-Dfile.encoding=UTF-8"),
)
# All that a tool is given. Java could not open a file with an accent in another locale.
VARIABLES = {"PATH": os.defpath, "LC_ALL": "C.UTF-8"}


def java() -> Path:
    """Return the path of the program `java`, which is installed first if need be."""
    return tools.install(ENVIRONMENT) / "lib/jvm/bin/java"


def install(artifact: tools.Artifact) -> Path:
    """Install a tool from Maven unless it is there, and return its folder."""
    return tools.install_from_maven(artifact, ENVIRONMENT)
