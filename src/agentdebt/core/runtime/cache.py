"""The cache folder: its format, and noticing a file that has been cut short.

Most such files still parse, and would give a wrong number.
"""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from agentdebt.core.runtime.user_messages import UserError

CACHE = Path("resources/cache")
FORMAT = 1

_SEAL = ".sizes"


def check_format() -> None:
    """Refuse a cache in a later format, and mark a new one with this version's."""
    marker, found = CACHE / "format", 0
    with suppress(FileNotFoundError, ValueError):
        found = int(marker.read_bytes())
    if found > FORMAT:
        raise UserError(f"{CACHE} was written by a later agentdebt; upgrade this one, or delete it")
    if not found:
        CACHE.mkdir(parents=True, exist_ok=True)
        marker.write_text(f"{FORMAT}\n")


def seal(folder: Path) -> None:
    """Record the size of each file of a finished folder, so that `intact` notices truncation."""
    files = (file for file in folder.rglob("*") if file.is_file())
    sizes = {str(file.relative_to(folder)): file.stat().st_size for file in files}
    (folder / _SEAL).write_text(json.dumps(sizes))


def intact(folder: Path) -> Path:
    """Return the sealed folder, or raise if one of its files is missing or cut short."""
    with suppress(OSError, ValueError):
        sizes = json.loads((folder / _SEAL).read_bytes())
        if all((folder / name).stat().st_size == size for name, size in sizes.items()):
            return folder
    raise damaged(folder)


def check_database(file: Path) -> None:
    """Raise if the SQLite file is cut short.

    SQLite itself reads what its last page lacks as zeros, and an empty file as a new database.
    """
    try:
        with closing(sqlite3.connect(file, timeout=600)) as database:
            pages, size = database.execute(
                "select * from pragma_page_count, pragma_page_size"
            ).fetchone()
    except sqlite3.OperationalError:  # It is out of reach, which is no damage.
        raise
    except sqlite3.DatabaseError:
        raise damaged(file) from None
    if file.stat().st_size < max(pages, 1) * size:
        raise damaged(file)


def damaged(entry: Path) -> UserError:
    return UserError(f"{entry} is damaged; delete it, and the next run makes it anew")
