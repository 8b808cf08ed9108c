"""Getting a keeper. One process forks them all, since a Python starts more slowly than many a test.

That process has a session of its own, so that Ctrl-C does not look like a program's own end. It
ends with the job.
"""

import atexit
import socket
import subprocess
import sys
from functools import cache

from agentdebt.core.sandbox import keeper


@cache
def prepare() -> socket.socket:
    """Start the process that forks the keepers, and return its socket. Forked jobs share it."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", keeper.__name__],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    @atexit.register
    def stop() -> None:
        """Wait for it, so that the programs' CPU time counts as the job's."""
        with ours:
            ours.shutdown(socket.SHUT_WR)
        process.wait()

    return ours


def connect() -> socket.socket:
    """Return a socket that is a new keeper's input and output."""
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            socket.send_fds(prepare(), [b"."], [theirs.fileno()])
        except ConnectionError:  # The process was killed.
            prepare.cache_clear()
            socket.send_fds(prepare(), [b"."], [theirs.fileno()])
    return ours
