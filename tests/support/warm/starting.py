"""Starting the servers, and telling every Python that follows where they are."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

HERE = Path(__file__).parent
# A server's programs share its order of sets. With two, a result that depends on that still varies.
SERVERS = 2


@contextmanager
def warm_pythons():
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), str(HERE)]))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        addresses = [f"{folder}/{number}" for number in range(SERVERS)]
        for address in addresses:
            servers.enter_context(start(address))
        os.environ["WARM_PYTHONS"] = " ".join(addresses)
        yield


def start(address, within=()):
    """Programs may ask before it is ready. It ends when its standard input closes."""
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        return subprocess.Popen(
            [*within, sys.executable, HERE / "server.py", str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
