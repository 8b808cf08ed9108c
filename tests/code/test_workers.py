"""A job's work in several processes."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from agentdebt.code.analyzers.workers import in_parallel
from agentdebt.core.runtime.user_messages import UserError


def refuse_or_wait(refuses):
    if refuses:
        raise UserError("refused")
    time.sleep(3600)


def test_results_are_in_order_and_from_other_processes():
    assert in_parallel(pow, [(2, n) for n in range(5)], 2) == [1, 2, 4, 8, 16]
    assert os.getpid() not in in_parallel(os.getpid, [(), ()], 2)
    assert in_parallel(os.getpid, [()], 2) == [os.getpid()]


def test_a_failure_does_not_wait_for_the_other_workers():
    with pytest.raises(UserError, match="refused"):
        in_parallel(refuse_or_wait, [(True,), (False,), (False,)], 2)


def test_a_worker_that_dies_fails_the_job():
    with pytest.raises(UserError, match="worker was killed"):
        in_parallel(os._exit, [(1,), (1,)], 2)


def test_workers_end_with_a_job_that_is_killed():
    script = (
        "import os, time\n"
        "from agentdebt.code.analyzers.workers import in_parallel\n"
        "def work():\n"
        "    os.write(1, b'at work\\n')\n"
        "    time.sleep(3600)\n"
        "in_parallel(work, [(), ()], 2)\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as job:
        assert [job.stdout.readline() for _ in range(2)] == [b"at work\n"] * 2
        assert len(psutil.Process(job.pid).children()) == 2
        job.kill()
        assert job.stdout.read() == b""  # It ends once no worker holds the pipe.
