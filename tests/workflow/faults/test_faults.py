"""After each fault the next run gives an undisturbed run's tables, or names what is damaged."""

import errno
import os
import random
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from disturbed import (
    REQUESTS_EACH,
    TASKS,
    attempts,
    remove,
    running,
    script,
    tables,
    wait_for_a_moment,
    write_study,
)
from scripted_endpoint import serve
from studies import command, jobs_of, run, table, wait_until
from warm.starting import start

pytestmark = pytest.mark.usefixtures("brief")

# Another number gives other moments, for a longer search than the suite's.
SEED = int(os.environ.get("AGENTDEBT_FAULT_SEED", "1"))
FULL_DISKS = 8


@pytest.fixture(scope="module")
def endpoint():
    with serve(script) as served, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield served


@pytest.fixture(scope="module")
def calm(tmp_path_factory, endpoint):
    folder = tmp_path_factory.mktemp("calm")
    write_study(folder, endpoint)
    run(folder, "study.yaml")
    assert list(table(folder, "attempts", model="live")["status"]) == ["applied"] * TASKS
    return SimpleNamespace(folder=folder, tables=tables(folder))


@pytest.fixture
def requests(endpoint, calm):
    """How many this test has made."""
    before = len(endpoint.requests)
    return lambda: len(endpoint.requests) - before


@pytest.fixture
def paid(calm, tmp_path):
    without = shutil.ignore_patterns("results", ".snakemake")
    return shutil.copytree(calm.folder, tmp_path / "paid", ignore=without)


@pytest.mark.tools
def test_fifty_kills(calm, endpoint, requests, tmp_path):
    rng, kills, finished = random.Random(SEED), 0, {}

    def finish(**settings):
        """Each run that is killed is followed by another, until one ends."""
        nonlocal kills, finished
        write_study(tmp_path, endpoint, **settings)
        while True:
            with running(tmp_path) as process:
                if kills == 50 or not wait_for_a_moment(process, rng, most_jobs=3):
                    output = process.stdout.read()
                    assert process.wait() == 0, output
                    return tables(tmp_path)
            kills += 1
            assert finished.items() <= (finished := attempts(tmp_path)).items()

    assert finish() == calm.tables
    assert requests() <= TASKS * REQUESTS_EACH + 2 * kills, "those in flight, on two cores"
    paid_for = requests()
    while kills < 50:
        # Now there are older results, which an interrupted run must not pass off as current.
        assert finish(cutoff="2000-01-01")["attrition.csv"].count(b"after_cutoff") == 3
        remove(tmp_path, *rng.sample(["results", "resources/cache"], rng.randint(0, 1)))
        assert finish() == calm.tables
    assert requests() == paid_for


@pytest.mark.usefixtures("cold_attempts")
def test_the_jobs_of_a_snakemake_that_is_killed_alone_are_ended_by_the_next_run(tmp_path):
    target, waiting = "results/projects/kitchen/patches/live.parquet", []

    def stall_once(request):
        if not waiting:
            waiting.extend(jobs_of(tmp_path, "attempt"))
            next(p for p in waiting[0].parents() if p.name().startswith("python")).kill()
            wait_until(lambda: len(own.requests) > 1)
        return script(request)

    with serve(stall_once) as own:
        write_study(tmp_path, own, sample={"issues": 1})
        with running(tmp_path, target) as process:
            assert process.wait() == -signal.SIGKILL
        assert jobs_of(tmp_path, "attempt") == waiting
        run(tmp_path, "study.yaml", target)
    assert jobs_of(tmp_path, "attempt") == []
    assert len(attempts(tmp_path)) == 1


def test_two_runs_at_once(calm, endpoint, requests, tmp_path):
    write_study(tmp_path, endpoint)
    with running(tmp_path) as one, running(tmp_path) as other:
        outputs = list(ThreadPoolExecutor().map(lambda run: run.communicate()[0], (one, other)))
    assert (one.returncode, other.returncode) == (0, 0), outputs
    assert "".join(outputs).count("Another run is at work in this folder") == 1
    assert tables(tmp_path) == calm.tables
    assert requests() == TASKS * REQUESTS_EACH


