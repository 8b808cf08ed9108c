"""The sandboxed program's parent process, which limits its memory, disk and output, and ends it.

An ordinary user can count on no cgroup or quota, and a limit on address space breaks Bun and the
JVM. So the keeper polls. It is a process of its own, so that it goes on while the job is stopped by
Ctrl-Z, and ends the sandboxed program however the job dies.

It reads a `RunSpec` as a line of JSON, ends the program when its own input closes, and prints an
`ExitReport`. As a program, this module forks a keeper for each socket that it is sent.
"""

import ctypes
import fcntl
import json
import os
import re
import shutil
import socket
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, NamedTuple

import psutil

from agentdebt.core.runtime.disk import BLOCK, require_room

# Of the output. The ledger holds no more, however much is printed.
_KEPT_START, _KEPT_END = 10_000_000, 1_000_000
_PIPE = 1 << 18
_LEAST_PROCESS = 1_000_000  # bytes, for what the kernel holds; or a fork bomb would pass
_RESIDENT = re.compile(rb"^Vm(?:RSS|Swap):\s*(\d+) kB", re.MULTILINE)
_REST = 200  # pauses between two looks, for each second that a look took
_SET_CHILD_SUBREAPER = 36  # from linux/prctl.h


class RunSpec(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    folder: str  # which holds all that the agent can write, with `repo` and `input`
    output: str
    memory: int  # this and the next two are limits, in bytes
    disk: int
    printed: int
    pause: float = 0.1  # the least seconds between two looks at memory and disk


class ExitReport(NamedTuple):
    status: int
    limit: str | None  # the limit that it reached, if any, such as `out_of_memory`
    fault: str | None  # a failure of the machine, such as a full disk
    written: int  # the most bytes that its new files took at any time


class _Keeper:
    def __init__(self, spec: RunSpec) -> None:
        self._spec, self._folder = spec, Path(spec.folder)
        self._given = _occupied(self._folder)
        self._events: SimpleQueue[None] = SimpleQueue()
        self._status, self._written = -1, 0
        self._limit: str | None = None
        self._fault: str | None = None

    def run(self) -> ExitReport:
        # Orphans then become our children, and cannot slip away by starting a session.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), *[ctypes.c_ulong()] * 3)
        with (self._folder / "input").open("rb") as given:
            self._agent = subprocess.Popen(
                self._spec.command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=self._folder / "repo",
                env=self._spec.environment,
                start_new_session=True,
            )
        # If we are killed, this pipe closes. Apptainer, unlike bubblewrap, would not notice.
        self._heir = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -s KILL -- -{self._agent.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        reaper, writer = self._start(self._reap), self._start(self._write_output)
        for watch in (self._watch_the_job, self._watch_memory, self._watch_disk):
            self._start(watch)
        self._events.get()
        while reaper.is_alive():
            for process in _family():
                with suppress(psutil.Error):
                    process.kill()
            reaper.join(0.02)
        writer.join()
        self._start(self._look_at_disk).join()
        return ExitReport(self._status, self._limit, self._fault, self._written)

    def _start(self, task: Callable[[], object]) -> threading.Thread:
        """Run a task in a thread. If it fails, record the fault and end the run."""

        def guarded() -> None:
            try:
                task()
            except Exception as error:
                self._fault = self._fault or str(error)
                self._events.put(None)

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _reach(self, limit: str) -> None:
        self._limit = self._limit or limit
        self._events.put(None)

    def _reap(self) -> None:
        with suppress(ChildProcessError):  # None is left.
            while True:
                child, status = os.wait()
                if child == self._agent.pid:
                    self._status = self._agent.returncode = os.waitstatus_to_exitcode(status)
                    self._events.put(None)

    def _watch_the_job(self) -> None:
        """End the run when standard input closes, as it does when the job ends or dies."""
        os.read(sys.stdin.fileno(), 1)
        self._events.put(None)

    def _write_output(self) -> None:
        """Log the start and the end of what the program prints, and enforce the limit on it."""
        assert self._agent.stdout
        source, total, end = self._agent.stdout.fileno(), 0, bytearray()
        with suppress(PermissionError):  # Bun drops what the pipe has not taken when it exits.
            fcntl.fcntl(source, fcntl.F_SETPIPE_SZ, _PIPE)
        with Path(self._spec.output).open("wb") as log:
            while total <= self._spec.printed and (piece := os.read(source, _PIPE)):
                room = max(_KEPT_START - total, 0)
                _write(log, piece[:room])
                end += piece[room:]
                del end[:-_KEPT_END]
                total += len(piece)
            if total > self._spec.printed:
                self._reach("out_of_output")
            if (cut := total - _KEPT_START - _KEPT_END) > 0:
                _write(log, f"\n[{cut:,} bytes are left out]\n".encode())
            _write(log, bytes(end))

    def _watch_memory(self) -> None:
        while True:
            began = time.thread_time()
            # `_resident` is quick, but counts shared pages once for each process.
            sizes = (
                _resident,
                _own_share,
                _own_share,
            )  # Twice: one that is forking counts double.
            if all(_memory(size) > self._spec.memory for size in sizes):
                return self._reach("out_of_memory")
            time.sleep(self._spec.pause * max(1, _REST * (time.thread_time() - began)))

    def _watch_disk(self) -> None:
        """Check the disk limit again and again.

        Listing a large repository takes long, so in between, a drop in the disk's free room tells
        when to look.
        """
        while not self._limit:
            began, free = time.thread_time(), shutil.disk_usage(self._folder).free
            left = self._look_at_disk()
            for _ in range(1 + int(_REST * (time.thread_time() - began))):
                time.sleep(self._spec.pause)
                if free - shutil.disk_usage(self._folder).free > left:
                    break
                require_room(self._folder)

    def _look_at_disk(self) -> int:
        """Check the disk limit, and return the bytes that it still allows.

        A full disk raises, since an edit that it refused must not be scored.
        """
        written = _occupied(self._folder) - self._given
        self._written = max(self._written, written)
        if written > self._spec.disk:
            self._reach("out_of_disk")
        require_room(self._folder)
        return self._spec.disk - written


def _write(log: BinaryIO, content: bytes) -> None:
    log.write(content)
    log.flush()


def _family() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _memory(size: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in _family():
        with suppress(OSError, psutil.Error):  # It has ended.
            total += max(size(process), _LEAST_PROCESS)
    return total


def _resident(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_bytes()
    return 1024 * sum(map(int, _RESIDENT.findall(status)))


def _own_share(process: psutil.Process) -> int:
    """Return the process's memory, with shared pages divided among those who share them."""
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:
        return _resident(process)
    return int(memory.pss + memory.swap)


def _occupied(folder: Path) -> int:
    """Return the bytes in use. A hard-linked file counts once, and an empty one as a block."""
    files = {(f.st_dev, f.st_ino): f.st_blocks for f in (*_listed(folder), *_nameless())}
    return sum(max(512 * blocks, BLOCK) for blocks in files.values())


def _listed(top: Path) -> Iterator[os.stat_result]:
    folders = [str(top)]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(OSError):  # The agent is at work there.
                    yield entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)


def _nameless() -> Iterator[os.stat_result]:
    """Yield the files that are deleted but still open, as temporary ones are."""
    for process in _family():
        with suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(OSError):
                    if stat.S_ISREG((file := descriptor.stat()).st_mode) and not file.st_nlink:
                        yield file


def _fork_keepers() -> None:
    """Return only in a keeper, whose input and output are then its socket."""
    requests = socket.socket(fileno=sys.stdin.fileno())
    while True:
        received = socket.recv_fds(requests, 1, 1)[1]
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not received:
            os._exit(0)
        if not os.fork():
            os.dup2(received[0], requests.detach())
            os.dup2(received[0], sys.stdout.fileno())
            return os.close(received[0])
        os.close(received[0])


if __name__ == "__main__":
    _fork_keepers()
    if (orders := sys.stdin.readline()).endswith("\n"):  # Otherwise the job is dead.
        report = _Keeper(RunSpec(*json.loads(orders))).run()
        with suppress(ConnectionError):
            os.write(sys.stdout.fileno(), json.dumps(report).encode())
    os._exit(0)
