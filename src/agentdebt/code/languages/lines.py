"""The lines of source text, counted alike in every language."""

import re

_LONE_RETURN = re.compile(rb"\r(?!\r*\n)")


def with_line_feeds(source: bytes) -> bytes:
    """Turn each lone carriage return into a line feed.

    Grammars end a line only at a line feed, and the files of old Macs have none.
    """
    return _LONE_RETURN.sub(b"\n", source) if b"\r" in source else source


def filled_lines(text: bytes) -> set[int]:
    """Return the numbers, from 1, of the lines that are not blank."""
    return {number for number, line in enumerate(text.split(b"\n"), 1) if line.strip()}
