"""Running a scanner on each distinct set of files once, and keeping its output."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from agentdebt.code.analyzers.report import Report
from agentdebt.code.analyzers.scanners.process import TIMEOUT
from agentdebt.code.analyzers.scanners.scanner import ScanError, Scanner, StateFiles
from agentdebt.core.runtime.cache import CACHE, damaged, intact
from agentdebt.core.runtime.disk import require_room
from agentdebt.core.runtime.packs import Packs
from agentdebt.core.runtime.stamps import value_hash
from agentdebt.core.runtime.user_messages import UserError

_TRIAL = {
    "src/trial/Base.java": b"package trial;\n\npublic class Base {\n    int count;\n}\n",
    "src/trial/Trial.java": b"package trial;\n\npublic class Trial extends Base {\n"
    b"    int next(int step) {\n        return step > 0 ? count + step : count;\n    }\n}\n",
}


class ScanRunner:
    """Runs a scanner, and caches its output by the scanned tree.

    A cached scan never changes. A failure is not cached, so a later run tries it again.
    """

    def __init__(self, name: str, scanner: Scanner, minutes: float, cache: Path = CACHE) -> None:
        self._name, self._scanner, self._seconds = name, scanner, minutes * 60
        self._cache = cache.absolute() / "scans"
        self._failures: dict[str, ScanError] = {}

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the scanner's output depends on. A run refuses to mix scans with different ones."""
        return self._scanner.settings

    def prepare(self) -> None:
        self._scanner.prepare()

    def check(self) -> str:
        """Scan two small files, and raise a `UserError` if even that fails.

        `agentdebt doctor` shows the result. It also tells a fault of the tool from one of a state.
        """
        self.prepare()
        try:
            if not any(reading.path for reading in self.uncached(_TRIAL).readings):
                raise ScanError("it measured neither")
        except ScanError as error:
            raise UserError(
                f"{self._name} fails even on two small files ({error}); mend that, or remove "
                "it from `analyzers`"
            ) from None
        return "it measured two small files"

    def uncached(self, files: Mapping[str, bytes]) -> Report:
        """Scan the files, given by path, and return the report without keeping it."""
        with tempfile.TemporaryDirectory() as output:
            self._scan(files, Path(output))
            return self._scanner.read(Path(output))

    def report(self, state: StateFiles) -> Report:
        """Return the report on a state, in the tool's own names, or raise a `ScanError`."""
        if state.tree in self._failures:
            raise self._failures[state.tree]
        folder = self._cache / f"{self._name}-{value_hash(self.settings)[:16]}"
        # Earlier versions kept a folder for each scan.
        if (unpacked := folder / state.tree[:2] / state.tree).exists():
            return self._read(intact(unpacked), unpacked)
        try:
            return self._with_a_second_try(Packs(folder), state)
        except ScanError as error:
            self._failures[state.tree] = error
            raise

    def _with_a_second_try(self, packs: Packs, state: StateFiles) -> Report:
        """Scan again after a failure, which may be of a killed child or of a briefly full disk."""
        try:
            return self._find_or_scan(packs, state)
        except ScanError as error:
            if str(error) == TIMEOUT:
                raise
        self.check()
        return self._find_or_scan(packs, state)

    def _find_or_scan(self, packs: Packs, state: StateFiles) -> Report:
        with tempfile.TemporaryDirectory(prefix="agentdebt-") as temporary:
            output = Path(temporary)
            if not (entry := packs.find(state.tree)):
                with packs.claim(state.tree):  # Another task may have the same base.
                    if not (entry := packs.find(state.tree)):
                        self._scan({f.path: state.content(f.blob) for f in state.files}, output)
                        report = self._scanner.read(output)
                        packs.add(state.tree, _as_bytes(output))
                        return report
            _restore(entry.content, output)
            return self._read(output, entry.pack)

    def _read(self, output: Path, kept_in: Path) -> Report:
        """Read a cached scan. It was readable when it was kept, so a failure means damage."""
        try:
            return self._scanner.read(output)
        except (ScanError, UserError, OSError, ValueError, EOFError):
            raise damaged(kept_in) from None

    def _scan(self, files: Mapping[str, bytes], output: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="agentdebt-") as scratch:
            sources = Path(scratch, "sources").resolve()
            unpack(files, sources)
            try:
                self._scanner.scan(sources, output, self._seconds)
            except ScanError as error:  # The reason goes into tables, the same on any machine.
                said = str(error).replace(f"{sources}/", "").replace(str(sources.parent), "")
                raise ScanError(said) from None
            finally:
                require_room(sources.parent, output)


def _as_bytes(folder: Path) -> bytes:
    """Return each file's content by its path, and None for each folder, as MessagePack."""
    contents = {
        os.fsencode(path.relative_to(folder)): None if path.is_dir() else path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.exists()
    }
    return msgspec.msgpack.encode(contents)


def _restore(stored: bytes, folder: Path) -> None:
    for name, content in msgspec.msgpack.decode(stored).items():
        if content is None:
            (folder / os.fsdecode(name)).mkdir()
        else:
            (folder / os.fsdecode(name)).write_bytes(content)


def unpack(files: Mapping[str, bytes], folder: Path) -> None:
    """Write the files, given by path, into the folder."""
    for path, content in sorted(files.items()):
        if ".." in Path(path).parts:
            raise ScanError(f"a path leaves the repository ({path})")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
