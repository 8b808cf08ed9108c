"""A job's child that is killed, or that outlives its job, must leave no trace in a result."""

import os
import shlex
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from studies import wait_until

from agentdebt.core.git.merge import ConflictError, merge
from agentdebt.core.git.store import LackingObjectError
from agentdebt.core.runtime import memory, tools
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.core.sandbox import trial
from agentdebt.core.sandbox.sandbox import Launch, Quota, open_sandbox
from agentdebt.core.sandbox.sealers import Bubblewrap


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


@pytest.fixture
def git_after(tmp_path, monkeypatch):
    """Have some commands of the shell run at the start of each git."""
    real = shlex.quote(shutil.which("git"))

    def wrap(commands):
        script(tmp_path / "bin/git", f'{commands}\nexec {real} "$@"')
        monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")

    return wrap


@pytest.fixture
def store(repository):
    repository.commit({"A.java": "class A {}\n"})
    return repository.store()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_git_that_is_killed_as_it_reads_is_no_partial_clone(store, git_after, ending):
    # A suite that a script starts in the background inherits that SIGINT is ignored.
    git_after(f"read question; exec env --default-signal sh -c 'kill -{ending:d} $$'")
    with store, pytest.raises(UserError, match=f"git was ended by signal {ending:d}"):
        store.read("HEAD:A.java")


def test_a_git_that_was_killed_between_two_reads_is_named(store):
    with store:
        assert store.read("HEAD:A.java") == b"class A {}\n"
        store._reader.kill()
        store._reader.wait()
        with pytest.raises(UserError, match="git was ended by signal 9"):
            store.read("HEAD:A.java")


def test_an_object_that_is_not_there_is_still_lacking(store):
    with store, pytest.raises(LackingObjectError):
        store.read("1" * 40)


def test_a_merge_without_memory_is_no_conflict(store, git_after):
    """Git is left room for itself, and not for the three files with the tables of their lines."""
    base = b"".join(b"%d\n" % number for number in range(400_000))
    sides = base, b"ours\n" + base, base.replace(b"\n3\n", b"\ntheirs\n")
    assert merge(store, *sides) == b"ours\n" + sides[2]
    git_after("ulimit -v 30000")
    with pytest.raises(
        (MemoryError, UserError), check=lambda error: "memory" in repr(error).lower()
    ):
        merge(store, *sides)


def test_binary_files_still_conflict(store):
    with pytest.raises(ConflictError):
        merge(store, b"\0a\n", b"\0b\n", b"\0c\n")


def test_a_sandbox_whose_trial_is_killed_is_not_taken_for_missing(tmp_path, monkeypatch):
    installed = tools.install(WORKFLOW / "envs/sandbox.yaml")
    once = f'mkdir {tmp_path}/killed 2> /dev/null && kill -9 $$\nexec {installed}/bin/bwrap "$@"'
    sealer = Bubblewrap(script(tmp_path / "bwrap", once))
    monkeypatch.setattr(trial, "sealers", lambda _: iter([sealer]))
    assert trial.proven_sealer.__wrapped__(installed) == sealer
    assert (tmp_path / "killed").exists()


@pytest.mark.parametrize(
    ("groups", "counter"),
    [
        ("0::/job\n", "job/memory.events"),
        ("0::/\n", "memory.events"),
        ("5:cpu:/\n4:memory:/job\n0::/\n", "memory/job/memory.oom_control"),
    ],
)
def test_a_program_gives_no_result_if_the_kernel_killed_a_process(
    tmp_path, monkeypatch, groups, counter
):
    """The kernel's files are scripted, and the program counts a kill there itself."""
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    (tmp_path / "cgroup").write_text(groups)
    (file := tmp_path / counter).parent.mkdir(parents=True, exist_ok=True)
    sandbox = open_sandbox(tmp_path, sealed=False)

    def status_with(kills):
        file.write_text("oom_kill_disable 0\noom_kill 2\n")
        launch = Launch(["sh", "-c", f"echo oom_kill {kills} > {file}; exit 1"], {})
        with sandbox.started(launch, tmp_path / "output", Quota(1, 1, 1)) as running:
            assert running.ends_within(600)
            return running.end().status

    assert status_with(kills=2) == 1
    with pytest.raises(UserError, match="the kernel killed a process for want of memory"):
        status_with(kills=3)


# With a scripted npm, and no Node.
INSTALL = """
from pathlib import Path
from agentdebt.core.runtime import tools
tools.build_environment = lambda *_: None
tools.packages = lambda _: {}
tools.install_from_npm("synthetic", "1", "none", Path())
"""


@pytest.fixture
def installing(tmp_path, monkeypatch):
    """Start an installation, whose npm runs these commands."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")

    def start(commands):
        script(tmp_path / "bin/npm", commands)
        return subprocess.Popen([sys.executable, "-c", INSTALL], stderr=subprocess.PIPE, text=True)

    return start


def test_a_killed_installation_takes_its_installer_along_and_the_next_clears_up(
    installing, tmp_path
):
    """Or the installer would go on writing into the folder that the next run fills."""
    with installing(f"touch half; echo $$ > {tmp_path}/pid; exec sleep 20") as job:
        wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        installer = psutil.Process(int((tmp_path / "pid").read_text()))
        job.kill()
    wait_until(lambda: not installer.is_running() or installer.status() == "zombie", seconds=10)
    with installing("touch half; kill -9 $$") as job:
        assert "npm was killed" in job.stderr.read()
    assert [own.suffix for own in (tmp_path / "agentdebt/tools").rglob("*")] == [".lock"]
