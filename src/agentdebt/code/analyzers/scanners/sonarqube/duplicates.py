"""SonarQube's duplicated code in a set of files that changes.

SonarQube's own library cuts a file into blocks of ten statements, and finds its copied stretches.
This module knows which files a change can affect, and asks the library about those alone.
"""

import json
import os
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.report import Values
from agentdebt.code.analyzers.scanners import java
from agentdebt.code.analyzers.scanners.sonarqube.server import APPLICATION
from agentdebt.code.sources import Source
from agentdebt.core.runtime.user_messages import UserError

Block = tuple[str, int, int]  # its hash, first line and last line

_GAP = "-"
_RECENT_SEARCHES = 300


def blocks_of(source: bytes) -> list[Block] | None:
    """Return a file's blocks, or None if SonarQube cannot make out its statements."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(source)
        file.flush()
        blocks: list[Block] | None = _ask("blocks", file.name)
    return blocks


class Duplicates:
    """The duplication of each file among a set. `found` has the measures of those with any."""

    def __init__(self, blocks: Callable[[Source], Sequence[Block]]) -> None:
        self._blocks = blocks
        self._hashes: dict[Source, list[str]] = {}
        self._holders: dict[str, list[Source]] = defaultdict(list)  # by hash
        self.found: dict[Source, Values] = {}

    def update(self, removed: Collection[Source], added: Collection[Source]) -> None:
        gone = [self._remove(file) for file in removed]
        come = {file: [block[0] for block in self._blocks(file)] for file in added}
        affected = self._affected(gone, come.values())
        for file, hashes in come.items():
            self._hashes[file] = hashes
            for one in set(hashes):
                self._holders[one].append(file)
        for file in (*affected, *added):
            self.found.pop(file, None)
            if measures := self._measure(file):
                self.found[file] = measures

    def _remove(self, file: Source) -> list[str]:
        self.found.pop(file, None)
        for one in set(self._hashes[file]):
            self._holders[one].remove(file)
            if not self._holders[one]:
                del self._holders[one]
        return self._hashes.pop(file)

    def _affected(self, gone: Iterable[list[str]], come: Iterable[list[str]]) -> list[Source]:
        """Return the files that stay, and do not share with the new files what they did before."""
        changes: dict[Source, Counter[str]] = defaultdict(Counter)
        for sign, side in ((-1, gone), (1, come)):
            for hashes in side:
                for file in self._holding(hashes):
                    changes[file][_shared(hashes, set(self._hashes[file]))] += sign
        return [file for file, change in changes.items() if any(change.values())]

    def _holding(self, hashes: Iterable[str]) -> set[Source]:
        return {file for one in hashes for file in self._holders.get(one, ())}

    def _measure(self, file: Source) -> Values:
        hashes = self._hashes[file]
        own = set(hashes)
        others = sorted(_shared(self._hashes[f], own) for f in self._holding(own) if f != file)
        if not others and len(own) == len(hashes):
            return {}
        copies, blocks = _copies(" ".join(hashes), *others), self._blocks(file)
        lines = {line for a, z in copies for line in range(blocks[a][1], blocks[z][2] + 1)}
        return {
            "duplicated_files": 1,
            "duplicated_blocks": len(copies),
            "duplicated_lines": len(lines),
        }


def _shared(hashes: Sequence[str], wanted: set[str]) -> str:
    """Return the runs of wanted hashes, which is all that the search reads of another file."""
    runs = (" ".join(run) for is_wanted, run in groupby(hashes, wanted.__contains__) if is_wanted)
    return f" {_GAP} ".join(runs)


@lru_cache(_RECENT_SEARCHES)
def _copies(own: str, *others: str) -> Any:
    return _ask("copies", own, *others)


def _ask(*words: str) -> Any:
    library = _library(os.getpid())
    assert library.stdin
    assert library.stdout
    with suppress(BrokenPipeError):
        print(*words, sep="\t", file=library.stdin, flush=True)
    for line in library.stdout:
        if line.startswith("="):  # Java prints its own warnings there too.
            return json.loads(line[1:])
    raise UserError(
        f"SonarQube's search for duplicated code stopped with status {library.wait()}, most "
        "likely for want of memory; give the job more. Finished scans are kept"
    )


@cache
def _library(_process: int) -> subprocess.Popen[str]:
    """Start the one Java of a process, which ends when its input does.

    A forked worker needs its own, or it would get the answers to another's questions.
    """
    jar = next(java.install(APPLICATION).glob("lib/scanner/*.jar"))
    program = Path(__file__).with_name("Duplicates.java")
    return subprocess.Popen(
        [java.java(), *java.OPTIONS, "-Xmn32m", "-cp", jar, program],
        env=java.VARIABLES,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
