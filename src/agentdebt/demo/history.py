"""A synthetic git history, written in one go. The same calls give the same commit ids."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

from agentdebt.core.git.command import git

_GENERATOR = "Synthetic generator <generator@example.invalid>"
_MAIN = "refs/heads/main"


class DemoHistory:
    """A builder of a git history, whose clock moves on by `pace` before each commit."""

    def __init__(self, pace: timedelta = timedelta(days=9)) -> None:
        self.now, self._pace = datetime(2015, 1, 5, 9, tzinfo=UTC), pace
        self._commits = 0
        self._files: dict[str, str] = {}
        self._stream: list[str] = []

    def signature(self, person: str | None = None) -> str:
        """Return git's author or committer line for a person, at the clock's time."""
        return f"{person or _GENERATOR} {self.now.timestamp():.0f} +0000"

    def commit(
        self, message: str, files: Mapping[str, str], author: str = "", merging: str = ""
    ) -> int:
        """Add or change files on the main branch, and return the commit's position, from 0."""
        changed = {path: text for path, text in files.items() if self._files.get(path) != text}
        self._write(_MAIN, message, changed, author, merging)
        self._files |= files
        self._commits += 1
        return self._commits - 1

    def branch(self, ref: str, commits: Mapping[str, Mapping[str, str]], author: str) -> None:
        """Start a branch at the main one's tip, with a commit for each message and its files."""
        self._stream.append(f"reset {ref}\nfrom {_MAIN}\n")
        for message, files in commits.items():
            self._write(ref, message, files, author)

    def tag(self, name: str) -> None:
        self._stream.append(f"reset refs/tags/{name}\nfrom {_MAIN}\n")

    def write(self, repository: Path) -> list[str]:
        """Create a bare repository, and return the main branch's commit ids by position."""
        git("init", "--quiet", "--bare", "--template=", "--initial-branch=main", repository)
        git("-C", repository, "fast-import", "--quiet", stdin="".join(self._stream).encode())
        listed = git("-C", repository, "rev-list", "--first-parent", "--reverse", "main")
        return listed.decode().split()

    def _write(
        self, ref: str, message: str, files: Mapping[str, str], author: str, merging: str = ""
    ) -> None:
        self.now += self._pace
        self._stream += (
            f"commit {ref}\n",
            author and f"author {author}\n",
            f"committer {self.signature()}\n{_data(message)}",
            merging and f"merge {merging}\n",
            *(f"M 100644 inline {path}\n{_data(text)}" for path, text in files.items()),
        )


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
