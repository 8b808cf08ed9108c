"""Roughly where two versions of a file differ, found far faster than by a diff."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

_PROBE, _WORTH_SPLITTING = 300, 3000  # bytes


def differences(old: bytes, new: bytes, offset: int = 0) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each difference as its offset in the new text, its old bytes and its new bytes.

    A long difference is split at a piece from its middle that both texts have once.
    """
    start = _common_length(old, new, lambda text, length: text[:length])
    old, new = old[start:], new[start:]
    kept = _common_length(old, new, lambda text, length: text[-length:])
    old, new = old[: len(old) - kept], new[: len(new) - kept]
    middle = len(old) // 2
    probe = old[middle : middle + _PROBE]
    if len(old) > _WORTH_SPLITTING and old.count(probe) == new.count(probe) == 1:
        twin = new.find(probe)
        yield from differences(old[:middle], new[:twin], offset + start)
        yield from differences(old[middle:], new[twin:], offset + start + twin)
    elif old or new:
        yield offset + start, old, new


def _common_length(first: bytes, second: bytes, end: Callable[[bytes, int], bytes]) -> int:
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda n: end(first, n) != end(second, n))
