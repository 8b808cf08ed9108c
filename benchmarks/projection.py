"""A projection of the full study's core-hours, disk and files from unit costs. Nobody has run it.

Each row says where its unit comes from. Give the folder of a finished run of Java projects to count
the units in `Counted` there. Files include folders, since a cluster's quota counts both.
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from agentdebt.core.git.store import MOST_LOOSE
from agentdebt.core.runtime.packs import packs_for
from agentdebt.replay.tables.stages import TASKS as TASK_TABLE
from agentdebt.replay.tasks.tasks import eligible

PROJECTS, TASKS, MODELS = 450, 628_000, 3
ATTEMPTS, PATCHES, STATES = TASKS * MODELS, TASKS * (MODELS + 1), TASKS * (MODELS + 2)
SCANS = 2 * STATES  # of a whole repository, in the scopes `all` and `production`
TARGET_FILES = 5_000_000
KB, MB, GB = 10**3, 10**6, 10**9

JOBS = 37_060  # planning.py
SOURCE_PER_TASK = 0.5 * MB  # analyzers.py: the distinct files of 200 consecutive fixes have 100 MB.

# The stage, how often it runs, its CPU seconds each time, and where those come from.
STAGES = [
    ("Mining, patches and localizing", TASKS, 1.1, "measured: real_study.py, per task; at most"),
    ("Attempts, without the model", ATTEMPTS, 11.6, "measured: attempts.py, at 30 requests"),
    ("syntax and architecture", STATES, 0.041, "measured: analyzers.py, per state"),
    ("pmd", STATES, 0.620, "measured: analyzers.py, per state"),
    ("sonarqube, file by file", STATES, 1.74, "measured: sonarqube.py, with the server"),
    ("Verification, for the task", TASKS, 9.8, "measured: verification.py, mean of two"),
    ("Verification, for the patch", PATCHES, 23.1, "measured: the same, if every patch passes"),
    ("The analysis", 1, 2737, "measured: full_size.py"),
]
OPTIONAL_STAGES = [
    ("ck", SCANS, 5, "measured: a small project, per scan"),
    ("sonarqube, whole scans", SCANS, 61, "measured: sonarqube.py; at most"),
]


class Size(NamedTuple):
    files: float
    bytes: float

    def times(self, number: float) -> "Size":
        return Size(self.files * number, self.bytes * number)


class Counted(NamedTuple):
    """What a finished run leaves. The defaults are SWE-bench-Java's, with its six authors."""

    facts_per_task: Size = Size(1.1, 1.18 * MB)
    # Its bases lie years apart, and have 0.70. Five whole histories have 0.17 to 0.27.
    builds_per_task: Size = Size(0.27, 2 * KB)
    tables_per_task: float = 68 * KB
    objects_per_task: float = 44 * KB
    files_per_project: float = 299  # tables, logs, Snakemake's records and the cache's folders


def size_of(paths: Iterable[Path]) -> Size:
    listed = list(paths)
    return Size(len(listed), sum(path.stat().st_size for path in listed if path.is_file()))


def count(run: Path) -> Counted:
    tables = list(run.glob(TASK_TABLE.file.format(project="*")))
    per_task = 1 / sum(len(eligible(TASK_TABLE.rows(file))) for file in tables)
    cache, results = run / "resources/cache", list(run.glob("results/projects/**/*"))
    own = [path for path in results if {"store.git", "snapshots"}.isdisjoint(path.parts)]
    records = [*run.glob("logs/**/*"), *run.glob(".snakemake/metadata/**/*")]
    return Counted(
        size_of(cache.glob("facts/*/*/*")).times(per_task),
        size_of(cache.glob("builds/*/*.zip")).times(per_task),
        size_of(own).bytes * per_task,
        size_of(path for path in results if "store.git" in path.parts).bytes * per_task,
        len([*own, *records, *cache.glob("facts/*/*")]) / len(tables),
    )


