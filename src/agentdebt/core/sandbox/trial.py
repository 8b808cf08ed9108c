"""The trial that a sealer must pass: a program waits in its sandbox, and is examined from outside.

What a sealer is told proves nothing. A site may have Apptainer mount more, and may have it ignore
an option without a word.
"""

import os
import re
import select
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from agentdebt.core.runtime.disk import require_room
from agentdebt.core.runtime.processes import last_words
from agentdebt.core.sandbox import causes
from agentdebt.core.sandbox.layout import HOST, REPOSITORY, WRITABLE, Layout, Mount
from agentdebt.core.sandbox.sealers import Sealer, sealer_environment, sealers

_SECONDS = 120
_SAID = "said"
# It runs a script in each place that it is given, and leaves a process behind. `cat` then waits.
_PROGRAM = f"""
fail() {{ echo "$1" >&2; exit 1; }}
[ $PPID = 1 ] && [ /proc/1/ns/pid -ef /proc/self/ns/pid ] || fail "it sees other processes"
[ "$(uname -n)" = {HOST} ] || fail "it sees the machine's name"
[ -w /proc/sys/kernel/core_pattern ] && fail "it can change the kernel's settings"
for place; do
    echo '#!/bin/sh' > $place/trial && chmod +x $place/trial && $place/trial ||
        fail "it cannot run what it writes in $place"
done
sleep {2 * _SECONDS} >&- &
exec cat
"""
_SHARED = {
    "net": "it is on the machine's network",
    "pid": "it sees other processes",
    "ipc": "it shares memory with other processes",
}
# What a sealer mounts of itself: /proc with covers for parts of it, and harmless devices.
_ITS_OWN = re.compile(r"/proc(/.*)?|/dev(/(null|zero|full|u?random|tty|pts|mqueue))?|/etc/hostname")


class _FailedError(Exception):
    """The sealer did not start, or does not seal."""


@cache
def proven_sealer(tools: Path) -> Sealer:
    """Return the first of this machine's sealers that passes the trial."""
    failures = {}
    # Twice, or one killed process would leave a job's patches untested.
    for sealer in (own for own in sealers(tools) for _ in range(2)):
        with tempfile.TemporaryDirectory(prefix="agentdebt-") as scratch:
            try:
                _try(sealer, Path(scratch), tools)
                return sealer
            except _FailedError as error:
                require_room(Path(scratch))
                failures[sealer.program] = str(error).replace(scratch, "TMPDIR")
    raise causes.explain(list(failures.items()))


def _try(sealer: Sealer, folder: Path, tools: Path) -> None:
    for name in WRITABLE:
        (folder / name).mkdir()
    layout = Layout(folder, tools)
    layout.name_the_host(*sealer.ids)
    variables = {"PATH": f"/usr/bin:/bin:{tools}/bin", "PWD": str(REPOSITORY)}

    def start(*program: str) -> AbstractContextManager[psutil.Popen]:
        command = [*sealer.command(layout.mounts([])), *layout.command(program, variables)]
        return _started(command, folder)

    with start("/bin/sh", "-c", _PROGRAM, "sh", *map(str, WRITABLE.values())) as process:
        if not _echoes(process):
            raise _FailedError(last_words(folder / _SAID) or "it did not start")
        waiting = _waiting(process.children(recursive=True))
        if leak := next(_leaks(waiting, layout.mounts([]), set(variables)), None):
            raise _FailedError(leak)
        inside = psutil.Process(waiting.ppid()).children(recursive=True)
        process.stdin.close()
        if psutil.wait_procs([process, *inside], _SECONDS)[1]:
            raise _FailedError("what it starts outlives it")
    # Only now the relay, which on the machine's own network would meet others' ports.
    with layout.listen() as gateway:
        gateway.listen()
        with start("cat") as process:
            if not (_echoes(process) and select.select([gateway], [], [], _SECONDS)[0]):
                raise _FailedError(last_words(folder / _SAID) or "it cannot reach the gateway")


