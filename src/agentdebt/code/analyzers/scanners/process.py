"""Running a tool so that neither it nor its children outlive their time, or the job."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.core.runtime import clock
from agentdebt.core.runtime.processes import started, was_killed
from agentdebt.core.runtime.user_messages import UserError

TIMEOUT = "timeout"

_LAST_WORDS = 300
_LAST_LINE_BYTES = 8000
_POLL_SECONDS = 1


class Ended(NamedTuple):
    """The exit status and the output of a program."""

    status: int
    said: str  # standard output and error together

    @property
    def last_words(self) -> str:
        """The end of the output, on one line, without the frames of a Java stack trace."""
        lines = (line for line in self.said.splitlines() if not line.startswith("\t"))
        return " ".join(" ".join(lines).split())[-_LAST_WORDS:]


def run(
    command: Sequence[str | Path],
    folder: Path,
    seconds: float,
    env: Mapping[str, str] | None = None,
    steps: re.Pattern[str] | None = None,
) -> Ended:
    """Run a program in a folder, and raise a `ScanError` if it takes more than `seconds`.

    Without `env`, it inherits the job's variables. If its latest line of output matches `steps`,
    the first group names what it works on. Each step has the time anew, and the error names it.
    """
    with tempfile.TemporaryFile() as log:
        with started(command, cwd=folder, env=env, stdout=log, stderr=log) as process:
            deadline = clock.awake() + seconds  # A suspension is no fault of the state.
            step = None
            while (status := process.poll()) is None:
                if steps and (latest := _step(log.fileno(), steps)) != step:
                    step, deadline = latest, clock.awake() + seconds
                if (left := deadline - clock.awake()) <= 0:
                    raise ScanError(f"{TIMEOUT} ({step})" if step else TIMEOUT)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(min(left, _POLL_SECONDS))
        if was_killed(status):  # That is no fault of the state.
            raise UserError(
                f"{Path(command[0]).name} was killed, most likely for want of memory; give the "
                "job more, or run fewer at a time"
            )
        log.seek(0)
        return Ended(status, log.read().decode(errors="replace"))


def _step(log: int, steps: re.Pattern[str]) -> str | None:
    """Return the step on a log's last line. The program shares the file's position, which stays."""
    tail = os.pread(log, _LAST_LINE_BYTES, max(0, os.fstat(log).st_size - _LAST_LINE_BYTES))
    found = steps.search(tail.decode(errors="replace").rstrip().rpartition("\n")[2])
    return found[1] if found else None
