"""Running the user's own copy of a tool."""

import gzip
import json
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.report import Finding, Reading, Report
from agentdebt.code.analyzers.scanners import process
from agentdebt.code.analyzers.scanners.brought import Program
from agentdebt.code.analyzers.scanners.paths import with_repository_paths
from agentdebt.code.analyzers.scanners.scanner import ScanError
from agentdebt.core.runtime import clock
from agentdebt.core.runtime.stamps import content_hash
from agentdebt.core.runtime.user_messages import UserError

_REPORT = "report.json.gz"
_REDIRECT = ("/bin/sh", "-c", 'exec "$@" >"$0"')


class UserInstalled:
    """A scanner that runs the user's own copy of a tool.

    It keeps only the report, since the tools' own files are full of this machine's paths.
    """

    def __init__(self, name: str, program: Program, command: Sequence[str]) -> None:
        self._name, self._program, self._command = name, program, command

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        """The command, with a hash in place of each file.

        Not every tool tells its version, but a new version changes the program's file.
        """
        words = [self._executable, *self._command[1:]]
        return {"version": 1, "command": [_digest(word) for word in words]}

    @cached_property
    def _executable(self) -> str:
        found = shutil.which(self._command[0])
        if not found:
            raise UserError(
                f"{self._name}: the program `{self._command[0]}` is missing or not executable; "
                f"give its path in `{self._name}.command`, or use `{self._name}.exports`"
            )
        return str(Path(found).absolute())

    def prepare(self) -> None:
        """Find the program. A missing licence shows only later, when every scan fails."""
        _ = self._executable

    def scan(self, sources: Path, output: Path, seconds: float) -> None:
        report = self._run(sources, clock.awake() + seconds)
        (output / _REPORT).write_bytes(gzip.compress(json.dumps(report).encode(), mtime=0))

    def read(self, output: Path) -> Report:
        readings, findings = json.loads(gzip.decompress((output / _REPORT).read_bytes()))
        return Report([Reading(*r) for r in readings], [Finding(*f) for f in findings])

    def _run(self, sources: Path, deadline: float) -> Report:
        said = ""

        def call(*arguments: str | Path, into: Path | None = None) -> None:
            nonlocal said
            command: list[str | Path] = [*_REDIRECT, into] if into else []
            command += [self._executable, *self._command[1:], *arguments]
            ended = process.run(command, sources, deadline - clock.awake())
            said = ended.last_words or said
            if ended.status:
                raise ScanError(f"{self._name} stopped with status {ended.status}: {said}")

        written = sources.parent / "written"
        written.mkdir()
        files = {file.relative_to(sources).as_posix() for file in sources.rglob("*.java")}
        self._program.run(call, sources, written)
        try:
            report = with_repository_paths(self._program.read(written), files)
        except UserError as error:  # The remedy is for those who export.
            problem = str(error).rpartition("; ")[0]
            raise ScanError(f"{self._name} left no usable output ({problem}): {said}") from None
        if unknown := {reading.path for reading in report.readings} - files - {""}:
            raise ScanError(f"{self._name} reported on {min(unknown)}, which it was not given")
        return report


def _digest(word: str) -> str:
    return content_hash(Path(word)) if word.startswith("/") and Path(word).is_file() else word
