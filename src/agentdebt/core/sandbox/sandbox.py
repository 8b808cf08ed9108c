"""The place where an untrusted program runs: in Linux namespaces of its own, or unsealed."""

import asyncio
import json
import os
import secrets
import select
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.disk import remove
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox import keeper
from agentdebt.core.sandbox.keeper import ExitReport

# Not /usr/share or /usr/local: there a distribution keeps jars, such as a later commons-cli.
_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_GIT = ("git", "git-*", "bin/git", "bin/git-*", "lib*/git-core")
_WRITABLE = "home", "tmp", "root", "shm"
_KEEPER = sys.executable, "-P", "-m", keeper.__name__
_PORT = 8080
_SOCKET = "gateway.sock"
# The sandbox's first process. When it ends, the kernel ends all the others.
_FIRST_PROCESS = '"$@"; exit'
_RELAY = f"""
socat TCP-LISTEN:{_PORT},bind=127.0.0.1,fork UNIX-CONNECT:/run/{_SOCKET} 2>/dev/null &
socat -u /dev/null TCP:127.0.0.1:{_PORT},retry=2000,interval=0.01 || exit 126
{_FIRST_PROCESS}
"""


class Launch(NamedTuple):
    command: Sequence[str]
    environment: Mapping[str, str]
    mounts: Sequence[Path] = ()  # read-only, at the same path inside


class Quota(NamedTuple):
    """What a program and all that it starts may use."""

    memory_gb: float
    disk_gb: float  # beyond the files that it is given
    printed_mb: float
    pause: float = 0.1  # seconds between two checks. At this pace they take a tenth of a core.


class NoSandboxError(UserError):
    """This machine does not let the user set up the sandbox."""

    def __init__(self, cause: str) -> None:
        self.reason = f"the sandbox cannot be set up ({cause})"
        super().__init__(
            f"{self.reason}. It needs unprivileged user namespaces: ask for them (on Ubuntu, see "
            "the setting kernel.apparmor_restrict_unprivileged_userns), or accept that agents can "
            "read your files and use the network, with `attempts: {sealed: false}`"
        )


