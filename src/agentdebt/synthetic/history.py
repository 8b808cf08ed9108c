"""A linear git history, written in one go. The same calls give the same commit ids."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from agentdebt.git.command import git

_AUTHOR = "Synthetic generator <generator@example.invalid>"


class History:
    def __init__(self) -> None:
        self.now = datetime(2015, 1, 5, 9, tzinfo=UTC)
        self._commits = 0
        self._files: dict[str, str] = {}
        self._stream: list[str] = []

    def commit(self, message: str, files: dict[str, str]) -> int:
        """Add or change these files. Returns the commit's position, from 0."""
        self.now += timedelta(days=9)
        self._stream.append(
            f"commit refs/heads/main\ncommitter {_AUTHOR} {self.now.timestamp():.0f} +0000\n"
            + _data(message)
        )
        for path, text in files.items():
            if self._files.get(path) != text:
                self._stream.append(f"M 100644 inline {path}\n{_data(text)}")
        self._files |= files
        self._commits += 1
        return self._commits - 1

    def tag(self, name: str) -> None:
        self._stream.append(f"reset refs/tags/{name}\nfrom refs/heads/main\n")

    def write(self, repository: Path) -> list[str]:
        """Make a bare repository. Returns the commits' ids by position."""
        git("init", "--quiet", "--bare", "--template=", "--initial-branch=main", repository)
        git("-C", repository, "fast-import", "--quiet", stdin="".join(self._stream).encode())
        return git("-C", repository, "rev-list", "--reverse", "main").decode().split()


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
