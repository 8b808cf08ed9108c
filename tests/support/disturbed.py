"""A small study with paid attempts, and runs of it that a test can interrupt."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import yaml
from attempting import python_agent
from scripted_endpoint import say, turn

from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

TASKS, REQUESTS_EACH = 4, 2
_EDIT = r"sed -i '$ s/}/    int added() { return 1; } }/' $(find . -name '*.java' | sort | head -1)"
_SECONDS = re.compile(rb'[\d.]+(?=,"[0-9a-f]{64}")')  # of an attempt, which no two runs share


def script(request):
    return say("done" if turn(request) else _EDIT)


def write_study(folder, endpoint, **settings):
    if not (folder / "kitchen.git").exists():
        generate(folder, 3, [domain for domain in DOMAINS if domain.name == "kitchen"], releases=2)
    study = {
        "projects": {"kitchen": {"repository": "kitchen.git", "issues": {"file": "kitchen.jsonl"}}},
        "models": {
            "live": python_agent() | {"model": "scripted", "endpoint": endpoint.address},
            "peer": {"agent": "recorded", "predictions": "synthetic-peer.jsonl"},
        },
        "analyzers": ["architecture"],
        "verify": False,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study | settings))


def tables(folder):
    found = {file.name: file.read_bytes() for file in folder.glob("results/tables/*.csv")}
    return found | {"attempts.csv": _SECONDS.sub(b"", found["attempts.csv"])}


def attempts(folder):
    files = folder.glob("resources/ledger/attempts/*/*.zip")
    return {file.name: file.read_bytes() for file in files}


def remove(folder, *names):
    for name in names:
        shutil.rmtree(folder / name, ignore_errors=True)


@contextmanager
def running(folder, *arguments):
    with subprocess.Popen(
        [Path(sys.executable).with_name("agentdebt"), "run", "study.yaml", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_a_moment(process, rng, most_jobs):
    """Counted from the start of some job, so that a slow machine meets the same ones."""
    jobs = rng.randint(0, most_jobs)
    for line in process.stdout:
        jobs -= bool(started := re.match(r"\S+ \[ *\d+/\d+] ", line))
        if jobs <= 0 and (started or line.startswith("Finding what is due")):
            time.sleep(rng.uniform(0, 0.25))
            return process.poll() is None
    return False
