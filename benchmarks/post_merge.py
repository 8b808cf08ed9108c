"""Churn and reverts from one pass over a history, against a PyDriller traversal per pull request.

Both are given each pull request's most changed file and merge. PyDriller is asked only for that
file's commits within the window, and reads no diff. Times are elapsed seconds, git's included.
"""

import os
import re
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from pydriller import Repository

from agentdebt.core.git.clone import create_store
from agentdebt.core.git.command import git
from agentdebt.core.git.store import Store
from agentdebt.core.tables.table import Row
from agentdebt.demo.pull_requests import generate_pull_requests
from agentdebt.field.measure import Rows, measure_repository
from agentdebt.field.merged_pull_requests import MainLine
from agentdebt.field.post_merge import MOST_COMMITS, PostMerge
from agentdebt.field.repositories import repositories_of

WINDOW = timedelta(days=90)
TARGET = 10

Answers = list[tuple[int, bool]]  # each one's later commits, and whether one says "revert"


def with_agentdebt(store: Store, pulls: list[Row]) -> Answers:
    line = MainLine(store)
    landings = {landing.number: landing for landing in line.landings()}
    post_merge = PostMerge(store, line, min(pull["merged"] for pull in pulls))
    rows = (
        post_merge.of(
            landings[p["number"]], p["title"], p["main_file"], p["merged"], p["merged"] + WINDOW
        )
        for p in pulls
    )
    return [(row["churn"], row["revert_word"]) for row in rows]


def with_pydriller(clone: Path, pulls: list[Row]) -> Answers:
    answers = []
    for pull in pulls:
        start = pull["merged"] + timedelta(seconds=1)
        traversal = Repository(
            str(clone),
            since=start,
            to=pull["merged"] + WINDOW,
            filepath=pull["main_file"],
            include_deleted_files=True,
        )
        messages = [commit.msg for commit in traversal.traverse_commits()][:MOST_COMMITS]
        answers.append((len(messages), any(re.search(r"(?i)\brevert", own) for own in messages)))
    return answers


def measured_pulls(clone: Path, folder: Path) -> list[Row]:
    part, rows = {"name": "bench", "repository": str(clone), "github": None}, Rows()
    for repository in repositories_of(None, part, {}, str(folder)):
        measure_repository(repository, rows)
    return [row for row in rows.pull_requests if "churn" in row]


def main(folder: Path) -> None:
    if clones := os.environ.get("AGENTDEBT_CLONES"):
        name, clone = "yamadashy/repomix", Path(clones, "repomix").resolve()
    else:
        generate_pull_requests(folder, seed=1, count=240)
        name, clone = "a SYNTHETIC history (AGENTDEBT_CLONES is not set)", folder / "almanac.git"
    pulls, store = measured_pulls(clone, folder), create_store(clone, folder / "store.git")
    # PyDriller writes to the configuration of what it opens.
    git("clone", "--quiet", "--shared", store.path, folder / "private")
    print(f"Churn and reverts of {len(pulls)} pull requests of {name}")
    began = time.perf_counter()
    ours = with_agentdebt(store, pulls)
    between = time.perf_counter()
    theirs = with_pydriller(folder / "private", pulls)
    own, other = between - began, time.perf_counter() - between
    print(f"  agentdebt {own:7.2f} s\n  PyDriller {other:7.2f} s, {other / own:.0f} times as long")
    same = sum(first == second for first, second in zip(ours, theirs, strict=True))
    print(f"  (target: {TARGET}; both give the same churn and revert for {same})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
