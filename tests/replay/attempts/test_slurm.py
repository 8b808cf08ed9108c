"""`snakemake --profile slurm` on a real SLURM, whose node has no internet.

The GPU is a dummy device, and a scripted server stands in vLLM's place.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from scripted_server import as_vllm, events
from studies import command, copy_workflow, wait_until

from agentdebt.core.ledger.attempts import AttemptLedger
from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

pytestmark = [
    pytest.mark.tools,
    pytest.mark.skipif(
        os.geteuid() != 0 or not all(map(shutil.which, ("slurmd", "munged", "ip"))),
        reason="it needs root, and Debian's slurm-wlm, munge and iproute2",
    ),
]

SNAKEMAKE = Path(sys.executable).with_name("snakemake")
NAMESPACES = ["--mount", "--net", "--uts"]
# This cluster has no accounting, and nobody else to spare.
IMPATIENT = """
slurm-init-seconds-before-status-checks: 1
seconds-between-status-checks: 1
"""
TIMES = ["seconds", "finished"]


@pytest.fixture
def login_node(tmp_path_factory):
    """What to put before a command to run it there, in a folder."""
    folder = tmp_path_factory.mktemp("slurm")
    script = Path(__file__).with_name("slurm.sh")
    alone = ["unshare", *NAMESPACES, "--pid", "--mount-proc", "--kill-child"]
    with subprocess.Popen([*alone, "sh", script, folder]) as slurm:
        try:
            wait_until(lambda: (folder / "ready").exists() or slurm.poll() is not None, 60)
            assert slurm.poll() is None
            enter = ["nsenter", "--target", str(slurm.pid), *NAMESPACES]
            enter.append(f"--pid=/proc/{slurm.pid}/ns/pid_for_children")
            configured = f"SLURM_CONF={folder}/etc/slurm.conf"
            yield lambda place: [*enter, "env", f"--chdir={place}", configured]
        finally:
            slurm.kill()


def clone_with_a_study(root, folder, data):
    copy_workflow(root, folder)
    served = {"agent": "opencode", "model": "scripted", "serve": {"at_once": 1, "cpus": 2}}
    study = {
        "projects": {
            "kitchen": {
                "repository": (data / "kitchen.git").as_uri(),
                "issues": {"file": str(data / "kitchen.jsonl")},
            }
        },
        "models": {"served": served},
        "analyzers": ["pmd"],
        "verify": False,
    }
    (folder / "config/config.yaml").write_text(yaml.safe_dump(study))
    return folder


def set_up_the_site(profile):
    """As its comments say: two partitions, and this cluster's limits."""
    text = re.sub(
        r"# (?= *(slurm_partition|set-res|\w+_served|resources:|mem_mb|runtime))",
        "",
        profile.read_text(),
    )
    profile.write_text(text.replace("250000", "16000").replace("2880", "600") + IMPATIENT)


def tables(folder):
    read = {file.name: pd.read_csv(file) for file in folder.glob("results/tables/*.csv")}
    return {name: rows.drop(columns=TIMES, errors="ignore").to_csv() for name, rows in read.items()}


@pytest.mark.parametrize(
    ("amendment", "before", "works"),
    [
        ("", [], False),
        ("keep_slurm_conf()", [], True),
        ("keep_slurm_conf()", ["srun", "--partition=gpu", "--mem=1000"], True),
    ],
    ids=["plain Snakemake", "amended", "amended, and itself a job"],
)
def test_jobs_find_slurms_configuration(tmp_path, login_node, amendment, before, works):
    """If plain Snakemake's jobs do, its plugins have closed the gap, and the amendment can go."""
    needs = "slurm_partition='cpu', mem_mb=1000"
    rule = f"rule a:\n    output: touch('made')\n    resources: {needs}\n    shell: ':'"
    imports = "from agentdebt.cli.snakemake_internals import keep_slurm_conf"
    (tmp_path / "Snakefile").write_text(f"{imports}\n{amendment}\n{rule}\n")
    # This cluster keeps no accounting, which only the workflow's own Snakefile finds out.
    profile = f"executor: slurm\njobs: 1\nslurm-status-command: squeue{IMPATIENT}"
    (tmp_path / "config.yaml").write_text(profile)
    starting = [*login_node(tmp_path), *before, SNAKEMAKE, "--profile", "."]
    subprocess.run(starting, check=False, timeout=300)
    said = "".join(log.read_text() for log in tmp_path.glob(".snakemake/slurm_logs/*/*.log"))
    assert ((tmp_path / "made").exists(), "configuration source" in said) == (works, not works)


def test_a_study_that_was_cancelled_midway_ends_with_the_tables_of_a_local_run(
    root, tmp_path, login_node, monkeypatch
):
    generate(data := tmp_path / "data", 3, [d for d in DOMAINS if d.name == "kitchen"], releases=2)
    monkeypatch.setenv("PATH", as_vllm(tmp_path))
    local, shared = (
        clone_with_a_study(root, tmp_path / name, data) for name in ("local", "shared")
    )
    assert command("snakemake", local, "--cores", "all").returncode == 0

    set_up_the_site(shared / "profiles/slurm/config.yaml")
    assert command("snakemake", shared, "--cores", "1", "fetch").returncode == 0
    shutil.rmtree(data / "kitchen.git")
    there = login_node(shared)
    (shared / "stall").write_text("2")
    with subprocess.Popen([*there, SNAKEMAKE, "--profile", "slurm", "--retries", "0"]) as first:
        wait_until(lambda: events(shared, "stalled") or first.poll() is not None)
        subprocess.run([*there, "scancel", "--partition", "gpu"], check=True)
    assert first.returncode == 1
    assert len(list(AttemptLedger(shared / "resources/ledger"))) == 2

    (shared / "stall").unlink()
    subprocess.run([*there, SNAKEMAKE, "--profile", "slurm"], check=True)
    assert len(tables(local)) > 10
    assert tables(shared) == tables(local)
    asked = Counter((event["task"], event["turn"]) for event in events(shared, "request"))
    assert list(asked.values()) == [1] * 16
    assert [start["gpus"] for start in events(shared, "start")] == ["0", "0"]
    assert len(events(shared, "end")) == 2

    listing = ["squeue", "--states=all", "--noheader", "--format=%P %k"]
    jobs = Counter(subprocess.check_output([*there, *listing], text=True).splitlines())
    on_gpus = [job for job in jobs if job.startswith("gpu ")]
    assert [(job.startswith("gpu rule_attempt_served"), jobs[job]) for job in on_gpus] == [
        (True, 2)
    ]
    assert sum("rule_mining" in job for job in jobs) == 1
    assert not any(name in job for job in jobs for name in ("rule_links", "rule_clone"))
