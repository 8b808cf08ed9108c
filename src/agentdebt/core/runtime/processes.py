"""Starting a program so that neither it nor its children outlive the job."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

# Standard input is a pipe that only we hold. It closes however we die, by SIGKILL too.
_LIFELINE = 'exec 3<&0 </dev/null; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'
_ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_LAST_WORDS = 400  # bytes
_SHELLS_OFFSET = 128


@contextmanager
def started(command: Sequence[str | Path], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Start the command in a process group that is killed at the end. `options` are Popen's."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _LIFELINE, "sh", *command],
        stdin=subprocess.PIPE,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run_installer(
    name: str,
    command: Sequence[str | Path],
    cause: Callable[[list[str]], list[str]],
    **options: Any,
) -> None:
    """Run the command as `started` does, and raise a `ValueError` if it fails.

    `cause` picks from the lines that it printed those that say why.
    """
    with started(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options) as process:
        assert process.stdout
        lines = process.stdout.read().decode(errors="replace").splitlines()
        status = process.wait()
    if was_killed(status):
        raise ValueError(f"{name} was killed, perhaps for want of memory")
    if status:
        said = " ".join(" ".join(cause(lines)).split())
        raise ValueError(said or f"{name} ended with status {status}")


def was_killed(status: int) -> bool:
    """Tell whether a status is of a signal that someone sent, and so neither an exit nor a crash.

    A shell reports its child's signal as 128 more than its number, and a JVM its own likewise.
    """
    return (-status if status < 0 else status - _SHELLS_OFFSET) in (*_ENDINGS, signal.SIGKILL)


def last_words(log: Path) -> str:
    """Return the end of a program's output, on one line."""
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _LAST_WORDS))
        return " ".join(stream.read().decode(errors="replace").split())


def end_tidily() -> None:
    """Treat a cancelled job like Ctrl-C from now on, and ignore signals during the clean-up."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        raise KeyboardInterrupt

    for ending in _ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, interrupt)
