"""`agentdebt debt` on ordinary changes, against lizard and jscpd on both sides of each.

The changes are the last commits before 2024 that change one to five files of jackson-databind's
production code. The cache holds the commits before, so each call reads the files that are new.
Ours includes Python's start. The baseline's checkouts are not counted. It needs AGENTDEBT_CLONES.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

from analyzers import LIZARD, LIZARD_ON_JAVA, Scanner, with_jscpd

from agentdebt.code.languages.java.language import JAVA
from agentdebt.core.git.command import git

CHANGES = 5
TARGET, AIM_SECONDS = 5, 2


def ordinary_changes(clone: Path) -> Iterator[str]:
    """Yield commits that change a few files of production code, newest first."""
    log = "log", "--no-merges", "--until=2024-01-01", "-200", "--name-only", "--format=%x00%H"
    for entry in git("-C", clone, *log, "--", "src/main/*.java", env={}).decode().split("\0")[1:]:
        commit, *paths = entry.split()
        if len(paths) <= 5:
            yield commit


def ours(clone: Path, commit: str, cache: Path) -> float:
    """Return the seconds that one call takes."""
    command = Path(sys.executable).with_name("agentdebt"), "debt", "--json", f"{commit}^..{commit}"
    start, variables = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": str(cache)}
    printed = subprocess.check_output(command, cwd=clone, env=variables)
    seconds = time.perf_counter() - start
    if json.loads(printed)["metrics"]["cyclomatic"]["change"] is None:
        raise SystemExit(f"{commit} was not measured")
    return seconds


def theirs(clone: Path, commit: str, folder: Path, scanner: Scanner) -> tuple[float, float, int]:
    """Return the seconds to scan both sides, whole and only production code, and a side's files."""
    whole = production = files = 0
    for side in (f"{commit}^", commit):
        (checkout := folder / "checkout").mkdir()
        archive = git("-C", clone, "archive", side, "--", "*.java", env={})
        subprocess.run(["tar", "-x"], input=archive, cwd=checkout, check=True)
        files = len(list(checkout.rglob("*.java")))
        whole += sum(used.elapsed for used in scanner(checkout))
        production += sum(used.elapsed for used in scanner(checkout / "src/main"))
        shutil.rmtree(checkout)
    return whole, production, files


def main(clone: Path, folder: Path) -> None:
    scanner = with_jscpd(folder, LIZARD, LIZARD_ON_JAVA, JAVA)
    first, *commits = reversed(list(islice(ordinary_changes(clone), CHANGES + 1)))
    cold = ours(clone, first, folder / "cache")
    rows = [(ours(clone, c, folder / "cache"), *theirs(clone, c, folder, scanner)) for c in commits]
    warm, whole, production, files = map(median, zip(*rows, strict=True))
    print(f"{len(commits)} changes of jackson-databind, with {files:,} Java files; median seconds")
    print(f"  agentdebt debt, with an empty cache      {cold:6.2f}")
    print(f"  agentdebt debt                           {warm:6.2f}  (aim: {AIM_SECONDS})")
    print(f"  lizard and jscpd on both sides           {whole:6.2f}", end="  ")
    print(f"{whole / warm:.1f} times ours (target: {TARGET})")
    print(f"  the same on production code alone        {production:6.2f}", end="  ")
    print(f"{production / warm:.1f} times ours")


if __name__ == "__main__":
    if clones := os.environ.get("AGENTDEBT_CLONES"):
        with tempfile.TemporaryDirectory() as temporary:
            main(Path(clones, "jackson-databind").resolve(), Path(temporary))
    else:
        print("One change is not measured, since AGENTDEBT_CLONES is not set.")
