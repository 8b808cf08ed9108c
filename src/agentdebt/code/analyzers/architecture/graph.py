"""Measures of a dependency matrix, in which a row depends on the columns where it is true."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import accumulate, chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Matrix: TypeAlias = sparse.csr_array
Counts = NDArray[np.int64]


def matrix(targets: Sequence[Collection[str]], positions: Mapping[str, int]) -> Matrix:
    """Build the matrix from what each node depends on, in the order of their positions."""
    starts = np.fromiter(accumulate(map(len, targets), initial=0), np.int32)
    columns = np.fromiter(map(positions.__getitem__, chain.from_iterable(targets)), np.int32)
    return sparse.csr_array((np.ones_like(columns), columns, starts), (len(targets),) * 2)


def grouped(dependencies: Matrix, group_of: Counts) -> Matrix:
    """Return the dependencies between groups of nodes, such as packages."""
    rows, columns = group_of.repeat(fan_out(dependencies)), group_of[dependencies.indices]
    apart, size = rows != columns, int(group_of.max(initial=-1)) + 1
    cells = np.sort(rows[apart].astype(np.int64) * size + columns[apart])
    rows, columns = np.divmod(cells[np.diff(cells, prepend=-1) > 0], size)
    starts = rows.searchsorted(np.arange(size + 1))
    return sparse.csr_array((np.ones_like(columns), columns, starts), (size, size))


def fan_out(dependencies: Matrix) -> Counts:
    counts: Counts = np.diff(dependencies.indptr)
    return counts


def fan_in(dependencies: Matrix) -> Counts:
    return np.bincount(dependencies.indices, minlength=dependencies.shape[0])


def components(dependencies: Matrix) -> Counts:
    """Label each node with the number of its strongly connected component."""
    labels: Counts = connected_components(dependencies, connection="strong")[1]
    return labels


def reach(dependencies: Matrix, component_of: Counts) -> Counts:
    """Count for each node the nodes that it depends on, directly or not, itself included."""
    condensed = grouped(dependencies, component_of)
    targets, starts = condensed.indices.tolist(), condensed.indptr.tolist()
    below = {row: targets[starts[row] : starts[row + 1]] for row in range(condensed.shape[0])}
    # A bit per node: the closure of a large project would not fit in a matrix of numbers.
    reached = [0] * len(below)
    for node, component in enumerate(component_of.tolist()):
        reached[component] |= 1 << node
    for component in TopologicalSorter(below).static_order():
        for other in below[component]:
            reached[component] |= reached[other]
    return np.array([bits.bit_count() for bits in reached], np.int64)[component_of]


def unhealthy_parents(dependencies: Matrix, inherits: Matrix) -> int:
    """Count the parents that depend on a child, or that share a client with a child."""
    knows_child = dependencies.multiply(inherits.T).sum(axis=1)
    clients = dependencies - dependencies.multiply(inherits)
    torn_clients = (dependencies @ inherits).multiply(clients).sum(axis=0)
    return int(np.count_nonzero(knows_child + torn_clients))
