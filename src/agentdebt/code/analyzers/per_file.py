"""Loading and running the analyzers that measure one file at a time."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.facts import FactStore, facts_of, placed
from agentdebt.code.analyzers.incremental_state import Fold
from agentdebt.code.analyzers.names import DeclaredNames
from agentdebt.code.analyzers.registry import PER_FILE, SCANNERS, reads
from agentdebt.code.analyzers.states import Gauge
from agentdebt.code.analyzers.terms import Terms
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import Source, Sources


def fold_of(name: str, catalogue: str | Path, language: Language) -> Fold:
    """Return how the analyzer turns its facts into the metrics that it has in this language."""
    state = partial(resolve_name(PER_FILE[name].state), **_told(name, language))
    return Fold(state, read_catalogue(catalogue, [name], [key_of(language)]))


def facts_for(
    name: str,
    files: Sequence[Source],
    sources: Sources,
    cache: Path,
    threads: int,
    arguments: Mapping[str, Any],
    for_localization: bool = True,
) -> FactStore:
    """Return the analyzer's facts about the files, measuring those that the cache lacks.

    `for_localization` also caches what that needs of them, since parsing is most of its cost.
    """
    entry = PER_FILE[name]
    blobs = (placed(file) if entry.by_path else file.blob for file in files)
    analyzer = partial(resolve_name(entry.facts), **arguments, **_told(name, sources.language))
    if entry.environment or name in SCANNERS:  # An outside tool has threads of its own.
        return facts_of(blobs, analyzer(threads=threads), sources.store, cache)
    beside = (Terms(sources.language), DeclaredNames(sources.language)) if for_localization else ()
    return facts_of(blobs, analyzer(), sources.store, cache, threads, beside)


def gauges_for(
    analyzers: Mapping[str, Mapping[str, Any]],
    files: Sequence[Source],
    sources: Sources,
    catalogue: Path,
    cache: Path,
    threads: int,
) -> dict[str, Gauge]:
    """Return those analyzers that read the language, each with its facts about these files.

    `analyzers` gives each one's arguments by its name.
    """
    gauges = {}
    facts: dict[str, FactStore] = {}  # by the class that measures them, which analyzers may share
    for name, arguments in analyzers.items():
        if reads(name, key_of(sources.language)):
            if (kind := PER_FILE[name].facts) not in facts:
                facts[kind] = facts_for(name, files, sources, cache, threads, arguments, False)
            gauges[name] = Gauge(fold_of(name, catalogue, sources.language), facts[kind])
    return gauges


def _told(name: str, language: Language) -> dict[str, Language]:
    """Return the argument that tells an analyzer of all languages which one it is to read."""
    return {} if PER_FILE[name].languages else {"language": language}
