"""Reports from a folder of exports, each named by the id of its state."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agentdebt.code.analyzers.report import Report
from agentdebt.code.analyzers.scanners.brought import Program
from agentdebt.code.analyzers.scanners.paths import with_repository_paths
from agentdebt.code.analyzers.scanners.scanner import ScanError, StateFiles
from agentdebt.code.languages.registry import language_of
from agentdebt.code.sources import Source
from agentdebt.core.runtime.user_messages import UserError

NO_EXPORT = "no_export"

_ENDINGS = ("", ".csv", ".xml", ".json", ".jsonl", ".CSV", ".XML", ".JSON", ".JSONL")


class ImportedExports:
    """Stands in for a tool that is not run here, by reading what the user exported from it."""

    def __init__(self, name: str, program: Program, folder: Path, contents: str | None) -> None:
        """Take the folder, and a stamp of its `contents`, which is made once for all jobs."""
        self._name, self._program, self._folder = name, program, folder
        self.settings: Mapping[str, Any] = {"exports": contents}

    def prepare(self) -> None:
        """Check that the folder is there."""
        if not self._folder.is_dir():
            raise UserError(f"{self._folder} is not a folder; correct `{self._name}.exports`")

    def check(self) -> str:
        """Return what `agentdebt doctor` says of the folder."""
        self.prepare()
        return f"its folder of exports has {len(list(self._folder.iterdir()))} entries"

    def report(self, state: StateFiles) -> Report:
        """Read the state's export, after checking that it is of this very state."""
        places = (self._folder / f"{state.tree}{ending}" for ending in _ENDINGS)
        exports = list({place.stat().st_ino: place for place in places if place.exists()}.values())
        if not exports:
            raise ScanError(NO_EXPORT)
        if exports[1:]:
            raise UserError(f"{exports[0]} and {exports[1]} are of the same state; keep one")
        paths = {file.path for file in state.files}
        report = with_repository_paths(self._program.read(exports[0]), paths)
        if mismatch := self._mismatch(report, state):
            raise UserError(
                f"{exports[0]} is not of the state with this id ({state.project}, "
                f"{' '.join(state.name)}, scope {state.scope}): {mismatch}; analyse "
                f"results/projects/{state.project}/states/{state.tree} anew, or remove the export"
            )
        return report

    def _mismatch(self, report: Report, state: StateFiles) -> str | None:
        by_path = defaultdict(list)
        for reading in report.readings:
            by_path[reading.path].append(reading)
        if unknown := by_path.keys() - {file.path for file in state.files} - {""}:
            return f"it has {min(unknown)}, which the state has not"
        files = sorted(state.files)
        roles = {file.role for file in files if file.path in by_path}
        for file in files:
            if file.path in by_path:
                if not self._program.fits(by_path[file.path], state.content(file.blob)):
                    return f"its lines of {file.path} are those of another version"
            elif _has_class(file, state) and not (self._program.skips_files and file.role in roles):
                return f"it lacks {file.path}"
        return None


def _has_class(file: Source, state: StateFiles) -> bool:
    outline = language_of(file.path).outliner()(state.content(file.blob))
    return bool(outline and outline.classes)
