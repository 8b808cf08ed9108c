"""Where an agent runs: sealed in namespaces of its own, or, if the study says so, in the open."""

import asyncio
import os
import secrets
import signal
import socket
import subprocess
from abc import ABC, abstractmethod
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from agentdebt import tools
from agentdebt.config.bundled import WORKFLOW
from agentdebt.notices import UserError

# Not /usr/share or /usr/local: there a distribution keeps jars, such as a later commons-cli.
_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_GIT = ("git", "git-*", "bin/git", "bin/git-*", "lib*/git-core")
_PORT = 8080
_SOCKET = "gateway.sock"
# The sandbox's first process. When it ends, the kernel ends all the others.
_RELAY = f"""
socat TCP-LISTEN:{_PORT},bind=127.0.0.1,fork UNIX-CONNECT:/run/{_SOCKET} 2>/dev/null &
socat -u /dev/null TCP:127.0.0.1:{_PORT},retry=2000,interval=0.01 || exit 126
"$@"
exit
"""


class Launch(NamedTuple):
    command: Sequence[str]
    environment: Mapping[str, str]
    mounts: Sequence[Path] = ()  # read-only, at the same path inside


class Sandbox(ABC):
    """Made in a folder of the attempt's own. Its paths and address are as the agent sees them."""

    def __init__(self, folder: Path, repository: Path, home: Path, temporary: Path) -> None:
        self.tools = tools.install(WORKFLOW / "envs/sandbox.yaml")
        self.copy = folder / "repo"  # the repository, from outside
        self.repository, self.address = repository, ""
        self.password = secrets.token_hex()  # for the gateway, which others could reach unsealed
        self._folder, self._home, self._temporary = folder, home, temporary
        for name in ("repo", "home", "tmp"):
            (folder / name).mkdir()

    def give(self, name: str, text: str) -> str:
        """Put a file or a program in the agent's home, and say where it will find it."""
        file = self._folder / "home" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        file.chmod(0o700)
        return str(self._home / name)

    @asynccontextmanager
    async def running(self, launch: Launch, prompt: str, output: Path) -> AsyncIterator[Process]:
        """When the block ends, so has every process that the agent started."""
        (self._folder / "input").write_bytes(prompt.encode())
        with (self._folder / "input").open("rb") as given, output.open("wb") as written:
            process = await asyncio.create_subprocess_exec(
                *self._command(launch),
                stdin=given,
                stdout=written,
                stderr=written,
                cwd=self.copy,
                # Not bwrap's --clearenv, which leaves the key readable in /proc.
                env=self._environment(launch),
                start_new_session=True,  # Ctrl-C must not look like the agent's own end.
            )
        try:
            yield process
        finally:
            await self._end(process)

    def _environment(self, launch: Launch) -> dict[str, str]:
        places = {"HOME": self._home, "TMPDIR": self._temporary, "PWD": self.repository}
        path = f"{self._home}/bin:/usr/bin:/bin:{self.tools}/bin"
        named = {name: str(place) for name, place in places.items()}
        return named | {"PATH": path, "LANG": "C.UTF-8", **launch.environment}

    @abstractmethod
    def listen(self) -> socket.socket:
        """The gateway's socket, which the agent then finds at `address`."""

    @abstractmethod
    def _command(self, launch: Launch) -> list[str]: ...

    @abstractmethod
    async def _end(self, process: Process) -> None: ...


class Unsealed(Sandbox):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, folder / "repo", folder / "home", folder / "tmp")

    def listen(self) -> socket.socket:
        listening = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
        return listening

    def _command(self, launch: Launch) -> list[str]:
        return list(launch.command)

    async def _end(self, process: Process) -> None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
        # Those that have left its group still have its home.
        while strays := [
            found
            for found in psutil.process_iter(["environ"])
            if (found.info["environ"] or {}).get("HOME") == str(self._home)
        ]:
            _kill(strays)


class Sealed(Sandbox):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, Path("/repo"), Path("/home/agent"), Path("/tmp"))
        self.address = f"http://127.0.0.1:{_PORT}/v1"
        trial = Launch([], {})
        done = subprocess.run(
            [*self._walls(trial), "true"], env=self._environment(trial), capture_output=True
        )
        if done.returncode:
            raise UserError(
                f"the sandbox cannot be set up ({done.stderr.decode(errors='replace').strip()}). "
                "It needs unprivileged user namespaces: ask for them (on Ubuntu, see the setting "
                "kernel.apparmor_restrict_unprivileged_userns), or accept that agents can read "
                "your files and use the network, with `attempts: {sealed: false}`"
            )

    def listen(self) -> socket.socket:
        listening = socket.socket(socket.AF_UNIX)
        # Through a descriptor, since a socket's path may have only 107 bytes.
        folder = os.open(self._folder, os.O_PATH)
        listening.bind(f"/proc/self/fd/{folder}/{_SOCKET}")
        os.close(folder)
        return listening

    def _command(self, launch: Launch) -> list[str]:
        gateway = ["--ro-bind", f"{self._folder}/{_SOCKET}", f"/run/{_SOCKET}"]
        return [*self._walls(launch), *gateway, "/bin/sh", "-c", _RELAY, "sh", *launch.command]

    def _walls(self, launch: Launch) -> list[str]:
        words = [f"{self.tools}/bin/bwrap", "--unshare-all", "--unshare-user", "--as-pid-1"]
        words += ["--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        words += ["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
        words += ["--proc", "/proc", "--dev", "/dev", "--chdir", str(self.repository)]
        writable = {"repo": self.repository, "home": self._home, "tmp": self._temporary}
        for name, inside in writable.items():
            words += ["--bind", str(self._folder / name), str(inside)]
        for mount in (*map(Path, _SYSTEM), self.tools, *launch.mounts):
            words += ["--ro-bind-try", str(mount), str(mount), *_hide_git(mount)]
        return words

    async def _end(self, process: Process) -> None:
        # bwrap outlives its child, and that one all the others: waiting for it waits for all.
        while process.returncode is None:
            with suppress(psutil.NoSuchProcess):
                _kill(psutil.Process(process.pid).children())
            await asyncio.sleep(0.02)


def open_sandbox(folder: Path, sealed: bool) -> Sandbox:
    return Sealed(folder) if sealed else Unsealed(folder)


def _hide_git(mount: Path) -> Iterator[str]:
    for found in (found for pattern in _GIT for found in mount.glob(pattern)):
        if found.name == "git-core" and not found.is_symlink():
            yield from ("--tmpfs", str(found))
        elif found.is_file() and not found.is_symlink():
            yield from ("--ro-bind", "/dev/null", str(found))


def _kill(processes: Sequence[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
