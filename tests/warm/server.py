"""A Python that has imported everything, and forks for each program that `sitecustomize` hands it.

The tests start thousands of jobs, most of which would spend nine tenths of their time importing.
"""

import atexit
import gc
import importlib
import logging
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading

import agentdebt
from agentdebt.config.bundled import WORKFLOW
from agentdebt.library import code_digest

# What others import only when it is needed.
LATE = [
    *(f"snakemake.{name}" for name in ("cli", "workflow", "script", "report", "profiles")),
    *("snakemake.storage", "snakemake.executors.local", "snakemake.scheduling.greedy"),
    *("smart_open", "matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"),
    *("fontTools.subset", "pyarrow.pandas_compat"),
]


def import_everything():
    for module in pkgutil.walk_packages(agentdebt.__path__, "agentdebt."):
        importlib.import_module(module.name)
    for name in LATE:
        importlib.import_module(name)
    sys.modules["snakemake.cli"].get_argument_parser()  # It finds the plugins.
    for script in WORKFLOW.glob("scripts/*.py"):
        code_digest(script)
    logging.root.handlers.clear()  # ROUGE's library adds one, which would repeat every message.
    gc.freeze()
    gc.set_threshold(50_000)


def serve(listener):
    """Returns, with a program's arguments, only in the process that is to run it."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if not os.fork():
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                try:
                    return take_over(client)
                except (EOFError, OSError):  # The client was killed as it asked.
                    os._exit(1)  # In a fork, some libraries' own ending never returns.
    os.killpg(0, signal.SIGKILL)  # No fork may keep the tests' output open.


def take_over(client):
    streams = socket.recv_fds(client, 1, 3)[1]
    with client.makefile("rb") as request:
        arguments, folder, environment = marshal.load(request)
    if program := os.fork():
        watch(program, client)
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    if environment["PYTHONPATH"] != os.environ["PYTHONPATH"]:  # It has a library of its own.
        sys.path[1:1] = environment["PYTHONPATH"].split(os.pathsep)
        for name in [name for name in sys.modules if name.startswith("agentdebt")]:
            del sys.modules[name]
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    return arguments


def watch(program, client):
    try:
        if client in select.select([client, os.pidfd_open(program)], [], [])[0]:
            os.kill(program, signal.SIGKILL)  # It may not lead its group yet.
            os.killpg(program, signal.SIGKILL)
        else:
            client.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(program, 0)[1]))
    finally:
        os._exit(0)


def run(first, *rest):
    """Like Python itself, but for taking the modules apart at the end."""
    status = 0
    try:
        if first == "-m":
            sys.argv = list(rest)
            sys.modules.pop("agentdebt.cli.brief", None)  # or runpy would warn
            runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = [first, *rest]
            runpy.run_path(first, run_name="__main__")
    except SystemExit as end:
        status = end.code or 0
        if not isinstance(status, int):
            print(status, file=sys.stderr)
            status = 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    listening = socket.socket(fileno=int(sys.argv[1]))
    import_everything()
    run(*serve(listening))