@contextmanager
def _started(command: list[str], folder: Path) -> Iterator[psutil.Popen]:
    with (folder / _SAID).open("wb") as said:
        try:
            process = psutil.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=said,
                cwd=folder,
                env=sealer_environment(folder),
                start_new_session=True,
            )
        except OSError as error:
            raise _FailedError(f"it could not be started: {error.strerror}") from None
    with process:
        try:
            yield process
        except (PermissionError, psutil.AccessDenied):
            raise _FailedError("its memory and files cannot be watched from outside") from None
        except psutil.Error:
            raise _FailedError("it ended before it was told to") from None
        finally:
            _end(process)


def _echoes(process: psutil.Popen) -> bool:
    with suppress(BrokenPipeError):
        process.stdin.write(b"\n")
    ready = select.select([process.stdout], [], [], _SECONDS)[0]
    return bool(ready) and process.stdout.read(1) == b"\n"


def _waiting(family: list[psutil.Process]) -> psutil.Process:
    for process in family:
        with suppress(psutil.NoSuchProcess):
            if process.name() == "cat":  # Not its command line: `cat` may be a script.
                return process
    raise _FailedError("it is not among the processes that can be watched")


def _leaks(waiting: psutil.Process, mounts: Sequence[Mount], named: set[str]) -> Iterator[str]:
    """Yield the ways in which the waiting program is not sealed."""
    about = Path(f"/proc/{waiting.pid}")
    for kind, leak in _SHARED.items():
        if (about / "ns" / kind).readlink() == Path("/proc/self/ns", kind).readlink():
            yield leak
    # Not the devices: with some modules of the kernel, every namespace has a tunnel that is down.
    routes = (about / "net/route").read_text().splitlines()[1:]
    with suppress(FileNotFoundError):
        routes += (about / "net/ipv6_route").read_text().splitlines()
    if any("lo" not in route.split() for route in routes):
        yield "it has a network"
    status = (about / "status").read_text()
    if re.search(r"^(CapPrm:\s*0*[^0\s]|NoNewPrivs:\s*0)", status, re.MULTILINE):
        yield "it has privileges, or can gain them"
    # Some shells export these two of themselves.
    if extra := waiting.environ().keys() - named - {"SHLVL", "_"}:
        yield f"it has the variable {min(extra)}"
    if waiting.num_fds() > 3:
        yield "it holds a file of the machine open"
    yield from _wrong_mounts(about, mounts)


def _wrong_mounts(about: Path, mounts: Sequence[Mount]) -> Iterator[str]:
    found = {}  # whether each is writable. Of two at one place, the later hides the earlier.
    for line in (about / "mountinfo").read_bytes().splitlines():
        escaped, options = line.split()[4:6]
        unescaped = re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), escaped)
        found[Path(os.fsdecode(unescaped))] = options.startswith(b"rw")
    for source, target, is_writable in mounts:
        if found.pop(target, is_writable) != is_writable or not _shows(about, target, source):
            yield f"{target} is not mounted as it was told"
    given = [mount.target for mount in mounts if not mount.is_writable]
    for place, is_writable in found.items():
        # The machine's own mounts below a folder come along with it.
        if any(map(place.is_relative_to, given)) and _shows(about, place, place):
            if is_writable and os.access(place, os.W_OK):
                yield f"it can write to {place}"
        elif not _ITS_OWN.fullmatch(str(place)):
            yield f"it can see {place}"
    if _shows(about, Path("/dev"), Path("/dev")):
        yield "it can see the machine's devices"


def _shows(about: Path, target: Path, source: Path) -> bool:
    """Return whether a process finds the source at the target."""
    with suppress(FileNotFoundError):
        return Path(f"{about}/root{target}").samefile(source)
    return False


def _end(process: psutil.Popen) -> None:
    """Kill a sealer, and all that it has started."""
    with suppress(psutil.Error):
        for member in process.children(recursive=True):
            with suppress(psutil.Error):
                member.kill()
        process.kill()
