"""Okapi BM25, with the constants and the never negative idf that Lucene uses."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_SATURATION = 1.2  # k1
_LENGTH_WEIGHT = 0.75  # b


def bm25(
    counts: sparse.csr_array, lengths: NDArray[np.int_], query: NDArray[np.int_]
) -> NDArray[np.float64]:
    """Return each document's score for a query.

    `counts` has a row per document and a column per term of the query. `lengths` counts all of a
    document's terms, and `query` how often the query has each of its own.
    """
    documents, terms = counts.shape
    if not counts.nnz:
        return np.zeros(documents)
    found = counts.tocoo()
    holders = np.bincount(found.col, minlength=terms)
    weights = query * np.log1p((documents - holders + 0.5) / (holders + 0.5))
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / lengths.mean())
    gains = weights[found.col] * found.data / (found.data + damping[found.row])
    return np.bincount(found.row, gains, documents).astype(float)
