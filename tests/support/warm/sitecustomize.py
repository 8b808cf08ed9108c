"""Hands Snakemake, its scripts and our commands to `server.py`, which has done their imports.

Python runs this at its start. This process then stands in for the real one: it ends as that does,
and whatever ends it kills that one's process group.
"""

import os
import sys

_ARGUMENTS = [word for word in sys.orig_argv[1:] if word != "-P"]
_SERVERS = os.environ.get("WARM_PYTHONS", "").split()


def _is_ours(first, *rest):
    if first == "-m":
        return rest[0] in ("snakemake", "agentdebt.cli.launcher")
    if first.endswith(tuple(os.environ.get("COLD_SCRIPTS", "").split())):
        return False
    return first.endswith(("bin/agentdebt", "bin/snakemake")) or ".snakemake/scripts/" in first


def _hand_over():
    import marshal
    import socket

    with socket.socket(socket.AF_UNIX) as server:
        server.connect(_SERVERS[os.getpid() % len(_SERVERS)])
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(marshal.dumps((_ARGUMENTS, os.getcwd(), dict(os.environ))))  # noqa: PTH109
        status = int(server.recv(8))
    if status < 0:
        os.kill(os.getpid(), -status)
    os._exit(status)


if _SERVERS and _ARGUMENTS and _is_ours(*_ARGUMENTS):
    try:
        _hand_over()
    finally:
        os._exit(1)  # Python would go on, and run the program a second time.
