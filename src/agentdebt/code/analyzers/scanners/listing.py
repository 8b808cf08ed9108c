"""The states that a whole-repository tool is asked about, for users who analyse them elsewhere."""

from collections.abc import Iterable

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners.files import ScannedFiles
from agentdebt.code.analyzers.scanners.scan_states import ScanJob
from agentdebt.code.analyzers.scanners.scanner import StateFiles
from agentdebt.code.patch import Patch
from agentdebt.core.tables.table import Row


def states_of(
    project: str, files: ScannedFiles, patches: Iterable[Patch] = (), releases: Iterable[Row] = ()
) -> list[StateFiles]:
    """Return the states that a tool would be given for these patches and releases."""
    states = []

    # It stands where the tool would, so that the list cannot differ from what a study asks for.
    def note(state: StateFiles) -> Report:
        states.append(state)
        return Report([Reading("file", "", file.path, {}) for file in state.files], [])

    scan_job = ScanJob(project, note, files, [])
    for patch in patches:
        scan_job.patch(patch)
    for release in releases:
        scan_job.release(release)
    return states


def as_row(state: StateFiles) -> Row:
    """Return the state as a row of states.csv."""
    names = ("release",) if state.is_release else ("issue", "model")
    kind = "release" if state.is_release else "patched" if state.name[1:] else "base"
    row = {"id": state.tree, "kind": kind, "scope": state.scope, "files": len(state.files)}
    return row | dict(zip(names, state.name, strict=False))
