"""Whether a patch comes with a test: the pair of module design and unit test."""

from agentdebt.code.pairs.files import SOURCE, TEST
from agentdebt.code.pairs.proposal import ClassifiedFile, Proposal, code_differs
from agentdebt.code.pairs.rules import module_pair
from agentdebt.code.sources import FileChange, Sources
from agentdebt.core.git.store import File
from agentdebt.core.tables.table import Row


def unit_test_pair(sources: Sources, parent: str, changes: list[FileChange]) -> Row:
    """Return a patch's columns `module_pair` and `test_updated`.

    Files count by their roles, so a scratch file is no test, whatever its name.
    """
    files = []
    for change in changes:
        own = change.sides[-1]
        before, after = (side and File(side.path, side.blob) for side in change)
        if own.role == "production" and code_differs(sources.store, before, after):
            files.append(ClassifiedFile(own.path, SOURCE))
        elif own.role == "test" and after and _adds_lines(sources, before, after):
            files.append(ClassifiedFile(own.path, TEST))
    decision = module_pair(
        Proposal.of("", "", [], files),
        lambda: (f.path for f in sources.of(parent) if f.role == "test"),
    )
    return {"module_pair": decision.state, "test_updated": decision.test_updated}


def _adds_lines(sources: Sources, before: File | None, after: File) -> bool:
    return not before or any(hunk.added for hunk in sources.store.hunks(before.blob, after.blob))
