"""Finding the files of a folder that a user names in place of one file."""

import os
from collections.abc import Iterator
from pathlib import Path

from agentdebt.core.runtime.user_messages import UserError

CSV_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
DATA_SUFFIXES = (*CSV_SUFFIXES, *JSON_SUFFIXES, ".parquet")


def files_below(folder: Path) -> Iterator[Path]:
    """Yield the files at any depth, in a fixed order, without hidden ones."""
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(filter(_is_shown, folders))
        yield from (Path(parent, name) for name in sorted(filter(_is_shown, names)))


def data_files(place: Path) -> list[Path]:
    """Return a file itself; or a folder's files of rows, and if it has none, its subfolders'."""
    if not place.is_dir():
        return [place]
    found = [file for file in files_below(place) if file.suffix.lower() in DATA_SUFFIXES]
    return [file for file in found if file.parent == place] or found


def _refuse(error: OSError) -> None:
    """Stop at a folder that cannot be listed, whose files would otherwise seem not to exist."""
    raise UserError(f"{error.filename}: {error.strerror}; make it a readable folder") from None


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "~$"))  # Excel locks `a.csv` with `~$a.csv`.