def stored(unit: Counted) -> list[tuple[str, Size, str]]:
    """Return what the study stores, each with its size and where that comes from."""
    verdicts = Size(PROJECTS * packs_for(PATCHES / PROJECTS), PATCHES * 2 * KB)
    # A patch has about ten objects, a pack has three files, and a store has 256 folders.
    in_stores = PROJECTS * (MOST_LOOSE + 270) + 3 * 10 * PATCHES / MOST_LOOSE
    stores = Size(in_stores, unit.objects_per_task * TASKS)
    tables = Size(unit.files_per_project * PROJECTS, unit.tables_per_task * TASKS)
    source = SOURCE_PER_TASK * TASKS
    sonarqube = Size(source / (100 * MB) + 3 * PROJECTS, source / 10)
    return [
        ("The ledger's attempts", Size(1, MB).times(ATTEMPTS), "a file each; ASSUMED: 1 MB"),
        ("The ledger's issues", Size(1, 100 * KB).times(TASKS / 50), "ASSUMED: 50 to a page"),
        ("Snapshots", Size(1, 4 * KB).times(TASKS), "a file each; ASSUMED: 4 kB"),
        ("The analyzers' facts", unit.facts_per_task.times(TASKS), "counted"),
        ("SonarQube's facts", sonarqube, "a file per 100 MB of source; ASSUMED: a tenth of it"),
        ("Descriptions of builds", unit.builds_per_task.times(TASKS), "counted"),
        ("Verdicts", verdicts, "packed; ASSUMED: 2 kB each"),
        ("Maven's repository", Size(1000, 50 * MB).times(PROJECTS), "ASSUMED: 1,000 per project"),
        ("Clones", Size(50, 200 * MB).times(PROJECTS), "ASSUMED: 50 per project, and 200 MB"),
        ("The git stores", stores, "the most that packing leaves; disk counted"),
        ("Tables, logs and records", tables, "counted"),
        ("Those of histories and SonarQube", Size(100, 10 * MB).times(PROJECTS), "ASSUMED"),
        ("Batches", Size(4, 10 * KB).times(JOBS), "per job: output, log, record, SLURM's folder"),
        ("The cases' pages", Size(320, 6.4 * MB).times(PROJECTS), "measured: explorer.py"),
        ("Python's packages and all tools", Size(118_000, 6.4 * GB), "counted in an installation"),
    ]


def main(unit: Counted) -> None:
    print(f"A PROJECTION for {TASKS:,} tasks, {PROJECTS} projects and {MODELS} live models")
    total = ("In all, without the GPUs", 1, sum(row[1] * row[2] for row in STAGES), "")
    optional = [(f"more for {name}", *rest) for name, *rest in OPTIONAL_STAGES]
    print(f"  {'Stage':33} {'CPU s each':>10} {'core-hours':>11}")
    for name, times, seconds, origin in (*STAGES, total, *optional):
        each = f"{seconds:,.2f}" if times > 1 else ""
        print(f"  {name:33} {each:>10} {times * seconds / 3600:11,.0f}  {origin}")

    rows = stored(unit)
    whole = Size(*map(sum, zip(*(size for _, size, _ in rows), strict=True)))
    scans = ("more for each tool's whole scans", Size(packs_for(SCANS), SCANS * 100 * KB))
    print(f"  {'Stored':33} {'GB':>10} {'files':>11}")
    for name, size, origin in (*rows, ("In all", whole, ""), (*scans, "packed; ASSUMED: 100 kB")):
        print(f"  {name:33} {size.bytes / GB:10,.1f} {size.files:11,.0f}  {origin}")
    share = whole.files / TARGET_FILES
    print(f"  {whole.files:,.0f} files, {share:.2f} of the target: under {TARGET_FILES:,}")


if __name__ == "__main__":
    main(count(Path(sys.argv[1])) if sys.argv[1:] else Counted())
