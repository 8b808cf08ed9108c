"""The JVM in which PMD runs: one of its own, or one that a run's small checks share.

PMD takes longer to start than to check a small project. The shared JVM only saves time: whenever
it is absent, busy or fails, the check gets a JVM of its own.
"""

import os
import socket
import subprocess
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from select import select

from filelock import FileLock

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.user_messages import UserError

# Running out of memory must end the run, or it would be cached as a fault of some other file.
# The JVM's own warnings must stay out of the standard output, which holds the report.
_JVM = (
    "-XX:+UseSerialGC -Xmx900m -Xss64m -XX:+ExitOnOutOfMemoryError "
    "-Xlog:disable -Xlog:all=warning:stderr"
)
# The optimising compiler pays only in a long run, and only for the hottest code. The findings are
# the same either way.
_SHORT_RUN = "-XX:TieredStopAtLevel=1"
_LONG_RUN = (
    "-Xmn300m -XX:Tier4InvocationThreshold=50000 -XX:Tier4MinInvocationThreshold=6000 "
    "-XX:Tier4CompileThreshold=100000 -XX:Tier4BackEdgeThreshold=400000"
)
_ADDRESS = Path(".snakemake/pmd.sock")  # Relative, since a socket's path may have only 107 bytes.
_PATIENCE = 10  # seconds, for another job's check. A new JVM would be done by then.


def run_in_own(
    environment: Path, arguments: Sequence[str], folder: str, is_long: bool
) -> subprocess.CompletedProcess[bytes]:
    """Run PMD's command in a folder."""
    prefix = tools.install(environment)
    options = {"PMD_JAVA_OPTS": f"{_JVM} {_LONG_RUN if is_long else _SHORT_RUN}"}
    return subprocess.run(
        [prefix / "libexec/pmd/bin/pmd", *arguments],
        cwd=folder,
        env=_variables(prefix) | options,
        capture_output=True,
    )


def output_of_shared(arguments: Sequence[str]) -> bytes | None:
    """Have the run's JVM run PMD's command, and return its output if it succeeded."""
    with suppress(OSError):  # The lock's timeout is one too.
        if _ADDRESS.exists():
            with FileLock(f"{_ADDRESS}.lock", _PATIENCE), socket.socket(socket.AF_UNIX) as shared:
                shared.connect(str(_ADDRESS))
                shared.sendall(os.fsencode("\0".join(arguments)))
                shared.shutdown(socket.SHUT_WR)
                with shared.makefile("rb") as stream:
                    if (answer := stream.read()).endswith(b"\0"):
                        return answer[:-1]
    return None


def share(environment: Path) -> Callable[[], None]:
    """Start a JVM for this folder's jobs once one of them asks, and return what stops it."""
    listener, (stopping, stopped) = socket.socket(socket.AF_UNIX), socket.socketpair()

    def keep() -> None:
        with listener, stopped, suppress(OSError, UserError):
            _ADDRESS.unlink(missing_ok=True)
            listener.bind(str(_ADDRESS))
            _ADDRESS.chmod(0o600)
            listener.listen()
            is_open.set()
            if stopped not in select([listener, stopped], [], [])[0]:
                with _start(tools.install(environment), listener) as process:
                    listener.close()  # So that no job waits for a JVM that has died.
                    stopped.recv(1)
                    process.kill()
        is_open.set()

    def stop() -> None:
        stopping.close()
        keeper.join()
        with suppress(OSError):
            _ADDRESS.unlink()

    is_open, keeper = threading.Event(), threading.Thread(target=keep, daemon=True)
    keeper.start()
    is_open.wait()
    return stop


def _start(prefix: Path, listener: socket.socket) -> subprocess.Popen[bytes]:
    # The class path is that of PMD's own command, since types are resolved against it.
    home, program = prefix / "libexec/pmd", Path(__file__).with_name("SharedPmd.java")
    options = [*_JVM.split(), _SHORT_RUN, "-cp", f"{home}/conf{os.pathsep}{home}/lib/*"]
    return subprocess.Popen(
        [prefix / "bin/java", *options, program, str(os.getpid())],
        cwd=home,  # In the study's folder, a rule set could use files that its cache does not know.
        stdin=listener.fileno(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=_variables(prefix),
    )


def _variables(prefix: Path) -> dict[str, str]:
    """Return all of PMD's variables. An inherited CLASSPATH would change how types resolve."""
    return {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}"}
