"""Reading the rows of a Parquet file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from agentdebt.core.io.records.record import LONGEST_ROW, Record, too_long
from agentdebt.core.runtime.user_messages import UserError

_BATCH_ROWS = 256


def read_parquet(file: Path) -> Iterator[Record]:
    try:
        with pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False) as reader:
            for number, row in enumerate(_rows(reader, file), 1):
                if any(value is not None for value in row.values()):
                    yield Record.of(file, f"row {number}", {k: _decoded(row[k]) for k in row})
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError) as error:
        raise UserError(
            f"{file}: this Parquet file is damaged or cut off ({error}); get it again"
        ) from None


def _rows(reader: Any, file: Path) -> Iterator[dict[str, Any]]:
    """Yield the rows, read in batches of a bounded size.

    The file states only the size of a group of rows, so the bound goes by the group's mean row.
    """
    for group in range(reader.num_row_groups):
        stated = reader.metadata.row_group(group)
        batch_rows = LONGEST_ROW * max(stated.num_rows, 1) // max(stated.total_byte_size, 1)
        if not batch_rows:
            raise too_long(file, f"row group {group + 1}", "remove the longest")
        for batch in reader.iter_batches(min(batch_rows, _BATCH_ROWS), [group]):
            yield from batch.to_pylist()


def _decoded(value: Any) -> Any:
    """Decode a value that is bytes, as which some programs store text."""
    return value.decode(errors="replace") if isinstance(value, bytes) else value
