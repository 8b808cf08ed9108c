"""Matching the items of two collections, to find those that only one of them has."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def unmatched(
    old: Iterable[Item], new: Iterable[Item], key: Callable[[Item], Hashable]
) -> tuple[list[Item], list[Item]]:
    """Return the items of each side that have no equal on the other, pairing equals one to one."""
    waiting = defaultdict(list)
    for item in old:
        waiting[key(item)].append(item)
    fresh = []
    for item in new:
        if equals := waiting.get(key(item)):
            equals.pop()
        else:
            fresh.append(item)
    return [item for equals in waiting.values() for item in equals], fresh
