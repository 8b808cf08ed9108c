"""The interface between an attempt and an agent."""

import platform
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol, runtime_checkable

from agentdebt.core.git.store import Store
from agentdebt.core.llm.reply import Json, Reply
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox.sandbox import Launch, Sandbox
from agentdebt.replay.attempts.config import Attempts, LiveModel
from agentdebt.replay.attempts.registry import PINNED_AGENTS
from agentdebt.replay.attempts.snapshot import Snapshot

# From here on, an exit status is a shell's: no such program, or one that was killed.
SHELL_STATUS = 126


class Agent(Protocol):
    """A program that works on a snapshot, and asks its model through the gateway."""

    @property
    def terms(self) -> dict[str, Any]:
        """The agent's part of the ledger's key: `agent_version`, `command` and `tools`."""

    def prepare(self, sandbox: Sandbox, snapshot: Snapshot) -> Launch:
        """Install the agent, fill its home, and return how to start it.

        It gets the prompt on its standard input.
        """

    def normalize(self, request: Json) -> Json:
        """Return the request without whatever would differ between models or days."""

    def ended_well(self, status: int, last: Reply | None, output: Path) -> bool | None:
        """Return True if the agent finished, and False if it gave up.

        Return None if the fault may be ours, since that must never be scored.
        """


class PinnedAgent(Agent, Protocol):
    """An agent that the workflow installs.

    Its program prints its version when it is given `--version`.
    """

    version: ClassVar[str]

    def __init__(self, rules: Attempts, model: LiveModel) -> None: ...

    @staticmethod
    def install() -> Path:
        """Install it unless it is there, and return its folder."""


@runtime_checkable
class Searching(Protocol):
    """A pinned agent that has a search of its own, where others use the shell's."""

    def search(self, launch: Launch, word: str) -> Launch:
        """Return how to run that search on the repository, without a model.

        `launch` is what `prepare` returned. The search prints the lines that hold the word.
        """


@runtime_checkable
class Exposing(Protocol):
    """A pinned agent that runs on packages whose source its model can read."""

    name: ClassVar[str]

    def exposed(self) -> dict[str, str]:
        """Return each package's name, by the paths at which its own repository may have it."""


def require_unexposed(agent: Agent, project: str, store: Store, tree: str = "HEAD") -> None:
    """Raise if the agent would bring a release of the project into the sandbox."""
    if isinstance(agent, Exposing):
        packages = agent.exposed()
        for path in store.modes(tree, packages):
            raise UserError(
                f"{agent.name} runs on a release of {packages[path]}, where its model could read "
                f"the fix; leave {project} out of the study, or choose another agent"
            )


def install_npm_build(name: str, builds: Mapping[str, tuple[str, str, str]]) -> Path:
    """Install an agent for this machine. Each processor has a package, version and checksum."""
    if platform.system() != "Linux" or platform.machine() not in builds:
        raise UserError(f"{name} is pinned only for Linux on {' and '.join(builds)}")
    return tools.install_from_npm(*builds[platform.machine()], WORKFLOW / "envs/node.yaml")


def pinned_agent(name: str) -> type[PinnedAgent]:
    """Load an agent's class by its name in the registry."""
    agent: type[PinnedAgent] = resolve_name(PINNED_AGENTS[name].path)
    return agent


def sorted_searches(sandbox: Sandbox) -> dict[str, str]:
    """Return the variable that makes `rg` in an agent's shell give the same order each time."""
    return {"RIPGREP_CONFIG_PATH": sandbox.give(".ripgreprc", "--sort=path\n")}
