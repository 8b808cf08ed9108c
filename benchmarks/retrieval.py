"""Retrieval and routing for a hunk among 20,000 comments, against its embedding and NumPy alone.

The corpus is real if AGENTDEBT_DATA has `review/`, and synthetic otherwise. Either is repeated to
its size, with a little noise on the vectors. Both sides take turns on each hunk, on all cores.
"""

import os
import sys
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np

from agentdebt.review.comment import Comment
from agentdebt.review.config import CorpusKeys
from agentdebt.review.corpus import gather
from agentdebt.review.encoder import Encoder
from agentdebt.review.index import CommentIndex
from agentdebt.review.routing import context_of, fit_router

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from synthetic_reviews import review_comments

SIZE, QUERIES, K = 20_000, 200, 3
TARGET = 2


def comments() -> tuple[str, list[Comment]]:
    real = Path(os.environ.get("AGENTDEBT_DATA", os.devnull), "review")
    if real.is_dir():
        return "crc-py-dataset", gather(CorpusKeys(corpus={"file": real}), Path())[0]
    rows = review_comments(1000, seed=1, fidelity=0.5)
    return "synthetic", [
        Comment(r["file_path"], r["code"], pull_request=r["pr_number"], category=r["category"])
        for r in rows
    ]


def main() -> None:
    name, found = comments()
    random, encoder = np.random.default_rng(1), Encoder(all_cores=True)
    found = [found[at] for at in random.permutation(len(found))]
    known = [replace(own, hunk_vector=encoder.embed(own.hunk)) for own in found[QUERIES:]]
    copies = [own for own, _ in zip(cycle(known), range(SIZE))]
    vectors = np.stack([own.hunk_vector for own in copies])
    vectors += random.normal(0, 0.01, vectors.shape).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    corpus = [replace(own, id=str(at), hunk_vector=vectors[at]) for at, own in enumerate(copies)]
    began = time.perf_counter()
    index = CommentIndex(corpus)
    print(f"{name}: {len(index):,} comments indexed in {time.perf_counter() - began:.1f} s")

    for method in ("vote", "tuned_svc"):
        router, ours, bare, agreeing = fit_router(known, method, seed=1), 0.0, 0.0, 0
        for query in found[:QUERIES]:
            began = time.perf_counter()
            change = Comment(query.path, query.hunk, hunk_vector=encoder.embed(query.hunk))
            context = context_of(change, index, router, K)
            between = time.perf_counter()
            nearest = np.argpartition(vectors @ encoder.embed(query.hunk), -K)[-K:]
            ours, bare = ours + between - began, bare + time.perf_counter() - between
            agreeing += {int(own.comment.id) for own in context.neighbours} == set(nearest)
        print(
            f"  {method}: {1000 * ours / QUERIES:.1f} ms against {1000 * bare / QUERIES:.1f} ms, "
            f"or {ours / bare:.2f} times (target: at most {TARGET}); the same {K} neighbours for "
            f"{agreeing} of {QUERIES} hunks"
        )


if __name__ == "__main__":
    main()
