"""A state's `architecture` metrics. The graph is analysed again only if it has changed."""

from collections.abc import Sequence
from functools import lru_cache

from agentdebt.code.analyzers.architecture.cochange import CoChanges, Partners
from agentdebt.code.analyzers.architecture.hotspots import Hotspots
from agentdebt.code.analyzers.architecture.structure import Node, Structure
from agentdebt.code.analyzers.catalogue import Metric
from agentdebt.code.analyzers.facts import FactStore
from agentdebt.code.analyzers.links import LinkedFile, blobs_after, files_of
from agentdebt.code.analyzers.readers import reading_of
from agentdebt.code.analyzers.report import Reading, Report, Values
from agentdebt.code.languages.language import Language
from agentdebt.code.sources import Source

_RECENT_GRAPHS = 4  # A base's comes back after each patch, and authors often agree.


class ArchitectureState:
    """The dependency graph of a set of files, kept current as files come and go."""

    def __init__(
        self, facts: FactStore, _: Sequence[Metric], history: CoChanges, language: Language
    ) -> None:
        self._facts, self._history = facts, history
        self._links = reading_of(language).resolver(facts)
        self._nodes: dict[str, Node] = {}
        self._analyse = lru_cache(_RECENT_GRAPHS)(lambda nodes: Structure(dict(nodes)))
        # What the analyses were made from: a history, and nodes that have been replaced since.
        self._partners: Partners = {}
        self._partner_came_or_went = False
        self._replaced: dict[str, Node | None] = {}
        self._structure = Structure({})
        self._hotspots = Hotspots({}, self._structure, {})

    def update(self, removed: list[Source], added: list[Source]) -> None:
        for path, blob in blobs_after(removed, added).items():
            self._links.put(path, blob)
        for path, linked in self._links.relink().items():
            if path in self._partners and (path in self._nodes) != bool(linked):
                self._partner_came_or_went = True
            old = self._replaced.setdefault(path, self._nodes.pop(path, None))
            if linked:
                self._nodes[path] = _node(path, linked)
            if old == self._nodes.get(path):
                del self._replaced[path]

    def values(self) -> Values:
        self._catch_up()
        return {
            **self._structure.values(len(self._nodes)),
            **self._hotspots.values(len(self._nodes)),
        }

    def report(self, file: Source) -> Report:
        """Report on the file's classes, each of which has the values of the whole file."""
        self._catch_up()
        values = self._structure.of_file(file.path, len(self._nodes))
        names = dict.fromkeys(each["name"] for each in self._facts[file.blob]["classes"])
        return Report([Reading("class", name, file.path, values) for name in names], [])

    def _catch_up(self) -> None:
        partners = self._history.partners()
        if is_new := any(map(self._matters, self._replaced)):
            self._structure = self._analyse(frozenset(self._nodes.items()))
            self._replaced = {}
        if is_new or partners is not self._partners or self._partner_came_or_went:
            self._hotspots = Hotspots(self._nodes, self._structure, partners)
            self._partners, self._partner_came_or_went = partners, False

    def _matters(self, path: str) -> bool:
        """Return whether replacing this file has changed the structure.

        An isolated file that comes or goes has not. If another file uses it, that one matters.
        """
        old, new = self._replaced[path], self._nodes.get(path)
        either = old or new
        is_tied = either and (either.depends_on or either.inherits_from)
        return bool((old and new) or is_tied)


def _node(path: str, linked: LinkedFile) -> Node:
    parents = (p for each in linked.classes.values() for p in each.superclasses | each.interfaces)
    return Node(linked.package, linked.depends_on, files_of(parents) - {path})
