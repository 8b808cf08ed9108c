"""Touched entities of 100 fixes, against PyDriller's `changed_methods`.

Both sides start from commit ids, with nothing cached. Times are elapsed seconds, git's included.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from history import last_fixes, open_history
from pydriller import Git

from agentdebt.code.sources import Sources
from agentdebt.code.touched import touched

FIXES = 100
TARGET = 6


def with_agentdebt(sources: Sources, fix: str) -> int:
    touches = touched(sources, sources.changes(f"{fix}^", fix)).by_tokens
    return len({touch.owner for touch in touches if touch.owner.method})


def with_pydriller(repository: Git, fix: str) -> int:
    files = repository.get_commit(fix).modified_files
    return sum(len(file.changed_methods) for file in files if file.filename.endswith(".java"))


def race(fixes: list[str], contenders: dict[str, Callable[[str], int]]) -> list[float]:
    """Time the contenders, which take turns on each fix, since a machine's speed drifts."""
    seconds, methods = dict.fromkeys(contenders, 0.0), dict.fromkeys(contenders, 0)
    for fix in fixes:
        for name, work in contenders.items():
            start = time.perf_counter()
            methods[name] += work(fix)
            seconds[name] += time.perf_counter() - start
    for name in contenders:
        print(f"  {name:10} {seconds[name]:6.1f} s {methods[name]:5} methods")
    return list(seconds.values())


def main(folder: Path) -> None:
    name, store, private = open_history(folder)
    fixes = last_fixes(store, FIXES)
    print(f"Touched entities of {len(fixes)} fixes of {name}")
    with store:
        contenders = {
            "agentdebt": partial(with_agentdebt, Sources(store)),
            "PyDriller": partial(with_pydriller, Git(str(private))),
        }
        ours, theirs = race(fixes, contenders)
    print(f"  {theirs / ours:.1f} times faster (target on commons-lang: {TARGET})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
