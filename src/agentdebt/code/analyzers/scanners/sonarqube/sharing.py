"""One private server for all the jobs that a run has on a machine, since a start is slow.

A keeper process owns it. Each job holds a connection to the keeper for as long as it lives, and
the keeper ends soon after the last has gone, however they went.
"""

import hashlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from agentdebt.code.analyzers.scanners.sonarqube.api import SonarApi
from agentdebt.code.analyzers.scanners.sonarqube.server import private_server
from agentdebt.core.runtime.user_messages import UserError

_IDLE_SECONDS = 30  # enough for the next job to begin

_held: list[socket.socket] = []


def borrow() -> SonarApi:
    """Return a client of the shared server, which is started if need be.

    The server stays at least until this process ends.
    """
    for _ in range(2):  # The first try may meet a keeper that is just ending.
        try:
            connection = _connect_or_start(_meeting_place())
        except OSError as error:
            raise UserError(f"the private SonarQube cannot start ({error}); set TMPDIR") from None
        with suppress(ConnectionError), connection.makefile("rb") as stream:
            if line := stream.readline():
                answer = json.loads(line)
                if "error" in answer:
                    raise UserError(answer["error"])
                _held.append(connection)
                return SonarApi(answer["address"], answer["token"], private=True)
    raise UserError("the private SonarQube was stopped while it started; run again")


def stop() -> None:
    """Stop the run's server, if there is one, and wait until it is gone."""
    with socket.socket(socket.AF_UNIX) as connection, suppress(OSError, UserError):
        connection.connect(str(_meeting_place()))
        connection.sendall(b"stop")
        while connection.recv(1024):
            pass


def _meeting_place() -> Path:
    """Return the path of the keeper's socket.

    Each job on a cluster has its own, since a cluster ends all of a job's processes with the job.
    """
    folder = Path(tempfile.gettempdir(), f"agentdebt-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if (found := folder.lstat()).st_uid != os.geteuid() or found.st_mode & 0o077:
        raise UserError(f"{folder} is open to other users; remove it, or set TMPDIR")
    run = f"{Path.cwd()} {os.environ.get('SLURM_JOB_ID')}"
    return folder / hashlib.sha256(os.fsencode(run)).hexdigest()[:12]


def _connect_or_start(place: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    with FileLock(place.with_suffix(".lock")):
        if connection.connect_ex(str(place)):
            place.unlink(missing_ok=True)
            with socket.create_server(str(place), family=socket.AF_UNIX) as listener:
                connection.connect(str(place))
                subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=listener.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
    return connection


class _ServerKeeper:
    """Runs the server, and tells each job that connects how to reach it."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener, self._last_needed = listener, time.monotonic()
        self._jobs: list[socket.socket] = []
        self._answer = b""

    def keep(self) -> None:
        try:
            with private_server(self._serve) as api:
                self._announce(address=api.address, token=api.token)
                while True:
                    self._serve(1)
        except UserError as error:
            self._announce(error=str(error))
        except OSError as error:
            self._announce(error=f"the private SonarQube could not start ({error}); check TMPDIR")

    def _serve(self, seconds: float) -> None:
        for ready in select.select([self._listener, *self._jobs], [], [], seconds)[0]:
            if ready is self._listener:
                self._jobs.append(ready.accept()[0])
                self._tell(self._jobs[-1])
                continue
            with suppress(ConnectionError):
                if ready.recv(4):
                    sys.exit()
            self._jobs.remove(ready)
            ready.close()
        if self._jobs:
            self._last_needed = time.monotonic()
        elif time.monotonic() - self._last_needed > _IDLE_SECONDS:
            sys.exit()

    def _announce(self, **answer: str) -> None:
        self._answer = json.dumps(answer).encode() + b"\n"
        for job in self._jobs:
            self._tell(job)

    def _tell(self, job: socket.socket) -> None:
        with suppress(ConnectionError):
            job.sendall(self._answer)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _ServerKeeper(socket.socket(fileno=sys.stdin.fileno())).keep()
