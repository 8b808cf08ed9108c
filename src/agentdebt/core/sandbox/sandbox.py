"""The place where an untrusted program runs: in Linux namespaces of its own, or unsealed."""

import asyncio
import json
import os
import secrets
import select
import socket
import subprocess
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.disk import is_noexec, remove
from agentdebt.core.runtime.memory import kills_for_memory
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox import keepers, layout
from agentdebt.core.sandbox.causes import require_programs_run
from agentdebt.core.sandbox.keeper import ExitReport
from agentdebt.core.sandbox.sealers import sealer_environment
from agentdebt.core.sandbox.trial import proven_sealer

_WRITABLE = [name for name in layout.WRITABLE if name != "repo"]


class Launch(NamedTuple):
    command: Sequence[str]
    environment: Mapping[str, str]
    mounts: Sequence[Path] = ()  # read-only, at the same path inside
    # The next three are only for a sealed sandbox.
    placed: Mapping[str, Path] = {}  # read-only mounts, each by its other path inside
    programs: Sequence[str] = ()  # folders that come first on the PATH
    hidden: tuple[str, ...] = ()  # globs for the system's files that it may not read


class Quota(NamedTuple):
    """What a program and all that it starts may use."""

    memory_gb: float
    disk_gb: float  # beyond the files that it is given
    printed_mb: float
    pause: float = 0.1  # seconds between two checks. At this pace they take a tenth of a core.


class Running:
    """A program under its keeper. For `select`, it is readable once the program has ended."""

    def __init__(self, keeper: socket.socket) -> None:
        self._keeper, self._kills = keeper, kills_for_memory()

    def fileno(self) -> int:
        return self._keeper.fileno()

    def ends_within(self, seconds: float) -> bool:
        return bool(select.select([self], [], [], seconds)[0])

    def end(self) -> ExitReport:
        """End the program and all that it started, if it still runs, and say how it ended."""
        report = _read_report(_dismiss(self._keeper))
        if report.fault:
            raise UserError(f"the machine failed ({report.fault}); mend that, and run again")
        if not report.limit and kills_for_memory() > self._kills:
            raise UserError(
                "the kernel killed a process for want of memory; give the job more, or run with "
                "fewer `--cores`"
            )
        return report


