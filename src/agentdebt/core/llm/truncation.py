"""Fitting several texts into the room that a prompt has."""

from collections.abc import Iterable


def length_limit(lengths: Iterable[int], room: int) -> int:
    """Return the length to which the longest texts must be cut, so that all fit the room."""
    rising = sorted(lengths)
    for at, length in enumerate(rising):
        if length > (share := room // (len(rising) - at)):
            return max(share, 0)
        room -= length
    return max(rising, default=0)
