"""The states that a whole-repository tool is asked about, for users who analyse them elsewhere."""

from collections.abc import Iterable, Mapping
from typing import Any

from agentdebt.code.analyzers.report import Report
from agentdebt.code.analyzers.scanners.files import Files
from agentdebt.code.analyzers.scanners.scan_states import Survey
from agentdebt.code.analyzers.scanners.tool import StateFiles
from agentdebt.code.patch import Patch
from agentdebt.core.tables.table import Row


class _Listener:
    """Stands where the tool would, so that the list cannot differ from what a study asks for."""

    lists_files = False
    settings: Mapping[str, Any] = {}

    def __init__(self) -> None:
        self.states: list[StateFiles] = []

    def prepare(self) -> None:
        pass

    def check(self) -> str:
        return ""

    def report(self, state: StateFiles) -> Report:
        self.states.append(state)
        return Report([], [])


def states_of_task(project: str, files: Files, patches: Iterable[Patch]) -> list[StateFiles]:
    """Return the states of one task's patches, and of their parents."""
    listener = _Listener()
    survey = Survey(project, listener, files, [])
    for patch in patches:
        survey.patch(patch)
    return listener.states


def states_of_release(project: str, files: Files, release: Row) -> list[StateFiles]:
    listener = _Listener()
    Survey(project, listener, files, []).release(release)
    return listener.states


def as_row(state: StateFiles) -> Row:
    names = ("release",) if state.is_release else ("issue", "model")
    kind = "release" if state.is_release else "patched" if state.name[1:] else "base"
    row = {"id": state.tree, "kind": kind, "scope": state.scope, "files": len(state.files)}
    return row | dict(zip(names, state.name, strict=False))