class Sandbox(ABC):
    """A place to run a program, made in a folder of its own.

    `repository` and `address` are as the program sees them.
    """

    def __init__(self, folder: Path, repository: Path, home: Path, temporary: Path) -> None:
        self.tools = tools.install(WORKFLOW / "envs/sandbox.yaml")
        self.copy = folder / "repo"  # the repository, from outside
        self.repository, self.address = repository, ""
        self.password = secrets.token_hex()  # for the gateway, which others could reach unsealed
        self._folder, self._home, self._temporary = folder, home, temporary
        for name in ("repo", *_WRITABLE):
            (folder / name).mkdir()

    def give(self, name: str, text: str) -> str:
        """Write a file or a script into the program's home, and return its path as seen there."""
        file = self.outside(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        file.chmod(0o700)
        return self.inside(name)

    @contextmanager
    def pipe(self, name: str) -> Iterator[int]:
        """Make a named pipe in the program's home, and give our descriptor of it."""
        os.mkfifo(path := self.outside(name))
        with path.open("r+b", buffering=0) as pipe:  # Opened so, it never waits for the other end.
            yield pipe.fileno()

    @asynccontextmanager
    async def running(
        self, launch: Launch, stdin: str, output: Path, quota: Quota
    ) -> AsyncIterator[asyncio.Task[ExitReport]]:
        """Run the program under its keeper. When the block ends, so has all that it started."""
        orders = self._orders(launch, stdin, output, quota)
        with _instructed(orders) as keeper:
            report = asyncio.create_task(_report_of(keeper))
            try:
                yield report
            finally:
                keeper.shutdown(socket.SHUT_WR)
                await report

    @contextmanager
    def started(self, launch: Launch, output: Path, quota: Quota) -> Iterator[Running]:
        """Do as `running` does, for code without an event loop. The program gets no input."""
        with _instructed(self._orders(launch, "", output, quota)) as keeper:
            try:
                yield Running(keeper)
            finally:
                _dismiss(keeper)

    def clear(self) -> None:
        """Delete all that the program wrote outside the repository."""
        for name in _WRITABLE:
            # What cannot be deleted must not cost a paid attempt. `renew` notices it.
            with suppress(OSError, subprocess.CalledProcessError):
                remove(self._folder / name)

    def renew(self) -> None:
        """Clear the sandbox, and make it ready for another program."""
        self.clear()
        for name in _WRITABLE:
            (self._folder / name).mkdir()

    def outside(self, name: str) -> Path:
        """Return where a file of the program's home lies, as seen from outside."""
        return self._folder / "home" / name

    def inside(self, name: str) -> str:
        """Return where a file of the program's home lies, as the program sees it."""
        return str(self._home / name)

    def _orders(self, launch: Launch, stdin: str, output: Path, quota: Quota) -> bytes:
        """Write the program's input, and return the line that tells the keeper what to run."""
        for mount in filter(_has_barred_programs, launch.mounts):
            raise UserError(
                f"{mount} is mounted noexec, so its programs could not run; move it elsewhere"
            )
        (self._folder / "input").write_bytes(stdin.encode())
        places = str(self._folder.absolute()), str(output.absolute())
        sizes = quota.memory_gb * 1e9, quota.disk_gb * 1e9, quota.printed_mb * 1e6
        spec = [*self._start(launch), *places, *map(round, sizes)]
        return json.dumps([*spec, quota.pause]).encode() + b"\n"

    def _environment(self, launch: Launch) -> dict[str, str]:
        places = {"HOME": self._home, "TMPDIR": self._temporary, "PWD": self.repository}
        path = ":".join([*launch.programs, f"{self._home}/bin:/usr/bin:/bin:{self.tools}/bin"])
        named = {name: str(place) for name, place in places.items()}
        return named | {"PATH": path, "LANG": "C.UTF-8", **launch.environment}

    @abstractmethod
    def listen(self) -> socket.socket:
        """Return a socket for the gateway, which the program then reaches at `address`."""

    @abstractmethod
    def _start(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        """Return the command that the keeper starts, and its variables."""


class Unsealed(Sandbox):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, folder / "repo", folder / "home", folder / "tmp")

    def listen(self) -> socket.socket:
        listening = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
        return listening

    def _start(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        return list(launch.command), self._environment(launch)


class Sealed(Sandbox):
    """A sandbox that has passed the trial. Without one, `NoSandboxError` is raised."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, layout.REPOSITORY, layout.HOME, layout.TEMPORARY)
        self.address = f"http://127.0.0.1:{layout.PORT}/v1"
        require_programs_run(folder)
        self.sealer, self._layout = proven_sealer(self.tools), layout.Layout(folder, self.tools)

    def name_the_host(self) -> None:
        """Give the sandbox the files by which programs look up their user and `localhost`."""
        self._layout.name_the_host(*self.sealer.ids)

    def listen(self) -> socket.socket:
        return self._layout.listen()

    def _start(self, launch: Launch) -> tuple[list[str], dict[str, str]]:
        sealing = self.sealer.command(
            self._layout.mounts(launch.mounts, launch.placed, launch.hidden)
        )
        inside = self._layout.command(launch.command, self._environment(launch))
        return [*sealing, *inside], sealer_environment(self._folder)


def open_sandbox(folder: Path, sealed: bool) -> Sandbox:
    return Sealed(folder) if sealed else Unsealed(folder)


def _has_barred_programs(mount: Path) -> bool:
    has_programs = (mount / "bin").is_dir() or (mount.is_file() and mount.stat().st_mode & 0o111)
    return bool(has_programs) and is_noexec(mount)


def _instructed(orders: bytes) -> socket.socket:
    """Return the socket of a new keeper that has these orders."""
    keeper = keepers.connect()
    with suppress(ConnectionError):  # It is dead, which its missing report will tell.
        keeper.sendall(orders)
    return keeper


def _dismiss(keeper: socket.socket) -> bytes:
    """Have the keeper end the program, wait for that, and return what it has said."""
    keeper.shutdown(socket.SHUT_WR)
    with suppress(ConnectionError), keeper.makefile("rb") as said:
        return said.read()
    return b""


async def _report_of(keeper: socket.socket) -> ExitReport:
    keeper.setblocking(False)
    said = b""
    with suppress(ConnectionError):
        while more := await asyncio.get_running_loop().sock_recv(keeper, 4096):
            said += more
    return _read_report(said)


def _read_report(said: bytes) -> ExitReport:
    if not said:
        raise UserError("the process that watches the sandbox ended without a report; run again")
    return ExitReport(*json.loads(said))
