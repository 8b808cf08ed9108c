"""Touched entities of 100 fixes, against PyDriller's `changed_methods`.

Takes commons-lang from the folder AGENTDEBT_CLONES, and a generated project without it.
Both sides start from commit ids, with nothing cached, and are timed with their child processes.
"""

import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from pydriller import Git

from agentdebt.git.clone import create_store
from agentdebt.git.command import git
from agentdebt.git.store import Store
from agentdebt.java.sources import Sources
from agentdebt.java.touched import touched
from agentdebt.synthetic.domains import DOMAINS
from agentdebt.synthetic.study import generate

FIXES = 100
TARGET = 6


def last_fixes(store: Store) -> list[str]:
    """The newest commits before 2021 that name an issue and change Java."""
    fixes: list[str] = []
    for commit in reversed(list(store.log())):
        keyed = re.search(r"(LANG|LENDING)-\d+", commit.message)
        candidate = keyed and len(commit.parents) == 1 and commit.date.year < 2021
        if (
            candidate
            and len(fixes) < FIXES
            and store.changes(commit.parents[0], commit.id, ".java")
        ):
            fixes.append(commit.id)
    return fixes[::-1]


def with_agentdebt(repository: Path, fixes: list[str]) -> int:
    with Store(repository) as store:
        sources = Sources(store)
        found = [touched(sources, sources.changes(f"{fix}^", fix)).by_tokens for fix in fixes]
    return sum(len({touch.owner for touch in touches if touch.owner.method}) for touches in found)


def with_pydriller(repository: Path, fixes: list[str]) -> int:
    opened = Git(str(repository))
    files = (file for fix in fixes for file in opened.get_commit(fix).modified_files)
    count = sum(len(file.changed_methods) for file in files if file.filename.endswith(".java"))
    opened.clear()
    return count


def timed(name: str, work: Callable[[], int]) -> tuple[float, float]:
    start, cpu = time.perf_counter(), sum(os.times()[:4])
    methods = work()
    elapsed, cpu = time.perf_counter() - start, sum(os.times()[:4]) - cpu
    print(f"  {name:10} {elapsed:6.1f} s elapsed {cpu:6.1f} s CPU {methods:5} methods")
    return elapsed, cpu


def main(folder: Path) -> None:
    if clones := os.environ.get("AGENTDEBT_CLONES"):
        name, clone = "apache/commons-lang", Path(clones, "commons-lang").resolve()
    else:
        generate(folder, seed=1, domains=DOMAINS[:1], releases=21)
        name, clone = "a SYNTHETIC project (AGENTDEBT_CLONES is not set)", folder / "lending.git"
    store = create_store(clone, folder / "store.git")
    # PyDriller writes to the configuration of the repository that it opens.
    git("clone", "--quiet", "--shared", "--no-checkout", store.path, folder / "private")
    fixes = last_fixes(store)
    print(f"Touched entities of {len(fixes)} fixes of {name}")
    ours = timed("agentdebt", lambda: with_agentdebt(store.path, fixes))
    theirs = timed("PyDriller", lambda: with_pydriller(folder / "private", fixes))
    elapsed, cpu = (baseline / own for baseline, own in zip(theirs, ours, strict=True))
    print(f"  {elapsed:.1f} times faster, {cpu:.1f} in CPU time (target on commons-lang: {TARGET})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
