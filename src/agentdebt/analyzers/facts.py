"""Facts about single files, measured once and kept by blob id."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet

from agentdebt.git.store import Store

# What was measured, or the reason that nothing could be.
Facts = dict[str, Any] | str
UNPARSABLE = "unparsable"

# Enough to outweigh a JVM's start; little enough to hold, and to lose to an interruption.
_BATCH_BYTES = 24_000_000


class Analyzer(Protocol):
    name: str
    # Everything besides a file's bytes that its facts depend on, the code's version included.
    settings: Mapping[str, Any]

    def measure(self, sources: Mapping[str, bytes]) -> Mapping[str, Facts]:
        """The facts of each file, by blob id."""
        ...


def facts_of(
    blobs: Iterable[str], analyzer: Analyzer, store: Store, cache: Path
) -> dict[str, Facts]:
    """The cache is a folder of files that never change, so that jobs can share it unlocked."""
    identity = json.dumps([analyzer.settings, version("tree-sitter-java")], sort_keys=True)
    folder = cache / f"{analyzer.name}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = set(blobs)
    known = dict(_load(folder, wanted))
    for batch in _batches(store, sorted(wanted - known.keys())):
        measured = analyzer.measure(batch)
        _save(folder, measured)
        known |= measured
    return known


def _batches(store: Store, blobs: list[str]) -> Iterator[dict[str, bytes]]:
    batch: dict[str, bytes] = {}
    size = 0
    for blob in blobs:
        batch[blob] = store.read(blob)
        size += len(batch[blob])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _load(folder: Path, wanted: set[str]) -> Iterator[tuple[str, Facts]]:
    for file in folder.glob("*.parquet"):
        try:
            stored = pyarrow.parquet.ParquetFile(file, page_checksum_verification=True).read()
        except (pa.ArrowException, OSError):
            file.unlink(missing_ok=True)  # Damaged; its files are measured again.
            continue
        for row in stored.to_pylist():
            if row["blob"] in wanted:
                yield row["blob"], json.loads(row["facts"])


def _save(folder: Path, facts: Mapping[str, Facts]) -> None:
    table = pa.table({"blob": list(facts), "facts": [json.dumps(fact) for fact in facts.values()]})
    unfinished = folder / f"{uuid.uuid4().hex}.part"
    pyarrow.parquet.write_table(table, unfinished, compression="zstd", write_page_checksum=True)
    unfinished.rename(unfinished.with_suffix(".parquet"))
