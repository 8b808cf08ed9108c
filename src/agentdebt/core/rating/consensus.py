"""The label that stands for an item, from those that its raters gave."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentdebt.core.rating.config import ADJUDICATION

Labels = Mapping[str, Mapping[str, str]]  # by rater, or `adjudication`, and item


class Verdict(NamedTuple):
    status: str  # `unrated`, `agreed`, `disputed` or `adjudicated`
    label: str | None = None

    @property
    def raters_differ(self) -> bool:
        return self.status in ("disputed", "adjudicated")


def verdict(item: str, labels: Labels, raters: Sequence[str]) -> Verdict:
    """It takes every rater. Adjudication settles a disagreement, and overrules no agreement."""
    given = {labels[rater].get(item) for rater in raters}
    if None in given:
        return Verdict("unrated")
    if len(given) == 1:
        return Verdict("agreed", *given)
    ruling = labels[ADJUDICATION].get(item)
    return Verdict("adjudicated" if ruling else "disputed", ruling)
