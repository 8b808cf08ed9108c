"""A fault of the machine is no verdict on a patch, and a job's failure names its cause."""

import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.analyzers.ruff.files import Ruff
from agentdebt.core.git.apply import UnappliableError, apply_patch
from agentdebt.core.git.clone import create_store
from agentdebt.core.git.store import Store
from agentdebt.core.runtime import cache, progress
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.aidev import AidevIndex

PATCH = b"--- a/A.java\n+++ b/A.java\n@@ -1 +1 @@\n-class A {}\n+class A { int b; }\n"
MEASURE = SimpleNamespace(rule="measure", wildcards=["gson"], log=[])
# In a namespace of its own: a store on a disk that is full.
ON_A_FULL_DISK = """
mount -t tmpfs -o size=1m none disk && git clone -q --bare clone disk/store
cat /dev/zero > disk/ballast 2> /dev/null
exec "$0" -c 'import sys
from agentdebt.core.git.apply import Store, apply_patch
store = Store("disk/store")
'"$1"
"""


@pytest.mark.parametrize(
    "work",
    ['apply_patch(store, "HEAD", sys.stdin.buffer.read())', 'store.git("config", "own.key", "1")'],
)
def test_a_full_disk_is_no_fault_of_a_patch_or_a_clone(repository, tmp_path, work):
    repository.commit({"A.java": "class A {}\n"})
    (tmp_path / "disk").mkdir()
    command = ["unshare", "-Urm", "sh", "-c", ON_A_FULL_DISK, sys.executable, work]
    done = subprocess.run(command, cwd=tmp_path, input=PATCH, capture_output=True)
    assert done.stderr.splitlines()[-1] == b"OSError: [Errno 28] No space left on device"


def test_a_patch_cannot_pass_for_a_full_disk(repository):
    tree = repository.tree({"A.java": "class A {}\n"})
    with pytest.raises(UnappliableError, match="No space left"):
        apply_patch(repository.store(), tree, b"@@ -1 +1 @@ : No space left on device\n-a\n+b\n")


@pytest.mark.parametrize("pattern", ["pack/*.pack", "pack/*.idx", "??/*"])
def test_a_truncated_clone_is_named(repository, tmp_path, pattern):
    repository.commit({"A.java": "class A {}\n"})
    if "pack" in pattern:
        repository.git("gc", "--quiet")
    for file in repository.path.glob(f".git/objects/{pattern}"):
        os.truncate(file, file.stat().st_size // 2)
    with pytest.raises(UserError, match=r"a clone is damaged \(.*objects/"):
        create_store(repository.path, tmp_path / "store")


def test_a_file_that_git_reads_only_in_part_is_not_measured(repository):
    repository.commit({"A.java": random.Random(1).randbytes(300_000)})
    blob = repository.git("rev-parse", "HEAD:A.java").strip()
    os.truncate(repository.path / f".git/objects/{blob[:2]}/{blob[2:]}", 200_000)
    with Store(repository.path) as store, pytest.raises(UserError, match="in the middle of"):
        store.read(blob)


def test_a_sealed_folder_and_a_database_notice_any_truncation(tmp_path):
    (folder := tmp_path / "scan").mkdir()
    (folder / "rows.csv").write_text("lines\n12\n34\n")
    cache.seal(folder)
    assert cache.intact(folder) == folder
    os.truncate(folder / "rows.csv", 9)  # at the end of a row
    with pytest.raises(UserError, match="scan is damaged"):
        cache.intact(folder)
    (tmp_path / "aidev.sqlite").touch()
    with pytest.raises(UserError, match=r"aidev\.sqlite is damaged"):
        AidevIndex(tmp_path / "aidev.sqlite")


@pytest.mark.parametrize(
    ("error", "ending", "message"),
    [
        (UserError("mend it"), SystemExit, "error: mend it"),
        (OSError(28, "No space"), SystemExit, "error: the disk is full"),
        (MemoryError(), SystemExit, "error: measure gson ran out of memory"),
        (KeyError("tree"), KeyError, "error: measure gson met KeyError: 'tree'"),
    ],
)
def test_any_failures_cause_waits_for_the_end_of_the_run(warnings, error, ending, message):
    with pytest.raises(ending), job(MEASURE):
        raise error
    assert [said[: len(message)] for said in warnings()] == [message]


def test_every_script_is_a_job(root):
    assert [
        f.name for f in root.glob("scripts/**/*.py") if "job(snakemake)" not in f.read_text()
    ] == []


def test_a_long_job_says_how_far_it_is(capfd, monkeypatch):
    monkeypatch.setattr(progress, "FIRST_PAUSE", 0.01)
    said = ""
    with job(MEASURE), progress.doing("scanning"):
        for number in progress.counted(range(1200), "files read"):
            for _ in range(3000 * (number == 1100)):
                time.sleep(0 if "1,100" in said else 0.01)
                said += capfd.readouterr().err
    assert re.search(r"  measure gson, after 0:\d\d: scanning, 1,100 of 1,200 files read\n", said)


@pytest.mark.parametrize("variable", ["TMPDIR", "XDG_CACHE_HOME"])
def test_debt_on_a_full_disk_is_no_failed_condition(repository, tmp_path, variable):
    """The status 1 would tell a pipeline that the change adds debt."""
    repository.commit({"shop/cart.py": "X = 1\n"})
    repository.commit({"shop/cart.py": "X = 2\n"})
    (tmp_path / "disk").mkdir()
    # One page stays free, or Python would pass over this TMPDIR.
    fill = "head -c 61440 /dev/zero > disk/ballast"
    small = f'mount -t tmpfs -o size=64k none disk && {fill} && {variable}=$PWD/disk exec "$@"'
    debt = [Path(sys.executable).with_name("agentdebt"), "debt", "HEAD~..HEAD"]
    done = subprocess.run(
        ["unshare", "-Urm", "sh", "-c", small, "sh", *debt, "--repository", repository.path],
        cwd=tmp_path,
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path), "WARM_PYTHONS": ""},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: the disk is full")


def test_facts_that_one_run_uses_are_not_deleted_by_another(repository, tmp_path):
    repository.commit({"a.py": "import os\n", "b.py": "X = 1\n"})
    store = repository.store()
    a, b = (file.blob for file in store.files("HEAD"))
    facts_of([a], Ruff(), store, tmp_path)
    (archive,) = tmp_path.glob("ruff-*/*.zip")
    os.utime(archive, (0, 0))
    in_use = facts_of([a], Ruff(), store, tmp_path)
    facts_of([b], Ruff(), store, tmp_path).delete_others(before=1000)
    assert [own[0] for own in in_use[a]["violations"]] == ["unused-import"]
