"""One run at a time in a folder, and a clean start after one that was killed."""

import json
import platform
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from filelock import BaseFileLock, FileLock, Timeout

_STATE = Path(".snakemake")
SCRIPTS = _STATE / "scripts"  # where Snakemake writes the script of each job
_HOST = _STATE / "host"  # where all jobs of the last run were
_LOCK = _STATE / "turn.lock"
_LAST = _STATE / "last_run.json"
_PATIENCE = 30  # seconds


class Run(NamedTuple):
    """What a run was started with."""

    study: str
    config: list[str]  # each KEY=VALUE of `--config`


def acquire() -> BaseFileLock:
    """Wait for the folder's lock and return it. The caller keeps it for as long as the run lasts.

    However the run ends, this lock ends with it. Snakemake's own lock comes only once it has
    decided what is due, and outlives a killed run.
    """
    lock = FileLock(_LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Another run is at work in this folder; waiting for it to end", file=sys.stderr)
        lock.acquire()
    # Jobs on other machines are out of our sight, and so their lock is left to Snakemake.
    if _is_locked() and _HOST.exists() and _HOST.read_text() == platform.node():
        _end_orphans()
        shutil.rmtree(_STATE / "locks")
    if not _is_locked():
        _HOST.write_text(platform.node())
    return lock


def is_taken() -> bool:
    try:
        with FileLock(_LOCK, blocking=False):
            return False
    except Timeout:
        return True


def note_run(run: Run) -> None:
    _LAST.write_text(json.dumps(run))


def last_run(folder: Path) -> Run | None:
    try:
        return Run(*json.loads((folder / _LAST).read_bytes()))
    except (OSError, ValueError):
        return None


def note_remote_jobs() -> None:
    """Record that this run's jobs are on other machines, where the next run cannot end them."""
    _HOST.unlink(missing_ok=True)


def _is_locked() -> bool:
    return any(_STATE.glob("locks/*"))


def _end_orphans() -> None:
    """End the jobs that have outlived a killed Snakemake, and would write into this run's files."""
    scripts = f"{SCRIPTS.absolute()}/"
    jobs = [
        process
        for process in psutil.process_iter(["cmdline"])
        if len(words := process.info["cmdline"] or []) > 1
        and "python" in Path(words[0]).name
        and words[-1].startswith(scripts)
    ]
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for job in jobs:
            with suppress(psutil.Error):
                stop(job)
        jobs = psutil.wait_procs(jobs, _PATIENCE)[1]
