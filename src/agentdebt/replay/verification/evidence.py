"""All that is known of whether each of a project's patches works."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.tables.stages import PATCHES, TEST_RESULTS
from agentdebt.replay.tables.verification import VERIFIED


class Evidence(NamedTuple):
    """One patch, with the verdict that was run and the result that was imported, if any."""

    issue: str
    model: str
    status: str
    run: Row | None
    resolved: bool | None


Results = Mapping[tuple[str, str, str], bool]  # by project, issue and author


def read_results(files: Sequence[str]) -> Results:
    """Read the imported results. The human passes where any model was tested.

    A harness takes as its tests those that the human's fix passes.
    """
    results = {}
    for file, names in TEST_RESULTS.locate(files):
        for row in TEST_RESULTS.stream(file):
            results[row["project"], row["issue"], names["model"]] = row["passed"]
            results[row["project"], row["issue"], HUMAN] = True
    return results


def read_evidence(
    files: Mapping[str, Sequence[str]], project: str, results: Results
) -> Iterator[Evidence]:
    """Yield the evidence on every patch of a project, from the tables `patches` and `verified`."""
    run = {
        (row["issue"], row["model"]): row
        for file, _ in VERIFIED.locate(files["verified"], project)
        for row in VERIFIED.stream(file)
    }
    for file, names in PATCHES.locate(files["patches"], project):
        for patch in PATCHES.stream(file, ["issue", "status"]):
            key = patch["issue"], names["model"]
            yield Evidence(*key, patch["status"], run.get(key), results.get((project, *key)))
