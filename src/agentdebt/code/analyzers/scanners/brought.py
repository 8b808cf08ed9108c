"""What the tools that users bring share: their declaration, and reading the files they export."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.core.io.records import Record
from agentdebt.core.runtime.user_messages import UserError

_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(r"\d{1,15}([.,]\d+)?")

# Runs the user's program with these arguments in the folder of the sources. What it prints is
# kept in the file `into`, if one is given.
Call = Callable[..., None]


class Program(NamedTuple):
    """How to run a tool that users bring, and how to read what it writes."""

    run: Callable[[Call, Path, Path], None]  # from the sources to an empty folder
    read: Callable[[Path], Report]  # a file or a folder; paths stay as the tool spells them
    # Whether one file's readings can be of this text. Paths alone rarely tell two states apart.
    fits: Callable[[Sequence[Reading], bytes], bool] = lambda readings, source: True
    skips_files: bool = False


def files_in(export: Path, *endings: str) -> list[Path]:
    """Return the export's files with these endings, except hidden ones such as macOS adds."""
    files = sorted(export.rglob("*")) if export.is_dir() else [export]
    shown = (file for file in files if file.is_file() and not file.name.startswith("."))
    return [file for file in shown if file.name.lower().endswith(endings)]


def one_file(export: Path, ending: str) -> Path | None:
    """Return the export's only file with this ending, if it has one. Several are an error."""
    files = files_in(export, ending)
    if files[1:]:
        raise UserError(f"{export}: {files[0].name} and {files[1].name} both fit; keep one")
    return files[0] if files else None


def number_in(record: Record, field: str) -> float | None:
    """Return a cell's number, or None if it is blank. One like `1,234` is refused as ambiguous."""
    cell = record.word(field)
    if cell is None:
        return None
    if _GROUPED.fullmatch(cell) or not _NUMBER.fullmatch(cell):
        raise record.error(
            f"`{cell}` under `{field}` is not a plain number; use the file as the tool wrote it"
        )
    return float(cell.replace(",", "."))
