"""Embedding text with all-MiniLM-L6-v2, through ONNX."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from agentdebt.core.runtime.cache import CACHE, check_database
from agentdebt.core.runtime.progress import counted
from agentdebt.core.runtime.stamps import content_hash
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.comment import Comment, Vector

_MODEL, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
_TOKENS = 256  # as sentence-transformers has it; the tokenizer's own file says 128
_CACHE = CACHE / f"review/vectors-{_REVISION[:8]}.sqlite"
_BATCH = 1000


class Encoder:
    """The sentence encoder. Without a `folder` of its files, they come from Hugging Face, once."""

    def __init__(self, folder: str | Path | None = None, all_cores: bool = False) -> None:
        tokenizer, model = (str(_checked(name, folder)) for name in _FILES)
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 0 if all_cores else 1  # A job is given one.
        if all_cores:  # NumPy's idle threads would spin beside its own, and double every time.
            threadpool_limits(1, "blas")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def embed(self, text: str) -> Vector:
        """Return the text's unit vector. It is embedded alone, so that no other text affects it."""
        ids = np.array([self._tokenizer.encode(text).ids])
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, {"input_ids": ids} | masks)[0][0].mean(axis=0)
        vector: Vector = mean / np.linalg.norm(mean)
        return vector

    def with_vectors(self, comments: Sequence[Comment]) -> list[Comment]:
        """Return the comments with their vectors. A cache ensures that each is computed once."""
        try:
            _CACHE.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(_CACHE, timeout=600)) as cache:
                cache.execute("create table if not exists vectors (text primary key, vector)")
                check_database(_CACHE)
                hunks = self._cached([own.hunk for own in comments], cache)
                texts = self._cached([own.words for own in comments], cache)
        except sqlite3.Error as error:
            raise UserError(f"{_CACHE} cannot be used ({error}); make room, or delete it") from None
        each = zip(comments, hunks, texts, strict=True)
        return [replace(own, hunk_vector=hunk, text_vector=text) for own, hunk, text in each]

    def _cached(self, texts: list[str], cache: sqlite3.Connection) -> list[Vector]:
        vectors = []
        for start in counted(range(0, len(texts), _BATCH), "thousand texts embedded"):
            new = {}
            for text in texts[start : start + _BATCH]:
                key = hashlib.sha256(text.encode()).digest()
                found = cache.execute("select vector from vectors where text = ?", [key]).fetchall()
                if not found and key not in new:
                    new[key] = self.embed(text).tobytes()
                vectors.append(np.frombuffer(found[0][0] if found else new[key], np.float32))
            with cache:
                cache.executemany("insert or ignore into vectors values (?, ?)", new.items())
        return vectors


def _checked(name: str, folder: str | Path | None) -> Path:
    """Return the path of one of the model's files, after checking its hash."""
    file = Path(folder, name) if folder else _download(name)
    try:
        if content_hash(file) == _FILES[name]:
            return file
        problem = "is damaged, or another model's"
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
    raise UserError(f"{file} {problem}; it should be {name} of {_MODEL}, at {_REVISION[:8]}")


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(_MODEL, name, revision=_REVISION))
    except Exception as error:  # Its releases use three HTTP libraries, each with its own errors.
        raise UserError(
            f"{_MODEL} cannot be downloaded from Hugging Face ({type(error).__name__}); check the "
            f"network, or name a folder with {' and '.join(_FILES)} as `review.encoder`"
        ) from None
