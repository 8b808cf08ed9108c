"""Jobs that are forked from the launcher end as a Python of their own would."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from studies import wait_until

from agentdebt.cli.launcher import Launcher
from agentdebt.core.runtime import run_lock

WAITS = "import os, time\nos.mkdir(f'{os.getpid()}.pid')\ntime.sleep(100)"
DRIVER = """
import signal
from agentdebt.cli.launcher import Launcher
signal.signal(signal.SIGINT, lambda *_: None)
print(Launcher({}).run("job.py", {}))
"""


@pytest.fixture(autouse=True)
def _as_for_users(tmp_path, monkeypatch):
    monkeypatch.setenv("WARM_PYTHONS", "")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def launcher():
    yield (own := Launcher({}))
    own.stop()


def script(text, name="job.py"):
    Path(name).write_text(text)
    return name


def waiting_job():
    wait_until(lambda: list(Path().glob("*.pid")))
    return psutil.Process(int(next(Path().glob("*.pid")).stem))


def test_statuses_and_output_are_a_new_pythons(launcher, capfd):
    for text in (
        "import atexit\natexit.register(print, 'last')\nprint('first')",
        "import threading\nthreading.Timer(0.1, print, ['late']).start()",
        "import signal\nprint(signal.pthread_sigmask(signal.SIG_BLOCK, []), __name__)",
        "import sys\nsys.exit(3)",
        "import sys\nsys.exit('why')",
        "import absent",
        "not Python at all",
        "import os\nos.kill(os.getpid(), 9)",
        "raise KeyboardInterrupt",
    ):
        usual = subprocess.run([sys.executable, script(text)], capture_output=True, text=True)
        status, (printed, errors) = launcher.run("job.py", {}), capfd.readouterr()
        assert (status, printed) == (usual.returncode, usual.stdout), text
        assert errors.splitlines()[-1:] == usual.stderr.splitlines()[-1:], text


def test_jobs_share_nothing_and_outlive_the_launcher(launcher):
    marks = "import json, os\nassert not (hasattr(json, 'a') or os.getenv('B'))\njson.a = 1"
    assert [launcher.run(script(marks), own) for own in ({"B": "1"}, {}, {})] == [1, 0, 0]
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(launcher.run, script(WAITS, "slow.py"), {})
        job = waiting_job()
        assert launcher.run("job.py", {}) == 0
        (parent := job.parent()).kill()
        wait_until(lambda: (parent.status(), parent.num_threads()) == (psutil.STATUS_ZOMBIE, 1))
        assert launcher.run("job.py", {}) is None, "so that Snakemake starts it"
        assert not slow.done()
        job.kill()
        assert slow.result() == -signal.SIGKILL


def test_ctrl_c_reaches_a_job_whose_imports_are_still_under_way(monkeypatch, tmp_path):
    script("import os, signal\nos.killpg(0, signal.SIGINT)", "interrupts.py")
    script("import interrupts, time\ntime.sleep(100)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    command = [sys.executable, "-c", DRIVER]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert done.stdout == f"{-signal.SIGINT}\n"


def test_the_next_run_ends_the_jobs_of_one_that_was_killed():
    script(WAITS)
    Path(".snakemake/locks").mkdir(parents=True)
    run_lock.acquire().release()
    with subprocess.Popen([sys.executable, "-c", DRIVER]) as killed:
        job = waiting_job()
        killed.kill()
    Path(".snakemake/locks/0.output.lock").touch()
    assert job.is_running()
    run_lock.acquire().release()
    assert not job.is_running()
