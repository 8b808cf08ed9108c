"""RQ1's reference, which needs no model: a search of the base's methods for the issue's text."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.analyzers.terms import methods_in, terms, unpack
from agentdebt.code.languages.outline import IMPLICIT, Owner
from agentdebt.code.sources import Source
from agentdebt.core.stats.bm25 import bm25

_DECIMALS = 9  # Scores that differ by rounding noise are tied.


class Hit(NamedTuple):
    """A method that a search found."""

    method: Owner
    score: float
    files: list[Source]  # that declare it


class MethodIndex:
    """An index of every version of a project's methods, once each, since bases share nearly all."""

    def __init__(self, facts: Mapping[str, Facts]) -> None:
        rows: dict[tuple[Owner, str], int] = {}
        self._rows_of = {
            blob: np.array([rows.setdefault(found, len(rows)) for found in methods_in(own)], int)
            for blob, own in facts.items()
        }
        self._methods = sorted({method for method, _ in rows})
        positions = {method: position for position, method in enumerate(self._methods)}
        self._method_of = np.array([positions[method] for method, _ in rows], int)
        self._is_implicit = np.array([IMPLICIT in method.type for method, _ in rows], bool)
        self._columns, self._counts = _matrix(packed for _, packed in rows)
        self._lengths = self._counts.sum(axis=1)

    def searcher(self, text: str) -> Callable[[Sequence[Source], int], list[Hit]]:
        """Return a function from some files and a number to their best methods for this text.

        No other file affects the scores.
        """
        query = {term: count for term, count in terms(text).items() if term in self._columns}
        counts = self._counts[:, [self._columns[term] for term in query]].tocsr()
        return partial(self._best, counts, list(query.values()))

    def _best(
        self, counts: sparse.csr_array, query: list[int], files: Sequence[Source], most: int
    ) -> list[Hit]:
        if not files:
            return []
        by_file = [self._rows_of[file.blob] for file in files]
        rows = np.concatenate(by_file)
        file_of = np.repeat(np.arange(len(files)), list(map(len, by_file)))
        # Files that declare the same method make one document, as they make one entity. But an
        # implicit class is named after its file, so its methods are that file's alone.
        keys = self._method_of[rows] * len(files) + file_of * self._is_implicit[rows]
        keys, document_of = np.unique(keys, return_inverse=True)
        methods = keys // len(files)
        shape = len(methods), len(self._lengths)
        documents = sparse.csr_array((np.ones_like(rows), (document_of, rows)), shape)
        scores = bm25(documents @ counts, documents @ self._lengths, np.array(query))
        # The methods are in order of name, which a stable sort keeps among ties.
        best = np.argsort(-scores.round(_DECIMALS), kind="stable")[:most]
        return [
            Hit(
                self._methods[methods[at]],
                scores[at],
                [files[i] for i in file_of[document_of == at]],
            )
            for at in best
            if scores[at]
        ]


def _matrix(methods: Iterable[str]) -> tuple[dict[str, int], sparse.csc_array]:
    """Return each term's column, and the counts of terms with a row per method."""
    column_of: dict[str, int] = {}
    counts, columns, ends = array("i"), array("i"), array("i", [0])
    for own in map(unpack, methods):
        counts.extend(own.values())
        columns.extend(column_of.setdefault(term, len(column_of)) for term in own)
        ends.append(len(counts))
    shape = len(ends) - 1, len(column_of)
    return column_of, sparse.csr_array((counts, columns, ends), shape).tocsc()
