"""Matching the items of two collections, to find those that only one of them has."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def unmatched(
    old: Iterable[Item], new: Iterable[Item], key: Callable[[Item], Hashable]
) -> tuple[list[Item], list[Item]]:
    """Return the items of each side that have no equal on the other, pairing equals one to one."""
    return paired(old, new, key)[1:]


def paired(
    old: Iterable[Item], new: Iterable[Item], key: Callable[[Item], Hashable]
) -> tuple[list[tuple[Item, Item]], list[Item], list[Item]]:
    """Pair equal items one to one, and return the pairs with what is left of each side."""
    waiting = defaultdict(list)
    for item in old:
        waiting[key(item)].append(item)
    pairs, fresh = [], []
    for item in new:
        if equals := waiting.get(key(item)):
            pairs.append((equals.pop(), item))
        else:
            fresh.append(item)
    return pairs, [item for equals in waiting.values() for item in equals], fresh
