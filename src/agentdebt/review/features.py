"""The features that classifiers see of a comment, in blocks that can be weighted."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from agentdebt.review.comment import Comment

Matrix = Any
Weights = Mapping[str, float]  # by block

_LONGEST_LINE = 500


def _tail(comment: Comment, lines: int) -> str:
    """Return the hunk's last lines. It ends at the line that the comment is on."""
    return "\n".join(line[:_LONGEST_LINE] for line in comment.hunk.split("\n")[-lines:])


def _shape(comment: Comment) -> str:
    """Describe the kind of file and line as tokens that do not depend on a project's names."""
    lines, path = comment.hunk.split("\n"), comment.path.lower()
    last = lines[-1][1:_LONGEST_LINE].strip()
    traits = {
        "suffix": PurePosixPath(path).suffix,
        "test": "test" in path,
        "docs": "doc" in path,
        "new": comment.hunk.startswith("@@ -0,0"),
        "length": len(lines).bit_length(),
        "sign": lines[-1][:1].strip(),
        "start": re.findall(r"^(?:\w+|\W?)", last)[0],
        "end": "word" if last[-1:].isalnum() else last[-1:],
        "width": len(last).bit_length(),
        "prose": bool(re.search(r"(?:[A-Za-z]+ ){5}", last)),
        "docstring": comment.hunk.count('"""') % 2,
    }
    return " ".join(f"{name}={value}" for name, value in traits.items())


def _counter(analyzer: str, shortest: int, longest: int, **options: str) -> HashingVectorizer:
    return HashingVectorizer(
        analyzer=analyzer,
        ngram_range=(shortest, longest),
        n_features=2**31 - 1,
        alternate_sign=False,
        norm=None,
        **options,
    )


_WORDS = attrgetter("words")
_TEXTS: dict[str, tuple[Callable[[Comment], str], HashingVectorizer]] = {
    "published_words": (_WORDS, _counter("word", 1, 2)),
    "published_code": (attrgetter("hunk"), _counter("char", 3, 5)),
    "words": (_WORDS, _counter("word", 1, 2, token_pattern=r"\w+|[^\w\s]")),
    "letters": (_WORDS, _counter("char_wb", 2, 5)),
    "path": (attrgetter("path"), _counter("char_wb", 2, 4)),
    "tail": (lambda comment: _tail(comment, 4), _counter("char_wb", 2, 4)),
    "line": (lambda comment: _tail(comment, 1), _counter("char_wb", 2, 4)),
    "shape": (_shape, _counter("word", 1, 1, token_pattern=r"\S+")),
}


class Features:
    """Blocks of features, with vocabularies and frequencies from the training comments alone."""

    def __init__(self, blocks: Collection[str], training: Sequence[Comment]) -> None:
        self._embedded = [name for name in blocks if name not in _TEXTS]
        self._fitted = {}
        for name in (name for name in blocks if name in _TEXTS):
            counts = _counts(name, training)
            if len(known := np.unique(counts.indices)):
                weighing = TfidfTransformer(sublinear_tf=not name.startswith("published"))
                self._fitted[name] = known, weighing.fit(_only(known, counts))

    def of(self, comments: Sequence[Comment]) -> dict[str, Matrix]:
        counted = {
            name: weighing.transform(_only(known, _counts(name, comments)))
            for name, (known, weighing) in self._fitted.items()
        }
        return counted | {
            name: sparse.csr_matrix(np.stack([getattr(own, name) for own in comments]))
            for name in self._embedded
        }


def _counts(block: str, comments: Sequence[Comment]) -> Matrix:
    return sparse.vstack([_counted(block, _TEXTS[block][0](own)) for own in comments], "csr")


@lru_cache(maxsize=2**16)
def _counted(block: str, text: str) -> Matrix:
    """Count a text's n-grams by their hashes.

    The counts are then the same in every fold and round, and can be cached. Counting is most of the
    work.
    """
    return _TEXTS[block][1].transform([text])


def _only(known: Matrix, counts: Matrix) -> Matrix:
    """Return the counts of only the `known` columns, renumbered from 0."""
    columns = np.searchsorted(known, counts.indices).clip(max=len(known) - 1)
    values = counts.data * (known[columns] == counts.indices)
    kept = sparse.csr_matrix((values, columns, counts.indptr.copy()), (counts.shape[0], len(known)))
    kept.eliminate_zeros()
    return kept


def mix(blocks: Mapping[str, Matrix], weights: Weights) -> Matrix:
    """Join the blocks into one matrix, each multiplied by its weight."""
    return sparse.hstack([blocks[n] * w for n, w in weights.items() if n in blocks], format="csr")
