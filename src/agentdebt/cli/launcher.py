"""A Python that imports what the scripts of local jobs need, once, and forks for each job.

Most jobs of a small project would spend most of their time on imports. A forked job is still a
process of its own, in the run's process group, and so it gets the terminal's signals.
"""

import ast
import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from select import select

from agentdebt.core.runtime.run_lock import SCRIPTS

_ENDINGS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
# Snakemake's lines in front of a script import the first two, and any table's writing the others.
_ALWAYS = "snakemake.iocontainers", "snakemake.logging", "pandas", "pyarrow.pandas_compat"


class Launcher:
    """Starts the launcher's process with the first job. Any thread may run a job."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        """Keep the environment variables that libraries read as they are imported."""
        self._variables, self._lock = variables, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, script: str, variables: Mapping[str, str]) -> int | None:
        """Run a script with these further variables, and return its status as `subprocess` would.

        Without a status, the launcher is gone, and the script was not started.
        """
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as answer:
            try:
                with theirs, self._lock:
                    process = self._process = self._process or self._start()
                    socket.send_fds(self._requests, [b"."], [theirs.fileno()])
                request = [script, {**os.environ, **self._variables, **variables}]
                ours.sendall(json.dumps(request).encode() + b"\n")
            except OSError:
                return None
            with suppress(OSError, ValueError):
                return int(answer.readline())
        return process.wait() or 1

    def stop(self) -> None:
        """End the process and wait for it, so that its jobs' CPU time counts as the run's."""
        if self._process:
            self._requests.close()
            self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        self._requests, theirs = socket.socketpair()
        # The last word is only there for `run_lock` to know this folder's jobs by.
        command = sys.executable, "-P", "-m", __name__, f"{SCRIPTS.absolute()}/"
        with theirs:
            variables = {**os.environ, **self._variables}
            return subprocess.Popen(command, stdin=theirs.fileno(), env=variables)


def _serve() -> None:
    """Fork a job for each socket that comes on standard input, and answer there with its status.

    It returns only in a job's process, once the script has succeeded.
    """
    # They are the jobs' to act on. The launcher stays to say how those ended.
    signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS)
    ended, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    requests, clients = socket.socket(fileno=os.dup(0)), dict[int, socket.socket]()
    while True:
        if ended in select([requests, ended], [], [])[0]:
            ended.recv(4096)
            _answer(clients)
            continue
        if not (received := socket.recv_fds(requests, 1, 1)[1]):
            break
        client = socket.socket(fileno=received[0])
        client.set_inheritable(False)
        with client.makefile("rb") as request:
            line = request.readline()
        if not line.endswith(b"\n"):  # Snakemake was killed as it asked.
            break
        script, variables = json.loads(line)
        _import_for(Path(script))
        if not (job := os.fork()):
            signal.set_wakeup_fd(-1)
            for own in (requests, ended, bell, *clients.values()):
                own.close()
            # It keeps its own socket, so that Snakemake waits for it even if the launcher dies.
            return _become(script, variables)
        clients[job] = client
        for missed in signal.sigpending() & _ENDINGS:  # These came before the job was there.
            os.kill(job, missed)
    for job in clients:
        os.waitpid(job, 0)
    os._exit(0)


def _answer(clients: dict[int, socket.socket]) -> None:
    for job in list(clients):
        has_ended, status = os.waitpid(job, os.WNOHANG)
        if has_ended:
            with clients.pop(job) as client, suppress(OSError):
                client.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))


def _import_for(script: Path) -> None:
    """Import what a script does at its top. If that fails, the job meets the error itself."""
    gc.disable()
    with suppress(Exception, SystemExit):
        names = list(_ALWAYS)
        for line in ast.parse(script.read_bytes()).body:
            if isinstance(line, ast.Import):
                names += [alias.name for alias in line.names]
            elif isinstance(line, ast.ImportFrom) and line.module:
                names.append(line.module)
        for name in names:
            import_module(name)
    gc.freeze()
    gc.enable()


def _become(script: str, variables: dict[str, str]) -> None:
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir, sys.argv = None, [script]
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDINGS)
    runpy.run_path(script, run_name="__main__")


def _main() -> None:
    def leave() -> None:
        """Spare a job taking all the modules apart, which takes longer than many a script."""
        if has_succeeded:
            sys.stdout.flush()
            os._exit(0)

    has_succeeded = False
    atexit.register(leave)  # before any of a script's libraries, and so it is called after them
    _serve()
    has_succeeded = True


if __name__ == "__main__":
    _main()
