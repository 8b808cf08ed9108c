"""Sorting a table that may not fit in memory."""

import math
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute

PART_BYTES = 16_000_000

_PIECES = 32  # of each part
_NUMBER = "row number"


def sort_on_disk(batches: Iterable[pa.RecordBatch], by: str) -> Iterator[pa.Table]:
    """Yield the rows in the order of a column, in parts of about `PART_BYTES`.

    Rows that tie keep their order. Each part is sorted, and stored in pieces. These are read back
    by their first rows, so that no unread row can belong before the first row of the latest piece.
    """
    order = [(by, "ascending"), (_NUMBER, "ascending")]
    with tempfile.TemporaryFile() as file:
        pieces, rows = [], 0
        for part in _joined(batches):
            numbers = pa.array(np.arange(rows, rows + len(part)))
            run = part.append_column(_NUMBER, numbers).sort_by(order)
            rows += len(part)
            for piece in run.to_batches(math.ceil(len(run) / _PIECES)):
                stored = file.tell(), file.write(piece.serialize())
                pieces.append((piece[by][0].as_py(), piece[_NUMBER][0].as_py(), *stored))
        held, size = [], 0
        for _, number, start, length in sorted(pieces):
            file.seek(start)
            held.append(pa.ipc.read_record_batch(file.read(length), run.schema))
            if (size := size + length) >= PART_BYTES:
                merged = pa.Table.from_batches(held).sort_by(order)
                settled = pyarrow.compute.index(merged[_NUMBER], number).as_py() + 1
                yield merged[:settled].drop_columns(_NUMBER)
                held, size = merged[settled:].to_batches(), 0
        if any(map(len, held)):
            yield pa.Table.from_batches(held).sort_by(order).drop_columns(_NUMBER)


def _joined(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    part, size = [], 0
    for batch in batches:
        part.append(batch)
        if (size := size + batch.get_total_buffer_size()) >= PART_BYTES:
            yield pa.Table.from_batches(part)
            part, size = [], 0
    if part:
        yield pa.Table.from_batches(part)
