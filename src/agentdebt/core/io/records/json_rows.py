"""Reading the rows of a JSON or JSON Lines file of any size."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from agentdebt.core.io.records.json_stream import JsonStream
from agentdebt.core.io.records.record import Record
from agentdebt.core.runtime.user_messages import UserError


def read_json(text: TextIO, file: Path) -> Iterator[Record]:
    """Read one object per line, arrays of objects, or objects keyed by `instance_id`."""
    for position, row in _rows(JsonStream(text, file)):
        if not isinstance(row, dict):
            raise UserError(f"{file}, {position}: a row must be a JSON object; mend or drop it")
        if row:
            yield Record.of(file, position, row)


def _rows(stream: JsonStream) -> Iterator[tuple[str, Any]]:
    entries = (f"entry {number}" for number in count(1))
    # There may be several values, since `gh api --paginate` writes one page after another.
    while start := stream.peek():
        if start == "[":
            for element in stream.elements():
                # With `--slurp`, it writes an array of pages.
                rows = element if isinstance(element, list) else [element]
                yield from ((next(entries), row) for row in rows)
            continue
        line, value = stream.line, stream.value()
        if isinstance(value, dict) and all(isinstance(row, dict) for row in value.values()):
            yield from ((f"entry `{k}`", {"instance_id": k} | row) for k, row in value.items())
        else:
            yield f"line {line}" if line == stream.line else next(entries), value
