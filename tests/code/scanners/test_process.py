"""No process of a tool outlives its time or its job."""

import os
import subprocess
import sys

import pytest

from agentdebt.code.analyzers.scanners import process
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.core.runtime.user_messages import UserError

# The pipe ends only when the tool's child, which holds it, is dead.
TOOL = ["sh", "-c", "(echo started; exec sleep 600) > pipe & wait"]


@pytest.fixture
def pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


def test_status_and_last_words(tmp_path):
    ended = process.run(["sh", "-c", r"printf 'Error: x\n\tat y\n' >&2; exit 3"], tmp_path, 60)
    assert (ended.status, ended.last_words) == (3, "Error: x")


@pytest.mark.parametrize("ending", ["kill -9 $$", "kill $$", "exit 143", "exit 130", "exit 129"])
def test_a_tool_that_is_killed_fails_the_job_and_not_the_state(tmp_path, ending):
    """A JVM that gets SIGTERM, SIGINT or SIGHUP exits with 128 more than the signal's number."""
    with pytest.raises(UserError, match="sh was killed"):
        process.run(["sh", "-c", ending], tmp_path, 60)


def test_the_time_limit_kills_children_too(pipe):
    with subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader:
        with pytest.raises(ScanError, match="timeout"):
            process.run(TOOL, pipe.parent, 2)
        assert reader.communicate(timeout=60)[0] == b"started\n"


def test_a_killed_job_takes_its_tool_along(pipe):
    code = f"from agentdebt.code.analyzers.scanners.process import run; run({TOOL}, '.', 600)"
    with (
        subprocess.Popen([sys.executable, "-c", code], cwd=pipe.parent) as job,
        subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader,
    ):
        assert reader.stdout.readline() == b"started\n"
        job.kill()
        assert reader.wait(60) == 0
