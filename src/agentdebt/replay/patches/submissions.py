"""Which files of a submission's folder hold its patches, and which its results."""

import re
from pathlib import Path

from agentdebt.core.io.records.folders import files_below

# What SWE-bench's leaderboard, SWE-agent and OpenHands call the file with all patches.
ALL_PATCHES = "all_preds.jsonl", "all_preds.json", "preds.json", "preds.jsonl", "output.jsonl"
REPORT = "report.json"  # of one instance
_SUMMARIES = "results/results.json", "results.json"
_PATCH_SUFFIXES = ".diff", ".patch"
_PULL_REQUEST = re.compile(r"pr-(\d+)")


def patch_files(place: Path) -> list[Path]:
    """Return a file itself; or a folder's file with all patches, or else its file of each."""
    if not place.is_dir():
        return [place]
    if whole := next((place / name for name in ALL_PATCHES if (place / name).is_file()), None):
        return [whole]
    files = list(files_below(place))
    return [file for file in files if file.suffix == ".pred"] or list(filter(instance_of, files))


def result_files(place: Path) -> list[Path]:
    """Return a file itself; or a folder's summary of results, and its report of each instance."""
    if not place.is_dir():
        return [place]
    summaries = [place / name for name in _SUMMARIES if (place / name).is_file()]
    return summaries + [
        file
        for file in files_below(place)
        if (file.name == REPORT and not _is_of_the_fix(file))
        or file.name == "final_report.json"
        or file.name.endswith("_result.json")
    ]


def instance_of(file: Path) -> str | None:
    """Return the id that the path of one instance's patch gives, or None for any other file."""
    if file.suffix.lower() not in _PATCH_SUFFIXES or _is_of_the_fix(file):
        return None
    if pull_request := _PULL_REQUEST.fullmatch(file.parent.name):
        org, repo = ("", "", *file.parts[:-3])[-2:]
        return f"{org}__{repo}-{pull_request[1]}" if file.name == "fix.patch" else None
    if file.name == "patch.diff":
        return file.parent.name
    return file.stem if re.search(r"\d", file.stem) else None


def _is_of_the_fix(file: Path) -> bool:
    """Return whether this is Multi-SWE-bench's file of the human's fix, named like a model's."""
    return bool(_PULL_REQUEST.fullmatch(file.parent.name)) and file.parent.parent.name != "evals"
