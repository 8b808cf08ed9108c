"""Choosing the workbench for a task. No other neutral module imports a language's build."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from agentdebt.code.builds.checkout import files_of
from agentdebt.code.builds.command import CommandWorkbench
from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.builds.java.added_errors import AddedErrors
from agentdebt.code.builds.java.javac import Javac, install_compiler
from agentdebt.code.builds.java.maven import Builds
from agentdebt.code.builds.java.runner import Runner
from agentdebt.code.builds.java.workbench import MavenWorkbench
from agentdebt.code.builds.sealed import TestRoom
from agentdebt.code.builds.workbench import Trees, Workbench
from agentdebt.code.sources import Sources
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.disk import remove
from agentdebt.core.runtime.progress import counted
from agentdebt.core.sandbox.sandbox import NoSandboxError


def fetch_builds(sources: Sources, keys: BuildKeys, cache: Path, trees: Iterable[str]) -> None:
    """Get every JDK, plugin and library that these trees of the history need."""
    tools.install(WORKFLOW / "envs/sandbox.yaml")
    builds = Builds(sources.store, keys, cache)
    for tree in counted(list(dict.fromkeys(trees)), "trees' builds resolved"):
        install_compiler(builds.of(files_of(sources.store, tree)).jdk)


class Workshop:
    """The compiler and the sandbox that the tasks of one job share."""

    def __init__(
        self, sources: Sources, keys: BuildKeys, builds: Builds, javac: Javac, room: TestRoom | str
    ) -> None:
        """Set up a workshop. `room` is the tests' sandbox, or the reason why there is none."""
        self._sources, self._keys, self._builds = sources, keys, builds
        self._javac, self._room = javac, room
        self._runner = room if isinstance(room, str) else Runner(room, javac)

    def workbench(self, trees: Trees) -> Workbench:
        if self._keys.command:
            build = self._builds.of(files_of(self._sources.store, trees.base))
            errors = AddedErrors(self._sources, trees.base, build, self._javac)
            return CommandWorkbench(self._sources, trees, self._keys, self._room, errors.compile)
        return MavenWorkbench(self._sources, trees, self._builds, self._javac, self._runner)

    @property
    def no_sandbox(self) -> str | None:
        """Why no test can be run on this machine, if so."""
        return self._room if isinstance(self._room, str) else None


@contextmanager
def open_workshop(
    sources: Sources, keys: BuildKeys, limits: TestLimits, cache: Path
) -> Iterator[Workshop]:
    folder = Path(tempfile.mkdtemp(prefix="agentdebt-verify-"))
    with ExitStack() as stack:
        stack.callback(remove, folder)
        room: TestRoom | str
        try:
            room = TestRoom(sources.store, folder / "tests", limits)
        except NoSandboxError as error:
            room = f"no test was run, since {error.reason}"
        javac = Javac(sources.store, folder / "javac", sealed=isinstance(room, TestRoom))
        stack.callback(javac.stop)
        yield Workshop(sources, keys, Builds(sources.store, keys, cache), javac, room)
