"""Rows from the JSON and JSON Lines files that users bring."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentdebt.notices import UserError


@dataclass(frozen=True)
class Record:
    """One row, and where in its file it stands."""

    file: Path
    position: str
    fields: Mapping[str, Any]

    @property
    def place(self) -> str:
        """For tables, which hold no path of the machine that made them."""
        return f"{self.file.name}, {self.position}"

    def get(self, *names: str) -> Any:
        """The first of these fields that is not blank."""
        values = (self.fields.get(name) for name in names)
        return next((value for value in values if value not in (None, "")), None)

    def text(self, *names: str) -> str | None:
        value = self.get(*names)
        # JSON can spell half a surrogate pair, which no table can hold.
        return None if value is None else str(value).encode(errors="replace").decode()

    def word(self, name: str) -> str | None:
        """A name or an id, without the spaces around it."""
        return (self.text(name) or "").strip() or None

    def issue(self, *names: str) -> str:
        """The issue that the row is about."""
        value = self.get(*names)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if not isinstance(value, str | int) or not str(value).strip("# \t"):
            wanted = " or ".join(f"`{name}`" for name in names)
            raise self.error(f"this row names no issue; give it {wanted}")
        return str(value).encode(errors="replace").decode().strip().removeprefix("#")

    def error(self, problem: str) -> UserError:
        return UserError(f"{self.file}, {self.position}: {problem}")


def read_records(file: Path) -> Iterator[Record]:
    """Read one object per line, an array of objects, or objects keyed by `instance_id`."""
    try:
        for position, row in _rows(file):
            if not isinstance(row, dict):
                raise UserError(f"{file}, {position}: a row must be a JSON object; mend or drop it")
            if row:
                yield Record(file, position, {key.strip().lower(): row[key] for key in row})
    except UnicodeDecodeError:
        raise UserError(f"{file}: this is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}; check the path in the study file") from None


def _rows(file: Path) -> Iterator[tuple[str, Any]]:
    with file.open(encoding="utf-8-sig") as stream:
        first = next((line.strip() for line in stream if line.strip()), "")
        stream.seek(0)
        if first.startswith("[") or first.endswith(("{", "[", ",")):
            yield from _unpack(_parse(stream.read(), file, 1), "entry 1")
        else:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield from _unpack(_parse(line.strip(), file, number), f"line {number}")


def _unpack(value: Any, position: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        yield from ((f"entry {number}", row) for number, row in enumerate(value, 1))
    elif isinstance(value, dict) and all(isinstance(row, dict) for row in value.values()):
        yield from ((f"entry `{key}`", {"instance_id": key} | row) for key, row in value.items())
    else:
        yield position, value


def _parse(text: str, file: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{file}, line {first_line + error.lineno - 1}, column {error.colno}: this is not "
            f"valid JSON ({error.msg.removesuffix(' at').lower()}); mend or remove the line. "
            "The file must be JSON, or JSON Lines with one object on each line"
        ) from None
