"""An item's final label, from the labels that its raters gave."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentdebt.core.rating.config import ADJUDICATION

Labels = Mapping[str, Mapping[str, str]]  # by rater, or `adjudication`, and item


class Consensus(NamedTuple):
    """Whether an item's raters agree, and its final label if it has one."""

    status: str  # `unrated`, `agreed`, `disputed` or `adjudicated`
    label: str | None = None

    @property
    def raters_differ(self) -> bool:
        return self.status in ("disputed", "adjudicated")


def consensus(item: str, labels: Labels, raters: Sequence[str]) -> Consensus:
    """Return an item's final label, which needs an answer from every rater.

    Adjudication settles a disagreement, but never overrules an agreement.
    """
    given = {labels[rater].get(item) for rater in raters}
    if None in given:
        return Consensus("unrated")
    if len(given) == 1:
        return Consensus("agreed", *given)
    ruling = labels[ADJUDICATION].get(item)
    return Consensus("adjudicated" if ruling else "disputed", ruling)
