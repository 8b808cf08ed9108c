"""One row of a user's file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from agentdebt.core.runtime.user_messages import UserError

# In characters. Far more than any tracker allows, yet a file without line breaks, or with a stray
# quote, cannot fill the memory.
LONGEST_ROW = 100_000_000

# What a spreadsheet makes of 1234 or of 123400000000.
_FORMATTED = re.compile(r"[1-9]\d{0,2}([.,'\s]\d{3})+|\d([.,]\d+)?[eE]\+\d+")


def too_long(file: Path, position: str, remedy: str) -> UserError:
    """Return the error for a row that is over the limit."""
    return UserError(
        f"{file}, {position}: a row may have {LONGEST_ROW:,} characters at most; {remedy}"
    )


@lru_cache(maxsize=4096)
def field_name(spelling: str) -> str:
    """Normalize a column's name, so that `Issue key`, `ISSUE-KEY` and `issue_key` are one field."""
    return re.sub(r"[\s_-]+", "_", spelling.strip().lower())


@dataclass(slots=True)
class Record:
    """One row, and where in its file it stands."""

    file: Path
    position: str
    fields: Mapping[str, Any]  # by `field_name`; a tuple holds the cells of a repeated column
    columns: Sequence[str]  # as the file spells them

    @classmethod
    def of(cls, file: Path, position: str, row: Mapping[str, Any]) -> Self:
        return cls(file, position, {field_name(key): row[key] for key in row}, list(row))

    @property
    def place(self) -> str:
        """The file's name and the row's position, for tables, which must hold no local path."""
        return f"{self.file.name}, {self.position}"

    def get(self, *names: str) -> Any:
        """Return the first of these fields that is not blank."""
        for name in names:
            if name in self.fields:
                value = self.fields[name]
                if value is not None and value != "" and value == value:  # NaN equals nothing.
                    return value
        return None

    def text(self, *names: str) -> str | None:
        """Return the first of these fields that is not blank, as text."""
        value = self.get(*names)
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, tuple):
            name = next(name for name in names if self.fields.get(name) is value)
            raise self.error(f"the column `{name}` is there twice, with different cells; drop one")
        return str(value)

    def word(self, *names: str) -> str | None:
        """Return a name or an id from the first field that has one, without spaces around it."""
        return (self.text(*names) or "").strip() or None

    def issue(self, *names: str) -> str:
        """Return the key of the issue that the row is about, or raise if it has no usable one."""
        given = self.get(*names)
        text = given if isinstance(given, str) else self.text(*names)
        key = (text or "").strip().removeprefix("#").strip()
        if not key or isinstance(given, (list, dict)):
            wanted = " or ".join(f"`{name}`" for name in names)
            raise self.error(f"this row names no issue; give it {wanted}")
        if _FORMATTED.fullmatch(key):
            raise self.error(
                f"the issue `{key}` looks like a number that a spreadsheet has formatted; save "
                "the column as text, or in plain digits"
            )
        # pandas writes the whole numbers of a column with gaps as 12.0.
        return key.removesuffix(".0") if key.removesuffix(".0").isdecimal() else key

    def error(self, problem: str) -> UserError:
        return UserError(f"{self.file}, {self.position}: {problem}")
