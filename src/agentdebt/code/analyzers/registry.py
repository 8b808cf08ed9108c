"""The analyzers that measure one file at a time, by their names in a study file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from agentdebt.code.analyzers.architecture.state import ArchitectureState
from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.facts import Known, facts_of
from agentdebt.code.analyzers.incremental_state import Fold, NewState
from agentdebt.code.analyzers.pmd.files import Pmd
from agentdebt.code.analyzers.pmd.state import PmdState
from agentdebt.code.analyzers.syntax.files import Syntax
from agentdebt.code.analyzers.syntax.state import SyntaxState
from agentdebt.code.sources import Source
from agentdebt.core.git.store import Store

_STATES: dict[str, NewState] = {
    "syntax": SyntaxState,
    "architecture": ArchitectureState,
    "pmd": PmdState,
}


def fold_of(name: str, catalogue: str | Path) -> Fold:
    return Fold(_STATES[name], read_catalogue(catalogue, [name]))


def facts_for(
    name: str,
    files: Sequence[Source],
    store: Store,
    cache: Path,
    threads: int,
    pmd: Mapping[str, Path] | None,
) -> Known:
    """The built-in analyzers share theirs. `pmd` has its `environment` and `ruleset`."""
    blobs = (file.blob for file in files)
    if name == "pmd":  # One JVM, with threads of its own.
        assert pmd
        return facts_of(blobs, Pmd(pmd["environment"], pmd["ruleset"], threads), store, cache)
    return facts_of(blobs, Syntax(), store, cache, threads)
