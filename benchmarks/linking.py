"""Linking a whole history, against PyDriller traversals of it.

Every key in the log is an issue. Times are elapsed seconds, git's included, and the best of three.
"""

import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from history import open_history
from pydriller import Repository

from agentdebt.code.sources import Sources
from agentdebt.core.git.store import Store
from agentdebt.replay.tasks.links import NEEDED, find_links

KEY = re.compile(r"(?:LANG|LENDING)-\d+")
BARE_PATTERNS = re.compile(r"[A-Z]{2,}-\d+|#\d+|\d{4,}")
TARGET = 10


def with_agentdebt(store: Path, keys: set[str]) -> int:
    with Store(store) as opened:
        issues = (dict.fromkeys(NEEDED) | {"issue": key} for key in keys)
        return len(find_links(Sources(opened), issues).links)


def with_pydriller(clone: Path, keys: set[str], check_files: bool) -> int:
    """Count the links with PyDriller, reading files only for commits that name an issue."""
    links = 0
    for commit in Repository(str(clone)).traverse_commits():
        named = keys.intersection(BARE_PATTERNS.findall(commit.msg))
        if named and check_files:
            links += len(named) * any(f.filename.endswith(".java") for f in commit.modified_files)
        else:
            links += len(named)
    return links


def race(contenders: dict[str, Callable[[], int]]) -> dict[str, tuple[float, int]]:
    """Return each contender's best time and its links. They take turns, since speed drifts."""
    best = dict.fromkeys(contenders, (float("inf"), 0))
    for _ in range(3):
        for name, work in contenders.items():
            start = time.perf_counter()
            links = work()
            best[name] = min(best[name], (time.perf_counter() - start, links))
    return best


def main(folder: Path) -> None:
    name, store, private = open_history(folder)
    commits = list(store.log())
    keys = {key for commit in commits for key in KEY.findall(commit.message)}
    print(f"Linking {len(keys)} issues to {len(commits)} commits of {name}")
    best = race(
        {
            "agentdebt": partial(with_agentdebt, store.path, keys),
            "PyDriller, messages and files": partial(with_pydriller, private, keys, True),
            "PyDriller, messages alone": partial(with_pydriller, private, keys, False),
        }
    )
    for contender, (seconds, links) in best.items():
        ratio = seconds / best["agentdebt"][0]
        print(f"  {contender:30} {seconds:6.2f} s {links:5} links {ratio:5.1f} times as long")
    print(f"  (target on commons-lang, with files: {TARGET})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
