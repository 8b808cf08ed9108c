"""Parsing JSON one value at a time, where `json.load` would hold a whole array in memory.

ijson would not do: its errors name no line, it keeps the last of two equal keys, and it refuses
NaN, a byte-order mark, and some halves of an emoji.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from agentdebt.core.io.records.record import LONGEST_ROW, too_long
from agentdebt.core.runtime.user_messages import UserError

_SPACE = re.compile(r"[\s\ufeff]*")  # Joined files each bring their byte-order mark.
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_CHUNK = 1 << 20
_LONGEST_WORD = len("-Infinity") + len(r"\ud83d")


class JsonStream:
    def __init__(self, stream: TextIO, file: Path) -> None:
        self._stream, self._file = stream, file
        self._text, self._at = "", 0
        self._decoder = json.JSONDecoder(object_pairs_hook=_object)
        self.line = self._column = 1

    def peek(self) -> str:
        """Skip white space, and return the next character, or an empty string at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._move(space.end())
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def elements(self) -> Iterator[Any]:
        """Yield the elements of the array that comes next."""
        self._take("[")
        if self.peek() != "]":
            yield self.value()
            while self.peek() == ",":
                self._take(",")
                yield self.value()
        self._take("]")

    def value(self) -> Any:
        """Parse the value that comes next."""
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
                if _SURROGATE.search(self._text, self._at, end):  # No table can hold half a pair.
                    whole = json.dumps(value, ensure_ascii=False).encode(errors="replace")
                    value = json.loads(whole)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if is_cut and self._read_more():
                    continue
                raise self._invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
            except (RecursionError, ValueError) as error:
                raise self._invalid(str(error).partition(";")[0], self._at) from None
            if not (self._is_near_end(end) and self._read_more()):  # A number may go on.
                self._move(end)
                return value

    def _take(self, sign: str) -> None:
        if self.peek() != sign:
            raise self._invalid(f"expecting `,` or `{sign}`", self._at)
        self._move(self._at + 1)

    def _is_near_end(self, place: int) -> bool:
        return len(self._text) - place < _LONGEST_WORD

    def _read_more(self) -> bool:
        """Read more text, and return whether there was any.

        It doubles what is held, so that a long value is parsed only a few times.
        """
        held = len(self._text) - self._at
        if held > LONGEST_ROW:
            raise too_long(
                self._file,
                f"line {self.line}",
                "remove it, or if it holds many rows, save them as JSON Lines",
            )
        if more := self._stream.read(min(max(held, _CHUNK), LONGEST_ROW + 1 - held)):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _move(self, end: int) -> None:
        if breaks := self._text.count("\n", self._at, end):
            self.line += breaks
            self._column = end - self._text.rindex("\n", self._at, end)
        else:
            self._column += end - self._at
        self._at = end

    def _invalid(self, cause: str, place: int) -> UserError:
        start = self.line
        self._move(place)
        row = f", or the row that starts on line {start}" if start < self.line else ""
        return UserError(
            f"{self._file}, line {self.line}, column {self._column}: this is not valid JSON "
            f"({cause}); mend or remove the line{row}. The file must be JSON, or JSON Lines with "
            "one object on each line"
        )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object, and refuse a key with two values. Python would silently keep the last."""
    kept = dict(pairs)
    for key, value in pairs if len(kept) < len(pairs) else ():
        if value is not kept[key] and value != kept[key]:
            raise ValueError(f"`{key[:60]}` is there twice, with different values")
    return kept
