"""Loading and running the analyzers that measure one file at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.facts import FactStore, facts_of
from agentdebt.code.analyzers.incremental_state import Fold
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.code.sources import Source
from agentdebt.core.git.store import Store


def fold_of(name: str, catalogue: str | Path) -> Fold:
    """Return how the analyzer turns its facts into its metrics."""
    return Fold(resolve_name(PER_FILE[name].state), read_catalogue(catalogue, [name]))


def facts_for(
    name: str,
    files: Sequence[Source],
    store: Store,
    cache: Path,
    threads: int,
    arguments: Mapping[str, Any],
) -> FactStore:
    """Return the analyzer's facts about the files, measuring those that the cache lacks."""
    entry, blobs = PER_FILE[name], (file.blob for file in files)
    analyzer = resolve_name(entry.facts)
    if entry.environment:  # An outside tool is started once, and has threads of its own.
        return facts_of(blobs, analyzer(**arguments, threads=threads), store, cache)
    return facts_of(blobs, analyzer(**arguments), store, cache, threads)
