"""A git process that compares one pair of trees after another, since starting git costs more."""

import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

from agentdebt.core.git.command import start

_TWO_IDS = re.compile(r"[0-9a-f]{40} [0-9a-f]{40}\n|[0-9a-f]{64} [0-9a-f]{64}\n")
_END = b"//\n"  # Git repeats a line that it does not understand, and no path holds this one.
_PIECE = 1 << 16


class Comparer:
    """Runs `git diff-tree -r -z` with some options. Git starts when it is first needed."""

    def __init__(self, repository: Path, options: Sequence[str]) -> None:
        self._command = "-C", str(repository), "diff-tree", "--stdin", "-r", "-z", *options
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()

    def compare(self, old: str, new: str) -> bytes | None:
        """Return what git prints for two trees' ids, or None if they are not that or git fails.

        The caller then runs git by itself, which takes any names and says what went wrong.
        """
        if not _TWO_IDS.fullmatch(asked := f"{old} {new}\n"):
            return None
        with self._lock:
            answer = None
            try:
                with suppress(BrokenPipeError):
                    answer = self._ask(asked.encode())
            finally:
                if answer is None:  # The rest of an answer must not pass for the next one.
                    self.close()
        # Git confirms that both are trees by printing their ids.
        return answer[len(asked) :] if answer and answer.startswith(asked.encode()) else None

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def _ask(self, asked: bytes) -> bytes | None:
        if not self._process:
            streams = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._process = start(*self._command, bufsize=0, **streams)
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(asked + _END)
        answer = bytearray()
        while not answer.endswith(_END):
            if not (piece := os.read(self._process.stdout.fileno(), _PIECE)):
                return None
            answer += piece
        return bytes(answer.removesuffix(_END))
