"""The metrics that follow from the dependencies between files, and from their co-changes."""

from collections.abc import Collection, Mapping
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from agentdebt.code.analyzers.architecture import graph
from agentdebt.code.analyzers.catalogue import COUNT, SUM
from agentdebt.code.analyzers.report import Values

# An unstable interface has this share of all files as dependents, and has changed with so many.
_WIDELY_USED, _OFTEN_DRAGGED = 0.01, 10


class Node(NamedTuple):
    """A file in the dependency graph."""

    package: str
    depends_on: frozenset[str]  # paths, as are the next
    inherits_from: frozenset[str]


class Structure:
    """The analysis of one dependency graph.

    Its methods take the number of files as an argument, since an isolated file changes nothing
    else, and so needs no new analysis.
    """

    def __init__(self, nodes: Mapping[str, Node], co_changed: Collection[tuple[str, ...]]) -> None:
        self._positions = at = {path: position for position, path in enumerate(nodes)}
        uses = graph.matrix(((p, to) for p, node in nodes.items() for to in node.depends_on), at)
        inherits = graph.matrix(((p, to) for p, n in nodes.items() for to in n.inherits_from), at)
        one_way = graph.matrix(co_changed, at)
        co_changes = one_way + one_way.T
        self._fan_in, self._fan_out = uses.sum(axis=0), uses.sum(axis=1)
        self._others_reached = graph.reach(uses) - 1
        component_of = graph.components(uses)
        sizes = np.bincount(component_of)
        self._in_clique = sizes[component_of] > 1
        self._dragging = self._fan_in[uses.multiply(co_changes).sum(axis=0) >= _OFTEN_DRAGGED]
        package_of = np.unique([node.package for node in nodes.values()], return_inverse=True)[1]
        self._indirect = int(self._others_reached.sum())
        self._values = _of_packages(graph.grouped(uses, package_of)) | {
            "file_dependencies": uses.count_nonzero(),
            "max_fan_in": self._fan_in.max(initial=0),
            "max_fan_out": self._fan_out.max(initial=0),
            "cliques": np.count_nonzero(sizes > 1),
            "clique_files": np.count_nonzero(self._in_clique),
            "largest_clique": sizes[sizes > 1].max(initial=0),
            "unhealthy_inheritances": graph.unhealthy_parents(uses, inherits),
            "crossings": graph.crossings(uses, co_changes),
            "modularity_violations": graph.unexplained_pairs(uses, co_changes),
        }

    def values(self, files: int) -> Values:
        """Return the metrics of the whole state, which has this many files."""
        unstable = np.count_nonzero(self._dragging >= _WIDELY_USED * files)
        found = self._values | {"files": files, "unstable_interfaces": unstable}
        return _floats(found | _propagation(self._indirect + files, files, files))

    def of_file(self, path: str, files: int) -> Values:
        """Return one file's metrics, in a state that has this many files."""
        at = self._positions.get(path)
        fan_in, fan_out, others, in_clique = (
            0 if at is None else column[at]
            for column in (self._fan_in, self._fan_out, self._others_reached, self._in_clique)
        )
        found = {"file_dependencies": fan_out, "max_fan_in": fan_in, "clique_files": in_clique}
        return _floats(found | _propagation(others + 1, 1, files))


def _propagation(reached: int, sources: int, files: int) -> dict[str, float]:
    return {
        "cumulative_dependency": reached,
        "propagation_cost" + SUM: reached / max(files, 1),
        "propagation_cost" + COUNT: sources,
    }


def _of_packages(uses: graph.Matrix) -> dict[str, float]:
    sizes = np.bincount(graph.components(uses))
    outgoing, both = uses.sum(axis=1), uses.sum(axis=1) + uses.sum(axis=0)
    return {
        "package_dependencies": uses.count_nonzero(),
        "package_cycles": uses.multiply(uses.T).count_nonzero() // 2,
        "cyclic_packages": sizes[sizes > 1].sum(),
        "instability" + SUM: fsum(outgoing[both > 0] / both[both > 0]),
        "instability" + COUNT: int(np.count_nonzero(both)),
    }


def _floats(values: Mapping[str, Any]) -> Values:
    return {name: float(value) for name, value in values.items()}
