"""Peak memory of reading a large SYNTHETIC issues CSV, against `pandas.read_csv`.

Each reading has a process of its own, and its figures include Python's start and imports.
Give a size in megabytes to try less than 1 GB. The temporary folder needs three times that.
"""

import csv
import os
import random
import sys
import tempfile
import time
from pathlib import Path

PROJECTS = 450  # as in SQuaD
TARGET_MEGABYTES = 1000

_IMPORTS = """
import sys
from pathlib import Path
from agentdebt.replay.issues.files.config import Columns, IssueFileKeys
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.file import index_file, read_issues
file, index, output = (Path(sys.argv[1], name) for name in ("issues.csv", "index", "output"))
"""
BASELINE = "import sys, pandas; pandas.read_csv(sys.argv[1] + '/issues.csv')"
# The same file serves both ways: its column `everything` names one project in all rows.
ONE_PROJECT = """
reading = IssueFileKeys(columns=Columns(repo="everything"))
write_issues(read_issues(file, None, reading), "synthetic", output)
"""
INDEX = "index_file(file, Columns(), index)"
ONE_OF_MANY = "write_issues(read_issues(file, 'synthetic/p0', index=index), 'synthetic', output)"


def generate(file: Path, megabytes: int) -> int:
    """Write a CSV of issues, and return its number of rows.

    The texts average 2 kB with a long tail, and hold quotes, separators and line breaks.
    """
    chance = random.Random(1)
    words = [chance.randbytes(chance.randint(1, 5)).hex() for _ in range(20_000)]
    words += ['"quoted",', "\n", "caf\xe9", "\u2192"] * 200
    prose = " ".join(chance.choices(words, k=200_000))
    rows = 0
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        names = "project_name everything issue_id title body state created_at closed_at"
        writer.writerow(names.split())
        while rows % 1000 or stream.tell() < megabytes * 10**6:
            rows += 1
            start, length = chance.randrange(len(prose)), int(chance.lognormvariate(6.9, 1.2))
            text = f"SYNTHETIC issue {rows}", prose[start : start + length]
            names = f"synthetic#p{rows % PROJECTS}", "synthetic#all", f"SYN-{rows}"
            writer.writerow([*names, *text, "closed", "2019-01-10T13:42:00Z", "10/Feb/19 1:42 PM"])
    return rows


def measure(code: str, folder: Path) -> tuple[float, float]:
    """Run the code in a new process, and return its peak megabytes and elapsed seconds."""
    start = time.perf_counter()
    child = os.posix_spawn(sys.executable, [sys.executable, "-c", code, str(folder)], os.environ)
    _, status, usage = os.wait4(child, 0)
    assert status == 0, "the reading failed"
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_maxrss * bytes_per_unit / 10**6, time.perf_counter() - start


def main(folder: Path, megabytes: int) -> None:
    rows = generate(folder / "issues.csv", megabytes)
    size = (folder / "issues.csv").stat().st_size / 10**6
    print(f"Reading a SYNTHETIC issues CSV of {size:,.0f} MB with {rows:,} rows")
    their_memory, their_seconds = measure(BASELINE, folder)
    print(f"  {'pandas.read_csv':34} {their_memory:6,.0f} MB {their_seconds:6.1f} s")
    for name, code in {
        "all rows in one project": ONE_PROJECT,
        f"shared by {PROJECTS} projects: once": INDEX,
        "  and then for each project": ONE_OF_MANY,
    }.items():
        memory, seconds = measure(_IMPORTS + code, folder)
        ratios = (
            f"{memory / their_memory:.2f} of its memory, {seconds / their_seconds:.2f} of its time"
        )
        print(f"  {name:34} {memory:6,.0f} MB {seconds:6.1f} s  ({ratios})")
    print(f"  target for 1,000 MB: under {TARGET_MEGABYTES:,} MB of memory")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 1000)
