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
from contextlib import suppress
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

from snakemake.sourcecache import LocalSourceFile

import agentdebt
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.code_digest import code_digest

# What others import only when it is needed.
LATE = [
    *(f"snakemake.{name}" for name in ("cli", "workflow", "script", "report", "profiles")),
    *("snakemake.storage", "snakemake.executors.local", "snakemake.scheduling.greedy"),
    *("smart_open", "matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"),
    *("fontTools.subset", "pyarrow.pandas_compat", "nbformat"),
]


def import_everything():
    for module in pkgutil.walk_packages(agentdebt.__path__, "agentdebt."):
        importlib.import_module(module.name)
    for name in LATE:
        importlib.import_module(name)
    sys.modules["snakemake.cli"].get_argument_parser()  # It finds the plugins.
    for script in WORKFLOW.glob("scripts/**/*.py"):
        code_digest(script)
    remember_translations()
    logging.root.handlers.clear()  # ROUGE's library adds one, which would repeat every message.
    gc.freeze()
    gc.set_threshold(50_000)


def remember_translations():
    """Of the workflow's files into Python, which would take a third of each Snakemake's start."""
    module = sys.modules["snakemake.workflow"]
    parse, known = module.parse, {}
    files = SimpleNamespace(open=lambda file: StringIO(Path(str(file)).read_text()))
    for path in map(str, WORKFLOW.glob("rules/**/*.smk")):
        code, rules = parse(LocalSourceFile(path), SimpleNamespace(sourcecache=files), lines := {})
        known[path] = code, rules, lines

    def remembered(file, workflow, linemap, rulecount):
        if (path := str(file.get_path_or_uri(secret_free=True))) not in known:
            return parse(file, workflow, linemap, rulecount=rulecount)
        code, rules, lines = known[path]
        linemap.update(lines)
        return code, rulecount + rules

    module.parse = remembered


def serve(listener):
    """Returns, with a program's arguments, only in the process that is to run it."""
    waiting = [listener, sys.stdin]
    programs = {}  # by their clients, and by the descriptors that tell of their end
    while sys.stdin not in (ready := select.select([*waiting, *programs], [], [])[0]):
        if listener not in ready:
            finish(programs, ready[0])
            continue
        client = listener.accept()[0]
        try:
            streams = socket.recv_fds(client, 1, 3)[1]
            with client.makefile("rb") as request:
                asked = marshal.load(request)
        except (EOFError, OSError):  # The client was killed as it asked.
            client.close()
            continue
        if not (number := os.fork()):
            for own in (listener, client, *programs):
                own.close()
            return take_over(streams, *asked)
        for stream in streams:
            os.close(stream)
        end = os.fdopen(os.pidfd_open(number))
        programs[client] = programs[end] = number, client, end
    for number, _, _ in programs.values():  # None may keep the tests' output open.
        kill(number)
    os._exit(0)


def finish(programs, ready):
    """A program has ended, or its client has."""
    number, client, end = programs[ready]
    if ready is client:
        kill(number)
    status = os.waitstatus_to_exitcode(os.waitpid(number, 0)[1])
    with client, end, suppress(OSError):
        del programs[client], programs[end]
        client.sendall(b"%d" % status)


def kill(program):
    os.kill(program, signal.SIGKILL)  # It may not lead its group yet.
    with suppress(ProcessLookupError):
        os.killpg(program, signal.SIGKILL)


def take_over(streams, arguments, folder, environment):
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


def run(first, *rest):
    """Like Python itself, but for taking the modules apart at the end."""
    status = 0
    try:
        if first == "-m":
            sys.argv = list(rest)
            if rest[0].startswith("agentdebt"):
                sys.modules.pop(rest[0], None)  # Or runpy would warn that it is imported.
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
