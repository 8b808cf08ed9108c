"""The analysis and the report of a SYNTHETIC study of 600,000 tasks by four authors.

One project's tables are generated and stand for all 450. Snakemake runs the real rules on them,
once for each list of analyzers that is given, as in `pmd syntax,architecture,pmd`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from usage import run

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.tables import FINDINGS, METRICS
from agentdebt.code.languages.outline import LEVELS
from agentdebt.code.roles import SCOPES
from agentdebt.core.git.synthetic import SYNTHETIC_MARKER
from agentdebt.core.tables.columns import BM25
from agentdebt.core.tables.protocol import PROTOCOL
from agentdebt.replay.analysis.scores import SCORED_VARIANTS, SCORES
from agentdebt.replay.tables import stages

PROJECTS, TASKS, RELEASES = 450, 1334, 20
MODELS = ["synthetic-a", "synthetic-b", "synthetic-c"]
RULES = ["attrition", "localization", "debt", "answers", "trajectories", "hypotheses"]
RULES += ["compounding", "compounding_tests", "report"]
CATALOGUE = Path(__file__).parents[1] / "resources/metrics.csv"

random = np.random.default_rng(0)
issues = [f"SYN-{number}" for number in range(TASKS)]


def grid(**axes):
    return pd.DataFrame(product(*axes.values()), columns=list(axes))


def write(table, rows, results, **wildcards):
    file = results / table.path.format(project="p0", **wildcards)
    file.parent.mkdir(parents=True, exist_ok=True)
    table.write(rows.to_dict("records"), file)


def write_tasks(results):
    tasks, tags = grid(issue=issues), [f"v{at}" for at in range(RELEASES)]
    write(stages.REPORTED, tasks, results)
    write(stages.COMMITS, grid(issue=[]), results)
    write(stages.ISSUES, tasks.assign(text_as_of="before_fix"), results)
    write(stages.TAGS, grid(tag=tags).assign(position=range(RELEASES)), results)
    tasks["release"], tasks["quotes_fix"] = random.choice(tags, TASKS), random.random(TASKS) < 0.1
    tasks["commits"] = [["0" * 40] * count for count in random.integers(1, 3, TASKS)]
    write(stages.TASKS, tasks.assign(weight=1, project_weight=1), results)
    store = results / "projects/p0/store.git"
    stream = "commit refs/heads/main\ncommitter generator <> 0 +0000\ndata 0\n"
    stream += f"M 644 inline {SYNTHETIC_MARKER}\ndata 0\n"
    subprocess.run(["git", "init", "-q", "--bare", "--template=", "-b", "main", store], check=True)
    subprocess.run(
        ["git", "-C", store, "fast-import", "--quiet"], input=stream.encode(), check=True
    )


def write_patches(results):
    for author in ["human", *MODELS]:
        patches = grid(issue=issues).assign(status="applied", changes_production=True)
        patches = patches.assign(
            **dict.fromkeys(stages.CHANGED_LINES.values(), random.integers(1, 200, TASKS))
        )
        if author != "human":
            patches["status"] = random.choice(
                ["applied", "empty", "broken"], TASKS, p=[0.9, 0.05, 0.05]
            )
            patches = patches.assign(
                similarity=random.random(TASKS), outcome="finished", sealed=True
            )
            patches = patches.assign(
                key=random.bytes(32).hex(), cost=random.random(TASKS), seconds=60
            )
            patches = patches.assign(requests=9, input_tokens=9000, output_tokens=900)
            write(stages.PREDICTIONS, grid(issue=[]), results, model=author)
        patches = patches.assign(added_lines=9, scratch_lines=0, scratch_files=0)
        write(stages.PATCHES, patches, results, model=author)
        write(stages.UNPARSABLE, grid(issue=[]), results, model=author)
    scores = grid(
        issue=issues, model=[*MODELS, BM25], level=LEVELS, scope=SCOPES, variant=SCORED_VARIANTS
    )
    values = {score: random.integers(7, size=len(scores)) / 6 for score in SCORES}
    write(stages.SCORES, scores.assign(**values, tp=1), results)


def write_measures(results, analyzer):
    names = [metric.name for metric in read_catalogue(CATALOGUE, [analyzer])]
    for author in ["human", *MODELS]:
        rows = grid(issue=issues, scope=SCOPES, metric=names).assign(before=1e5)
        added = np.ceil(random.lognormal(1, 1, len(rows))) * (random.random(len(rows)) > 0.6)
        write(METRICS, rows.assign(after=1e5 + added), results, analyzer=analyzer, model=author)
        found = grid(issue=issues, change=["introduced", "removed"]).assign(role="production")
        found["rule"] = [f"Rule{number}" for number in random.integers(100, size=len(found))]
        write(FINDINGS, found, results, analyzer=analyzer, model=author)
    rows = grid(position=range(RELEASES), scope=SCOPES, metric=names)
    rows["release"] = "v" + rows["position"].astype(str)
    rows["value"] = random.normal(1e5 + 100 * rows["position"], 100)
    write(stages.RELEASES, rows, results, analyzer=analyzer)
    write(stages.UNMEASURED, grid(path=[]), results, analyzer=analyzer)


def generate(folder, analyzers):
    results = folder / "results"
    write_tasks(results)
    write_patches(results)
    for analyzer in analyzers:
        write_measures(results, analyzer)
    for number in range(1, PROJECTS):
        first, other = results / "projects/p0", results / f"projects/p{number}"
        shutil.copytree(first, other, copy_function=os.link)
    write(PROTOCOL, pd.DataFrame(), results)
    for file in (results / "cases/index.html", folder / "none.jsonl"):
        file.parent.mkdir(exist_ok=True)
        file.touch()
    project = {"repository": "results/projects/p0/store.git", "issues": {"file": "none.jsonl"}}
    study = {
        "projects": {f"p{number}": project for number in range(PROJECTS)},
        "models": {name: {"agent": "recorded", "predictions": "none.jsonl"} for name in MODELS},
        "analyzers": analyzers,
        "verify": False,
        "carry": False,  # There is no history to carry patches through.
    }
    (folder / "study.yaml").write_text(json.dumps(study))


def measure(folder, analyzers):
    generate(folder, analyzers)
    count = sum(not metric.term for metric in read_catalogue(CATALOGUE, analyzers))
    print(f"{PROJECTS * TASKS:,} SYNTHETIC tasks by {1 + len(MODELS)} authors, {count} metrics")
    for rule in RULES:
        command = [Path(sys.executable).with_name("agentdebt"), "run", "study.yaml", rule]
        used = run([*command, "--allowed-rules", rule], folder)
        print(f"  {rule:14} {used.cpu:6,.0f} CPU s {used.megabytes:6,.0f} MB", flush=True)
    size = (folder / "results/report.html").stat().st_size / 1e6
    print(f"  report.html has {size:.1f} MB; targets: each job under 4,000 MB, the page under 10")


if __name__ == "__main__":
    for listed in sys.argv[1:] or ["pmd", "architecture,pmd"]:
        with tempfile.TemporaryDirectory() as temporary:
            measure(Path(temporary), listed.split(","))
