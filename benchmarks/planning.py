"""What Snakemake needs to plan a SYNTHETIC study of 628,000 tasks and three live models.

The tasks and snapshots are generated, and the stages before them are empty files. The real
checkpoints run, and then a dry run builds the whole graph. No model is called.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from usage import run

from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.attempts.snapshot import Snapshot, write_snapshots
from agentdebt.replay.tables.stages import TAGS, TASKS

PROJECTS, ISSUES, RELEASES = 450, 628_000, 20
# Their files are generated. Snakemake has no record of them, and so would make them again.
GENERATED = {"export", "store", "links", "tags", "tasks", "snapshots"}
AGENTDEBT = Path(sys.executable).with_name("agentdebt")

random = np.random.default_rng(0)


def write_project(folder, size):
    """Write a project's files in the order of the stages, so each is newer than its inputs."""
    (folder / "store.git").mkdir(parents=True)
    for name in ("reported", "issues", "links", "set_aside"):
        (folder / f"{name}.parquet").touch()
    tags = ({"tag": f"v{at}", "position": at} for at in range(RELEASES))
    TAGS.write(tags, folder / "tags.parquet")
    issues = [f"SYN-{number}" for number in range(size)]
    TASKS.write(({"issue": own, "project_weight": 1} for own in issues), folder / "tasks.parquet")
    (folder / "commits.parquet").touch()
    (folder / "snapshots").mkdir()
    texts = {"prompt_version": "1", "system_prompt": "Synthetic. " * 100, "prompt": "Text. " * 200}
    snapshots = (
        Snapshot(issue=issue, tree=random.bytes(20).hex(), withheld=[], **texts) for issue in issues
    )
    write_snapshots(folder / "snapshots", snapshots)


def generate(folder):
    subprocess.run(["git", "init", "-q", "--bare", folder / "none.git"], check=True)
    (folder / "none.jsonl").touch()
    shares = random.lognormal(0, 1, PROJECTS)
    for number, size in enumerate(random.multinomial(ISSUES, shares / shares.sum())):
        write_project(folder / f"results/projects/p{number}", size)
    project = {"repository": "none.git", "issues": {"file": "none.jsonl"}}
    model = {"agent": "command", "command": "false", "endpoint": "http://127.0.0.1/v1"}
    study = {
        "projects": {f"p{number}": project for number in range(PROJECTS)},
        "models": {f"synthetic-{name}": model | {"model": name} for name in "abc"},
        "analyzers": ["syntax", "architecture", "pmd", "ck", "sonarqube"],
    }
    (folder / "study.yaml").write_text(json.dumps(study))


def jobs(output):
    table = output.split("Job stats:")[-1]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


def swe_bench_java(folder):
    """Count SWE-bench-Java's jobs. It has no checkpoint, so empty files give the real graph."""
    text = (WORKFLOW / "config/swe-bench-java.yaml").read_text()
    (folder / "study.yaml").write_text(text)
    study = yaml.safe_load(text)
    files = [
        own[key] for own in study["models"].values() for key in ("predictions", "test_results")
    ]
    for file in (*files, *(own["issues"]["file"] for own in study["projects"].values())):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    return jobs(run([AGENTDEBT, "run", "study.yaml", "--dry-run"], folder).output)["total"]


def main():
    with tempfile.TemporaryDirectory() as temporary:
        print(f"SWE-bench-Java has {swe_bench_java(Path(temporary))} jobs; target: at most 200")
    with tempfile.TemporaryDirectory() as temporary:
        generate(folder := Path(temporary))
        print(
            f"{ISSUES:,} SYNTHETIC tasks in {PROJECTS} projects, three live models, five analyzers"
        )
        checkpoints = ["plan", "plan_scans"]
        allowed = ["--allowed-rules", "setup", "install_agents", *checkpoints]
        listed = run([AGENTDEBT, "run", "study.yaml", "--list-rules"], folder).output
        others = sorted(set(re.findall(r"(?m)^\w+$", listed)) - GENERATED)
        steps = {
            "The checkpoints": [*checkpoints, *allowed],
            "The whole graph": ["--dry-run", "--allowed-rules", *others],
        }
        for step, arguments in steps.items():
            used = run([AGENTDEBT, "run", "study.yaml", *arguments], folder)
            print(f"  {step:16} {used.cpu:5,.0f} CPU s {used.megabytes:6,.0f} MB", flush=True)
    counts = jobs(used.output)
    assert counts.keys() >= {"attempt_batch", "scan_batch"}, used.output[-3000:]
    print("  " + ", ".join(f"{rule} {count:,}" for rule, count in counts.items() if count > 99))
    print("  targets: under 4,000 MB and 100,000 jobs")


if __name__ == "__main__":
    main()
