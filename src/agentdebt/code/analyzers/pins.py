"""The versions at which the analyzers' tools are pinned."""

from pathlib import Path

from agentdebt.core.runtime import tools


def pinned_in(environment: Path, name: str) -> dict[str, str]:
    """Return the versions of the package `name` and of its JDK, as far as the file pins them."""
    labels = {name: name, "openjdk": f"{name}.java"}
    pins = (pin.split("=") for pin in tools.packages(environment)["dependencies"])
    return {labels[pin[0]]: pin[1] for pin in pins if pin[0] in labels}


def version_of(artifact: tools.Artifact) -> str:
    return artifact.coordinates.split(":")[2]
