"""Time and peak memory of reading a large SYNTHETIC issues CSV, against `pandas.read_csv`.

Each reading has a process of its own, and its figures include Python's start and imports.
Its time is the median of three rounds. pandas checks no row, reads no date and writes nothing.
Give a size in megabytes to try less than 1 GB. The temporary folder needs four times that.
"""

import csv
import os
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

PROJECTS = 450  # as in SQuaD
TARGET_MEGABYTES, TARGET_RATIO = 1000, 10
ROUNDS = 3

_IMPORTS = """
import sys
from pathlib import Path
from agentdebt.replay.issues.files.config import Columns, IssueFileKeys
from agentdebt.replay.issues.collect import write_issues
from agentdebt.replay.issues.file import index_file, read_issues
file, index, output = (Path(sys.argv[1], name) for name in ("issues.csv", "index", "output"))
"""
BASELINE = "import sys, pandas; table = pandas.read_csv(sys.argv[1] + '/issues.csv')"
# Two floors. Arrow's reader gives no line numbers, and lets a misplaced quote pass.
SPLITTING = """
import csv, sys
csv.field_size_limit(10**8)
sum(1 for _ in csv.reader(open(sys.argv[1] + "/issues.csv", encoding="utf-8", newline="")))
"""
CONVERTING = """
import sys, pyarrow.csv, pyarrow.parquet
options = pyarrow.csv.ParseOptions(newlines_in_values=True)
batches = pyarrow.csv.open_csv(sys.argv[1] + "/issues.csv", parse_options=options)
with pyarrow.parquet.ParquetWriter(sys.argv[1] + "/output", batches.schema) as writer:
    for batch in batches:
        writer.write(batch)
"""
# The same file serves both ways: its column `everything` names one project in all rows.
ONE_PROJECT = """
reading = IssueFileKeys(columns=Columns(repo="everything"))
write_issues(read_issues(file, None, reading), "synthetic", output)
"""
INDEX = "index_file(file, Columns(), index)"
ONE_OF_MANY = "write_issues(read_issues(file, 'synthetic/p0', index=index), 'synthetic', output)\n"
_WRITTEN = "import pyarrow.parquet; assert pyarrow.parquet.read_metadata(output).num_rows"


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
    """Run the code in a new process, and return its peak megabytes and CPU seconds."""
    child = os.posix_spawn(sys.executable, [sys.executable, "-c", code, str(folder)], os.environ)
    _, status, usage = os.wait4(child, 0)
    assert status == 0, "the reading failed"
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_maxrss * bytes_per_unit / 10**6, usage.ru_utime + usage.ru_stime


def main(folder: Path, megabytes: int) -> None:
    rows = generate(folder / "issues.csv", megabytes)
    size = (folder / "issues.csv").stat().st_size / 10**6
    print(f"Reading a SYNTHETIC issues CSV of {size:,.0f} MB with {rows:,} rows")
    readings = {
        "pandas.read_csv": f"{BASELINE}; assert len(table) == {rows}",
        "all rows in one project": f"{_IMPORTS}{ONE_PROJECT}{_WRITTEN} == {rows}",
        f"shared by {PROJECTS} projects: once": _IMPORTS + INDEX,
        "  and then for each project": f"{_IMPORTS}{ONE_OF_MANY}{_WRITTEN} == {rows // PROJECTS}",
        "floor: only Python's csv.reader": SPLITTING,
        "floor: Arrow to Parquet, unchecked": CONVERTING,
    }
    rounds = [[measure(code, folder) for code in readings.values()] for _ in range(ROUNDS)]
    seconds = [median(cpu for _, cpu in own) for own in zip(*rounds, strict=True)]
    for at, name in enumerate(readings):
        memory = max(own[at][0] for own in rounds)
        ratio = f"{seconds[at] / seconds[0]:5.1f} times pandas' time" if at else ""
        print(f"  {name:34} {memory:6,.0f} MB {seconds[at]:6.1f} CPU s  {ratio}")
    print(f"  target for 1,000 MB: at most {TARGET_RATIO} times, in under {TARGET_MEGABYTES:,} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 1000)
