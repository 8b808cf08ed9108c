"""The metrics that follow from the dependencies between files."""

from collections.abc import Mapping
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from agentdebt.code.analyzers.architecture import graph
from agentdebt.code.analyzers.catalogue import COUNT, SUM
from agentdebt.code.analyzers.report import Values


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

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        self._positions = at = {path: position for position, path in enumerate(nodes)}
        uses = graph.matrix([node.depends_on for node in nodes.values()], at)
        inherits = graph.matrix([node.inherits_from for node in nodes.values()], at)
        self._fan_in, self._fan_out = graph.fan_in(uses), graph.fan_out(uses)
        component_of = graph.components(uses)
        self._others_reached = graph.reach(uses, component_of) - 1
        sizes = np.bincount(component_of)
        self._in_clique = sizes[component_of] > 1
        numbers: dict[str, int] = {}
        package_of = [numbers.setdefault(node.package, len(numbers)) for node in nodes.values()]
        self._indirect = int(self._others_reached.sum())
        self._values = _of_packages(graph.grouped(uses, np.array(package_of, np.int64))) | {
            "file_dependencies": uses.nnz,
            "max_fan_in": self._fan_in.max(initial=0),
            "max_fan_out": self._fan_out.max(initial=0),
            "cliques": np.count_nonzero(sizes > 1),
            "clique_files": np.count_nonzero(self._in_clique),
            "largest_clique": sizes[sizes > 1].max(initial=0),
            "unhealthy_inheritances": graph.unhealthy_parents(uses, inherits),
        }

    def values(self, files: int) -> Values:
        """Return the metrics of the whole state, which has this many files."""
        found = self._values | {"files": files}
        return _floats(found | _propagation(self._indirect + files, files, files))

    def dependents(self, path: str) -> int:
        """Count the files that depend on one which is not isolated."""
        return int(self._fan_in[self._positions[path]])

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
    outgoing = graph.fan_out(uses)
    both = outgoing + graph.fan_in(uses)
    return {
        "package_dependencies": uses.nnz,
        "package_cycles": uses.multiply(uses.T).count_nonzero() // 2,
        "cyclic_packages": sizes[sizes > 1].sum(),
        "instability" + SUM: fsum(outgoing[both > 0] / both[both > 0]),
        "instability" + COUNT: int(np.count_nonzero(both)),
    }


def _floats(values: Mapping[str, Any]) -> Values:
    return {name: float(value) for name, value in values.items()}
