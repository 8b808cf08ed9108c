"""Translating the paths that a tool writes into those of the repository."""

from collections import Counter
from collections.abc import Collection

from agentdebt.code.analyzers.report import Report

_LONGEST_PATH = 4096  # on Linux


def with_repository_paths(report: Report, files: Collection[str]) -> Report:
    """Return the report with its paths as they are among the repository's `files`.

    Exports come from any machine and folder. A path that fits no file stays as it is.
    """
    spelled = {reading.path for reading in report.readings} - {""}
    tidy = {path: path.replace("\\", "/").removeprefix("./") for path in spelled}
    surplus, lacking = _tops(tidy.values(), files)
    found = {
        path: moved
        for path, plain in tidy.items()
        if plain.startswith(surplus) and (moved := lacking + plain.removeprefix(surplus)) in files
    }
    return Report(
        [r._replace(path=found.get(r.path, r.path)) for r in report.readings],
        [f._replace(path=found.get(f.path, f.path)) for f in report.findings],
    )


def _tops(paths: Collection[str], files: Collection[str]) -> tuple[str, str]:
    """Return the prefix to remove from every path, and the one to add, so that most paths fit."""
    given = set(paths)
    votes = Counter((top, "") for path in given for top, rest in _cuts(path) if rest in files)
    votes.update(("", top) for file in files for top, rest in _cuts(file) if top and rest in given)
    return max(sorted(votes), key=votes.__getitem__, default=("", ""))


def _cuts(path: str) -> list[tuple[str, str]]:
    if len(path) > _LONGEST_PATH:  # Memory would grow with the square of its length.
        return []
    places = [0, *(at for at, character in enumerate(path, 1) if character == "/")]
    return [(path[:at], path[at:]) for at in places]
