"""Carrying a model's patches through a project's history, up to any of its releases or bases."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from agentdebt.code.sources import FileChange, Sources
from agentdebt.core.git.command import original
from agentdebt.core.git.index import edited_tree
from agentdebt.core.git.merge import ConflictError
from agentdebt.core.tables.table import Row
from agentdebt.replay.chains.landings import production_changes
from agentdebt.replay.chains.soundness import Merged, Soundness
from agentdebt.replay.chains.steps import Step, along, ends_of, lines_to
from agentdebt.replay.chains.version import Version, lines_added
from agentdebt.replay.tables.chains import CONFLICT, FILE_WINS, NO_PRODUCTION, PLACED, UNREAD

# A patch's changes of production source, or the reason that it yields to the human's fix.
Offer = Sequence[FileChange] | str


class OwnTree(NamedTuple):
    """A model's version as a git tree."""

    tree: str
    files: int  # that differ from the human's
    broken: int  # further files, for which the tree has the human's
    lines: int  # the model's own that are in the tree


class Carrier:
    """Makes the histories of one project's models."""

    def __init__(self, sources: Sources, steps: list[Step]) -> None:
        self._sources, self._store = sources, sources.store
        self._steps, self._soundness = steps, Soundness(sources)

    def offer_of(self, parent: str, patch: Row) -> Offer:
        """Return what a row of the table of patches offers to a history. It changes `parent`."""
        if patch["status"] != "applied":
            return str(patch["status"])
        if any(file["role"] == "production" for file in patch.get("unread") or ()):
            return UNREAD
        if not patch["changes_production"]:
            return NO_PRODUCTION
        return production_changes(self._sources, parent, patch["tree"])

    def versions(
        self, commits: Collection[str], offers: Mapping[str, Offer], policy: str = FILE_WINS
    ) -> Iterator[tuple[str, Version]]:
        """Yield each commit with the model's version of it, which holds until the next is yielded.

        Ancestors come first, and `offers` is not asked for an issue until its fix lands. So a chain
        may add each offer when it comes to that task's base. A fix without one stays the human's.
        """
        start = partial(Version, self._store, self._soundness, policy)
        ends = ends_of(self._steps, commits)
        yield from ((commit, start()) for commit in commits if commit not in ends)
        for position, version in along(lines_to(self._steps, ends.values()), start):
            step = self._steps[position]
            if step.issue and step.issue in offers:
                version.outcomes[step.issue] = _land(version, step, offers[step.issue])
            else:
                version.carry(step.edits)
            if ends.get(step.commit) == position:
                yield step.commit, version

    def tree_of(self, version: Version, human_tree: str) -> OwnTree:
        """Write a version as a tree. A file that merging has broken is the human's there."""
        present = {key: own.content for key, own in version.own.items() if own.content is not None}
        merged = {
            key: Merged(blob, version.files.get(key), version.own[key].written)
            for key, blob in zip(
                present, self._soundness.blobs_of([*present.values()]), strict=True
            )
        }
        broken = self._soundness.broken([*merged.values()])
        kept = {key: own for key, own in version.own.items() if merged.get(key) not in broken}
        tree, lines = human_tree, 0
        if kept:
            modes = self._store.modes(human_tree, kept)
            entries = [(b"0", b"0" * len(tree), original(key)) for key in kept]
            for key, own in kept.items():
                if key in merged:
                    blob, human = merged[key].blob, merged[key].human
                    entries += [(modes.get(key, b"100644"), blob.encode(), original(own.path))]
                    more = lines_added(self._store.read(human) if human else None, own.content)
                    lines += (own.lines & more).total()
            tree = edited_tree(self._store, human_tree, entries)
        return OwnTree(tree, len(kept), len(version.own) - len(kept), lines)


def _land(version: Version, step: Step, offer: Offer) -> str:
    """Put a patch in place of a fix, or else carry that fix, and return the outcome."""
    assert step.issue
    if not isinstance(offer, str):
        try:
            version.place(step.issue, offer, step.edits)
        except ConflictError:
            offer = CONFLICT
        else:
            return PLACED
    version.carry(step.edits)
    return offer
