"""The metrics that set the dependencies between files against their co-changes."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from agentdebt.code.analyzers.architecture.cochange import Partners
from agentdebt.code.analyzers.architecture.structure import Node, Structure
from agentdebt.code.analyzers.report import Values

FROM_HISTORY = "unstable_interfaces", "crossings", "modularity_violations"

# An unstable interface has this share of all files as dependents, and has changed with so many.
_WIDELY_USED, _OFTEN_DRAGGED = 0.01, 10
_CROSSING_FAN = 4


class Hotspots:
    """The analysis of one graph's history. Files without ties or partners do not affect it."""

    def __init__(self, nodes: Mapping[str, Node], structure: Structure, partners: Partners) -> None:
        present = nodes.keys() & partners.keys()
        # What each file depends on and has changed with.
        ties = {path: own for path in present if (own := partners[path] & nodes[path].depends_on)}
        dragged = Counter(chain.from_iterable(ties.values()))
        self._dragging = [
            structure.dependents(path) for path, count in dragged.items() if count >= _OFTEN_DRAGGED
        ]
        self._crossings = sum(
            min(structure.dependents(path), len(nodes[path].depends_on)) >= _CROSSING_FAN
            for path in ties.keys() & dragged.keys()
        )
        pairs = sum(len(partners[path] & present) for path in present) // 2
        mutual = sum(path in ties.get(to, ()) for path, own in ties.items() for to in own) // 2
        self._unexplained = pairs - (dragged.total() - mutual)

    def values(self, files: int) -> Values:
        """Return the metrics of the whole state, which has this many files."""
        unstable = sum(dependents >= _WIDELY_USED * files for dependents in self._dragging)
        counts = unstable, self._crossings, self._unexplained
        return dict(zip(FROM_HISTORY, map(float, counts), strict=True))