class Running:
    """A program under its keeper. For `select`, it is readable once the program has ended."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process

    def fileno(self) -> int:
        assert self._process.stdout
        return self._process.stdout.fileno()

    def ends_within(self, seconds: float) -> bool:
        return bool(select.select([self], [], [], seconds)[0])

    def end(self) -> ExitReport:
        """End the program and all that it started, if it still runs, and say how it ended."""
        said, _ = self._process.communicate()
        report = _read_report(self._process.returncode, said)
        if report.fault:
            raise UserError(f"the machine failed ({report.fault}); mend that, and run again")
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
        process = await asyncio.create_subprocess_exec(
            *_KEEPER,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C must not look like the agent's own end.
        )
        assert process.stdin
        process.stdin.write(orders)
        report = asyncio.create_task(_report_of(process))
        try:
            yield report
        finally:
            process.stdin.close()
            await report

    @contextmanager
    def started(self, launch: Launch, output: Path, quota: Quota) -> Iterator[Running]:
        """Do as `running` does, for code without an event loop. The program gets no input."""
        orders, pipe = self._orders(launch, "", output, quota), subprocess.PIPE
        with subprocess.Popen(_KEEPER, stdin=pipe, stdout=pipe, start_new_session=True) as process:
            assert process.stdin
            process.stdin.write(orders)
            process.stdin.flush()
            yield Running(process)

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
        (self._folder / "input").write_bytes(stdin.encode())
        places = str(self._folder.absolute()), str(output.absolute())
        sizes = quota.memory_gb * 1e9, quota.disk_gb * 1e9, quota.printed_mb * 1e6
        spec = [self._command(launch), self._environment(launch), *places, *map(round, sizes)]
        return json.dumps([*spec, quota.pause]).encode() + b"\n"

    def _environment(self, launch: Launch) -> dict[str, str]:
        places = {"HOME": self._home, "TMPDIR": self._temporary, "PWD": self.repository}
        path = f"{self._home}/bin:/usr/bin:/bin:{self.tools}/bin"
        named = {name: str(place) for name, place in places.items()}
        return named | {"PATH": path, "LANG": "C.UTF-8", **launch.environment}

    @abstractmethod
    def listen(self) -> socket.socket:
        """Return a socket for the gateway, which the program then reaches at `address`."""

    @abstractmethod
    def _command(self, launch: Launch) -> list[str]: ...


class Unsealed(Sandbox):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, folder / "repo", folder / "home", folder / "tmp")

    def listen(self) -> socket.socket:
        listening = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
        return listening

    def _command(self, launch: Launch) -> list[str]:
        return list(launch.command)


class Sealed(Sandbox):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, Path("/repo"), Path("/home/agent"), Path("/tmp"))
        self.address = f"http://127.0.0.1:{_PORT}/v1"
        trial = Launch([], {})
        done = subprocess.run(
            [*self._bwrap(trial), "true"], env=self._environment(trial), capture_output=True
        )
        if done.returncode:
            raise NoSandboxError(done.stderr.decode(errors="replace").strip())

    def name_the_host(self) -> None:
        """Give the sandbox the files by which programs look up their user and `localhost`."""
        (etc := self._folder / "root/etc").mkdir(exist_ok=True)
        (etc / "hosts").write_text("127.0.0.1 localhost sandbox\n")
        (etc / "passwd").write_text(f"agent:x:1000:1000::{self._home}:/bin/sh\n")

    def listen(self) -> socket.socket:
        listening = socket.socket(socket.AF_UNIX)
        # Through a descriptor, since a socket's path may have only 107 bytes.
        folder = os.open(self._folder, os.O_PATH)
        listening.bind(f"/proc/self/fd/{folder}/{_SOCKET}")
        os.close(folder)
        return listening

    def _command(self, launch: Launch) -> list[str]:
        if not (self._folder / _SOCKET).exists():  # Nothing listens, so it has no way out at all.
            return [*self._bwrap(launch), "/bin/sh", "-c", _FIRST_PROCESS, "sh", *launch.command]
        gateway = ["--ro-bind", f"{self._folder}/{_SOCKET}", f"/run/{_SOCKET}"]
        return [*self._bwrap(launch), *gateway, "/bin/sh", "-c", _RELAY, "sh", *launch.command]

    def _bwrap(self, launch: Launch) -> list[str]:
        """Return bubblewrap's command line, without the program to run."""
        words = [f"{self.tools}/bin/bwrap", "--unshare-all", "--unshare-user", "--as-pid-1"]
        words += ["--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        words += ["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
        # bwrap's own / and /dev lie in memory, where no limit would see their files.
        words += ["--bind", str(self._folder / "root"), "/"]
        words += ["--proc", "/proc", "--dev", "/dev", "--chdir", str(self.repository)]
        writable = {"repo": self.repository, "home": self._home, "tmp": self._temporary}
        for name, inside in (*writable.items(), ("shm", Path("/dev/shm"))):
            words += ["--bind", str(self._folder / name), str(inside)]
        words += ["--remount-ro", "/dev"]
        for mount in (*map(Path, _SYSTEM), self.tools, *launch.mounts):
            words += ["--ro-bind-try", str(mount), str(mount), *_hide_git(mount)]
        return words


def open_sandbox(folder: Path, sealed: bool) -> Sandbox:
    return Sealed(folder) if sealed else Unsealed(folder)


def _hide_git(mount: Path) -> Iterator[str]:
    """Yield bubblewrap's arguments that cover up any git programs in a mount."""
    for found in (found for pattern in _GIT for found in mount.glob(pattern)):
        if found.name == "git-core" and not found.is_symlink():
            yield from ("--tmpfs", str(found))
        elif found.is_file() and not found.is_symlink():
            yield from ("--ro-bind", "/dev/null", str(found))


async def _report_of(process: Process) -> ExitReport:
    assert process.stdout
    said = await process.stdout.read()
    return _read_report(await process.wait(), said)


def _read_report(status: int, said: bytes) -> ExitReport:
    if status:
        raise UserError(
            f"the process that watches the sandbox ended with status {status}; run again"
        )
    return ExitReport(*json.loads(said))
