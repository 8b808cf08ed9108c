"""Agents that take all the memory, disk or output that they can get."""

import os
import subprocess
import sys

import pytest
from attempting import CART, in_turn, python_agent, shell
from scripted_endpoint import say, serve
from scripted_studies import MAIN, scripted_model, write_project, write_study
from studies import run, table

from agentdebt.core.git.working_copy import LARGEST_FILE

EDIT = f"sed -i s/1/2/ {CART}"
EDITED = b"+        return 2;\n"
SMALL = {"memory_gb": 0.2, "disk_gb": 0.02, "printed_mb": 1, "minutes": 1}
# Each stops by itself at a few times its limit, so that a fault here harms no machine.
FILL = "head -c 50000000 /dev/zero"
HOLD = "head -c {}000000 /dev/zero | tr '\\0' x | tail | sleep 600"


@pytest.mark.parametrize(
    ("command", "outcome", "sealed"),
    [
        (HOLD.format(300), "out_of_memory", True),
        (f"for i in 1 2 3; do ({HOLD.format(100)} &) done; sleep 600", "out_of_memory", True),
        (f'(setsid env -i sh -c "{HOLD.format(300)}" &); sleep 600', "out_of_memory", False),
        ("for i in $(seq 250); do sleep 600 & done; wait", "out_of_memory", True),
        *((f"{FILL} > {top}/big", "out_of_disk", True) for top in (".", "~", "", "/dev/shm")),
        (f"{FILL} > $TMPDIR/big; sleep 600", "out_of_disk", False),
        (f"exec 3> big; rm big; {FILL} >&3; sleep 600", "out_of_disk", True),
        ("cd; seq 6000 | xargs touch", "out_of_disk", True),
        (f"{FILL} >&2; sleep 600", "out_of_output", True),
    ],
)
def test_a_limit_is_an_outcome_with_the_patch_that_was_left(bench, command, outcome, sealed):
    made = bench.attempt(None, shell(f"{EDIT}; {command}"), limits=SMALL, sealed=sealed)
    assert (made["outcome"], made["exit_status"]) == (outcome, None)
    assert made["patch"].count(b"diff --git") == made["patch"].count(EDITED) == 1


def test_what_it_is_given_sparse_files_and_links_do_not_count(bench):
    bench.repository.commit({f"data/{number}": bytes(9_000_000) for number in range(3)})
    command = "cd; truncate -s 1G sparse; head -c 15000000 /dev/zero > a; ln a b; ln -s /usr c"
    made = bench.attempt(None, shell(f"{EDIT}; {command}; sleep 0.5"), limits=SMALL)
    assert made["outcome"] == "finished"


def test_requests_that_fill_the_transcript_are_output_too(bench):
    script = in_turn(say("head -c 600000 /dev/urandom | base64"))
    made = bench.attempt(script, python_agent(), limits=SMALL)
    assert (made["outcome"], made["requests"]) == ("out_of_output", 3)


def test_a_long_output_keeps_its_start_and_its_end(bench):
    made = bench.attempt(None, shell(f"{EDIT}; echo first; {FILL}; echo last"))
    assert made["outcome"] == "finished"
    kept = made["output"].replace("\0", "")
    assert kept == "first\n\n[39,000,011 bytes are left out]\nlast\n"


def test_litter_neither_fills_the_ledger_nor_makes_the_patch_too_large(bench):
    litter = f"for i in 1 2 3 4 5 6; do head -c {LARGEST_FILE} /dev/zero > $i.bin; done"
    made = bench.attempt(None, shell(f"{EDIT}; {litter}; echo notes > notes.txt"))
    assert made["left_out"] == ["3.bin", "4.bin", "5.bin", "6.bin"]
    assert EDITED in made["patch"]
    assert b"+notes\n" in made["patch"]


def test_under_the_default_limits_a_study_counts_the_outcome_and_goes_on(repository, tmp_path):
    write_project(repository, ["PRINT it", "MEND it"])
    edit = f"sed -i s/1/2/ {MAIN}/A.java"
    with serve(lambda _: say("Hello")) as endpoint:
        actions = {"PRINT": "yes | head -c 150000000", "MEND": edit}
        study = write_study(tmp_path, {"m": scripted_model(endpoint.address, "scripted", actions)})
        run(tmp_path, study, "results/tables/attempts.csv")
    assert list(table(tmp_path, "attempts")["outcome"]) == ["out_of_output", "finished"]
    assert max(file.stat().st_size for file in tmp_path.rglob("output.log")) < 12_000_000


# In a namespace of its own, where the ledger and the sandbox share a disk of 60 MB.
ON_A_SMALL_DISK = """
import os, sys, tempfile
from pathlib import Path
from attempting import Bench, python_agent, shell
from repositories import Repository
from scripted_endpoint import say

def fill_it_for_a_while(request):
    os.system("cat /dev/zero > disk/ballast; sleep 1; rm disk/ballast")
    return say("done")

tempfile.tempdir = str(Path("disk").absolute())
bench = Bench(Repository(Path("clone").absolute()), Path("disk/ledger"))
agent = shell(sys.argv[1]) if sys.argv[1] else python_agent()
print(bench.attempt(fill_it_for_a_while, agent, limits={"disk_gb": float(sys.argv[2])})["outcome"])
"""


@pytest.mark.parametrize(
    ("command", "disk_gb", "said"),
    [
        ("yes", 4, "out_of_output"),
        ("cat /dev/zero > big", 0.04, "out_of_disk"),
        ("cat /dev/zero > ~/big", 0.04, "out_of_disk"),
        (f"{EDIT}; cat /dev/zero > big", 4, "had written 0.06 of the 4 GB that it may"),
        ("", 0.04, "No space left on device"),
    ],
)
def test_a_full_disk_is_the_agents_doing_only_past_its_limit(
    tmp_path, root, command, disk_gb, said
):
    (tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=60m none disk && exec "$@"'
    program = sys.executable, "-c", ON_A_SMALL_DISK, command, str(disk_gb)
    done = subprocess.run(
        ["unshare", "-Urm", "sh", "-c", mount, "sh", *program],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": f"{root}/tests/support"},
        capture_output=True,
        text=True,
    )
    assert said in (done.stdout + done.stderr).splitlines()[-1]
