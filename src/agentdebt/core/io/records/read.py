"""Choosing the reader for a file."""

from collections.abc import Collection, Iterator
from pathlib import Path

from agentdebt.core.io.records.delimited import read_delimited
from agentdebt.core.io.records.json_rows import read_json
from agentdebt.core.io.records.record import Record
from agentdebt.core.runtime.user_messages import UserError

CSV_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PARQUET_MAGIC = b"PAR1"


def read_records(file: Path, expected: Collection[str] = ()) -> Iterator[Record]:
    """The rows in file order. The `expected` fields tell a CSV's header from a title above it."""
    try:
        with file.open("rb") as binary:
            is_parquet = binary.read(len(_PARQUET_MAGIC)) == _PARQUET_MAGIC
        if is_parquet:
            # Imported late: pyarrow would slow every command and every load of the Snakefile.
            from agentdebt.core.io.records.parquet import read_parquet

            yield from read_parquet(file)
        elif _is_json(file):
            yield from read_json(file)
        else:
            yield from read_delimited(file, expected)
    except UnicodeDecodeError:
        raise UserError(
            f"{file}: this is not UTF-8 text; save it as UTF-8 (unpack an archive, and save a "
            "workbook as `CSV UTF-8`)"
        ) from None
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}; check the file's path") from None


def _is_json(file: Path) -> bool:
    if file.suffix.lower() in CSV_SUFFIXES + _JSON_SUFFIXES:
        return file.suffix.lower() in _JSON_SUFFIXES
    with file.open(encoding="utf-8-sig") as stream:
        return stream.read(4096).lstrip().startswith(("{", "["))
