"""Finding the past reviews of similar changes, with Qdrant."""

import hashlib
import threading
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from agentdebt.core.config.credentials import credential
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.comment import Comment, Vector
from agentdebt.review.config import Qdrant

# More than any prompt shows, so that ties always break alike and a vote can skip unlabelled ones.
NEAREST = 50

_WIDENING = 20


class Neighbour(NamedTuple):
    comment: Comment
    similarity: float


class CommentIndex:
    """An index of comments by the vectors of their hunks.

    Without a server, it lives in memory: Qdrant's folder admits one process, and jobs run side by
    side. On a server, its collection is named after the comments, so that no two corpora share one.
    """

    def __init__(self, comments: Sequence[Comment], server: Qdrant | None = None) -> None:
        self._server, self._lock = server, threading.Lock()
        self._comments = {_point(own): own for own in comments}
        digest = hashlib.sha256("".join(sorted(self._comments)).encode()).hexdigest()
        self._name = f"agentdebt-{digest[:16]}"
        with self._using():
            self._client = _connect(server) if server else QdrantClient(":memory:")
            if not self._client.collection_exists(self._name):
                # Of unit vectors that is the cosine, and the embedded search need not scale them.
                size, product = len(comments[0].hunk_vector), models.Distance.DOT
                shape = models.VectorParams(size=size, distance=product)
                self._client.create_collection(self._name, shape)
            is_whole = self._client.count(self._name).count >= len(self._comments)
        if not is_whole:
            self.add(comments)

    def __len__(self) -> int:
        return len(self._comments)

    def add(self, comments: Sequence[Comment]) -> None:
        if points := {_point(own): own for own in comments}:
            vectors = np.stack([own.hunk_vector for own in points.values()])
            with self._using():
                self._client.upload_collection(self._name, vectors, ids=points, wait=True)
                self._comments |= points

    def nearest(self, vector: Vector) -> list[Neighbour]:
        return self._search(vector, NEAREST)

    def ranked(self, vector: Vector) -> Iterator[Neighbour]:
        """Yield all comments, nearest first. The search widens only as the caller reads on."""
        seen, most = set[Neighbour](), NEAREST
        while True:
            found = self._search(vector, most)
            yield from (own for own in found if own not in seen)
            if most >= len(self):
                return
            seen, most = seen.union(found), most * _WIDENING

    def _search(self, vector: Vector, most: int) -> list[Neighbour]:
        if self._server:
            query, search = vector.tolist(), models.SearchParams(exact=True)
        else:
            # Validation would widen it to 64 bits, and each search would then copy every vector.
            query, search = models.NearestQuery.model_construct(nearest=list(vector)), None
        with self._using():
            points = self._client.query_points(
                self._name, query, limit=most, search_params=search, with_payload=False
            ).points
        known = (point for point in points if point.id in self._comments)
        found = (Neighbour(self._comments[own.id], round(own.score, 5)) for own in known)
        return sorted(found, key=lambda own: (-own.similarity, own.comment.id))

    @contextmanager
    def _using(self) -> Iterator[None]:
        """Hold the lock on the client, and turn its errors into `UserError`."""
        warnings.filterwarnings("ignore", "Local mode is not recommended")
        try:
            with self._lock:
                yield
        except QdrantException as error:  # its class for status 429 with a time to wait
            raise UserError(f"Qdrant limits requests ({error}); raise its rate limit") from None
        except ApiException as error:
            is_answer = isinstance(error, UnexpectedResponse)
            problem = f"answered {error.status_code}" if is_answer else "cannot be reached"
            raise UserError(f"Qdrant {problem}; check `review.qdrant`, and its key") from None


def _connect(server: Qdrant) -> QdrantClient:
    key = credential(server.api_key_env, "Qdrant's key") if server.api_key_env else None
    return QdrantClient(server.url, port=None, api_key=key, timeout=60, check_compatibility=False)


def _point(comment: Comment) -> str:
    digest = hashlib.sha256(f"{comment.id}\0{comment.hunk}".encode()).digest()
    return str(uuid.UUID(bytes=digest[:16]))
