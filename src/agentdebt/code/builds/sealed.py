"""The sandbox in which a project's tests run, each time from a clean folder."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from agentdebt.code.builds.checkout import Checkout, Files
from agentdebt.code.builds.config import TestLimits
from agentdebt.code.builds.workbench import CannotJudgeError
from agentdebt.core.git.store import Store
from agentdebt.core.runtime import clock, tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.disk import remove, require_no_complaint
from agentdebt.core.runtime.processes import last_words, was_killed
from agentdebt.core.sandbox.causes import NoSandboxError
from agentdebt.core.sandbox.keeper import ExitReport
from agentdebt.core.sandbox.sandbox import Launch, Quota, Running, Sealed

_PRINTED_MB = 1000
_MOST_CROWDED = 10  # A patch may crowd the machine itself, and must still come to an end.
_TRIES = 3  # of a run that is killed

Result = TypeVar("Result")


class _KilledError(CannotJudgeError):
    """A signal has ended the tests. Nothing tells whether they or the machine sent it."""


class Stopwatch:
    """Counts a test's seconds, more slowly while more programs want a core than there are cores."""

    def __init__(self) -> None:
        self._looked, self._counted = clock.awake(), 0.0

    def seconds(self) -> float:
        crowding = min(max(os.getloadavg()[0] / (os.cpu_count() or 1), 1), _MOST_CROWDED)
        before, self._looked = self._looked, clock.awake()
        self._counted += (self._looked - before) / crowding
        return self._counted


class TestRoom:
    """A sandbox without a network. Nothing that one run leaves in it is there for the next."""

    __test__ = False  # Pytest would go by the name.

    def __init__(self, store: Store, folder: Path, limits: TestLimits) -> None:
        folder.mkdir()
        self.limits, self.sandbox = limits, Sealed(folder)
        self._checkout = Checkout(store, self.sandbox.copy)
        self._output = folder.with_suffix(".log")

    def undisturbed(self, files: Files, run: Callable[[], Result]) -> Result:
        """Call `run` with these files in the repository, and again if its tests were killed."""
        for _ in range(_TRIES - 1):
            with suppress(_KilledError), self._holding(files):
                return run()
        with self._holding(files):
            return run()

    def require_unkilled(self, report: ExitReport) -> None:
        """Raise if tests that ended within their time were killed, save at a limit."""
        if was_killed(report.status) and not report.limit:
            raise _KilledError(f"its tests were killed each time, with status {report.status}")

    def require_no_full_disk(self, failures: Iterable[str]) -> None:
        """Raise if the tests speak of a full disk, and it has less room than they may use."""
        said = " ".join([*failures, last_words(self._output)])
        require_no_complaint(said, self.sandbox.copy, enough=self.limits.disk_gb * 1e9)

    @contextmanager
    def _holding(self, files: Files) -> Iterator[None]:
        """Put these files in the repository, and afterwards remove what the tests wrote."""
        self._checkout.show(files)
        self.sandbox.name_the_host()
        try:
            yield
        finally:
            self._checkout.tidy()
            self.sandbox.renew()

    @contextmanager
    def started(self, launch: Launch) -> Iterator[Running]:
        quota = Quota(self.limits.memory_gb, self.limits.disk_gb, _PRINTED_MB, pause=0.4)
        with self.sandbox.started(launch, self._output, quota) as running:
            yield running

    def ending(self, report: ExitReport) -> str:
        """Say why a program ended before it was done."""
        limits = {
            "out_of_memory": f"it used more than {self.limits.memory_gb:g} GB of memory",
            "out_of_disk": f"it wrote more than {self.limits.disk_gb:g} GB of files",
            "out_of_output": f"it printed more than {_PRINTED_MB:,} MB",
        }
        if report.limit:
            return limits[report.limit]
        return f"its process ended with status {report.status}. {last_words(self._output)}".strip()


# The tests' sandbox, or the error to raise in place of a test on a machine that has none.
Room = TestRoom | CannotJudgeError


def install_sandbox() -> None:
    tools.install(WORKFLOW / "envs/sandbox.yaml")


@contextmanager
def work_folder() -> Iterator[Path]:
    """Make a temporary folder, and remove it whatever the tests did to its permissions."""
    folder = Path(tempfile.mkdtemp(prefix="agentdebt-verify-"))
    try:
        yield folder
    finally:
        remove(folder)


def room_in(folder: Path, store: Store, limits: TestLimits) -> Room:
    try:
        return TestRoom(store, folder / "tests", limits)
    except NoSandboxError as error:
        return CannotJudgeError(f"no test was run, since {error.reason}")