def test_two_folders_with_one_ledger_pay_once(endpoint, requests, tmp_path):
    target = "results/projects/kitchen/patches/live.parquet"
    for name in "ab":
        write_study(tmp_path / name, endpoint, ledger="../ledger")
    with running(tmp_path / "a", target) as one, running(tmp_path / "b", target) as other:
        outputs = list(ThreadPoolExecutor().map(lambda run: run.communicate()[0], (one, other)))
    assert (one.returncode, other.returncode) == (0, 0), outputs
    assert requests() == TASKS * REQUESTS_EACH


def cut(file):
    os.truncate(file, file.stat().st_size // 2)


def test_truncated_cache_files_and_a_truncated_ledger_entry(calm, paid, requests):
    entry = min(paid.glob("resources/ledger/attempts/*/*.zip"))
    whole = entry.read_bytes()
    cut(entry)
    cached = [file for file in paid.glob("resources/cache/**/*") if file.is_file()]
    assert sum(file.suffix == ".zip" for file in cached) >= 2
    for file in cached:
        cut(file)
    done = command("agentdebt", paid, "run", "study.yaml")
    assert done.returncode == 1
    assert f"{entry.name} is missing or damaged" in done.stdout
    entry.write_bytes(whole)
    run(paid, "study.yaml")
    assert (tables(paid), requests()) == (calm.tables, 0)


@pytest.mark.parametrize("name", ["plan.json", "projects/kitchen/keys.json", "setup.json"])
def test_a_deleted_part_of_the_plan_comes_back(calm, requests, name):
    target = "results/projects/kitchen/patches/live.parquet"
    before = (calm.folder / target).read_bytes()
    for file in (f"results/{name}", target):
        (calm.folder / file).unlink()
    run(calm.folder, "study.yaml", target)
    assert ((calm.folder / target).read_bytes(), requests()) == (before, 0)


@pytest.fixture
def small_disk(tmp_path, tmp_path_factory, monkeypatch):
    """Runs in `tmp_path` find a disk of 40 MB there, which we reach by the path that this gives."""
    address = str(tmp_path_factory.mktemp("warm") / "s")
    mount = f'mount -t tmpfs -o size=40m none "{tmp_path}" && exec "$@"'
    with start(address, ["unshare", "-Urm", "sh", "-c", mount, "sh"]) as server:
        disk = Path(f"/proc/{server.pid}/root{tmp_path}")
        wait_until(lambda: shutil.disk_usage(disk).total < 10**8)
        (disk / "tmp").mkdir()
        monkeypatch.setenv("WARM_PYTHONS", address)
        monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
        yield disk


def fill(file):
    with file.open("ab", buffering=0) as ballast, suppress(OSError):
        while True:
            ballast.write(bytes(1 << 20))


def test_a_full_disk(calm, endpoint, small_disk, tmp_path, tmp_path_factory):
    write_study(source := tmp_path_factory.mktemp("source"), endpoint)
    shutil.copytree(source, small_disk, dirs_exist_ok=True)
    rng, finished, failures = random.Random(SEED), {}, 0
    while True:
        with running(tmp_path) as process:
            if failures < FULL_DISKS and wait_for_a_moment(process, rng, most_jobs=7):
                # A failed job frees some room, and so others may see only a moment without.
                until = time.monotonic() + rng.choice([0.3, 1])
                while time.monotonic() < until and process.poll() is None:
                    fill(small_disk / "ballast")
                    time.sleep(0.01)
                (small_disk / "ballast").unlink(missing_ok=True)
            output = process.stdout.read()
            has_failed = process.wait() != 0
        assert finished.items() <= (finished := attempts(small_disk)).items()
        if has_failed:
            assert "the disk is full" in output or os.strerror(errno.ENOSPC) in output, output
            failures += 1
            continue
        assert tables(small_disk) == calm.tables
        if failures >= FULL_DISKS:
            break
        remove(small_disk, "results", "resources/cache")
