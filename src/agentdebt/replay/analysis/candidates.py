"""The entities among which a patch chooses: all that a tree declares."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import LEVELS
from agentdebt.code.places import Entity, place_of
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import Source
from agentdebt.core.git.command import original

# A level, whether places count, and the place.
_Shelf = tuple[str, bool, str]


class Candidates:
    """The entities that a set of files declares, in each scope."""

    def __init__(self, language: Language, facts: Mapping[str, Facts]) -> None:
        """Take each blob's `DeclaredNames`."""
        self._language, self._facts = language, facts
        self._files: dict[str, Source] = {}  # by path, as is the next
        self._names: dict[str, Facts] = {}
        # By scope, shelf and name: the number of files that declare it, if any do.
        self._declared = {scope: defaultdict[_Shelf, Counter[str]](Counter) for scope in SCOPES}

    def update(self, removed: Iterable[Source], added: Iterable[Source]) -> None:
        """Remove and add files. A new version mostly declares what the old one did."""
        gone = {file.path: file for file in removed}
        new: dict[tuple[str, _Shelf], list[str]] = defaultdict(list)  # by role and shelf
        for file in added:
            old, names = gone.pop(file.path, None), self._facts[file.blob]
            if old and old.role == file.role and self._names[file.path] == names:
                self._files[file.path] = file
                continue
            if old:
                self._remove(old)
            self._files[file.path], self._names[file.path] = file, names
            for shelf, declared in self._shelves(file.path):
                new[file.role, shelf] += declared
        for (role, shelf), declared in new.items():
            for counts in self._counts(role, shelf):
                counts.update(declared)
        for file in gone.values():
            self._remove(file)

    def files(self) -> list[Source]:
        """Return the files in git's order."""
        return [self._files[path] for path in sorted(self._files, key=_git_order)]

    def others(
        self, scope: str, level: str, placed: bool, touched: set[Entity], dropped: Collection[str]
    ) -> int:
        """Count the entities that are not `touched`, nor declared only in the `dropped` files."""
        declared, kind = self._declared[scope], (level, placed)

        def files_with(entity: Entity) -> int:
            place, name = entity
            return names[name] if (names := declared.get((*kind, place))) else 0

        hidden = Counter(
            (shelf[2], name)
            for path in dropped
            if (file := self._files.get(path)) and file.role in SCOPES[scope]
            for shelf, names in self._shelves(path)
            if shelf[:2] == kind
            for name in names
        )
        gone = {entity for entity, files in hidden.items() if files == files_with(entity)}
        everything = sum(len(names) for shelf, names in declared.items() if shelf[:2] == kind)
        return everything - sum(files_with(entity) > 0 for entity in touched | gone)

    def _remove(self, file: Source) -> None:
        for shelf, declared in self._shelves(file.path):
            for counts, name in product(self._counts(file.role, shelf), declared):
                if files := counts.pop(name) - 1:
                    counts[name] = files
        del self._files[file.path], self._names[file.path]

    def _counts(self, role: str, shelf: _Shelf) -> list[Counter[str]]:
        """Return a shelf's tally in each scope that has this role."""
        return [self._declared[scope][shelf] for scope, roles in SCOPES.items() if role in roles]

    def _shelves(self, path: str) -> Iterator[tuple[_Shelf, list[str]]]:
        """Yield what a file declares, under the names that its path gives."""
        facts, language = self._names[path], self._language
        if isinstance(facts, str) or not facts["package"]:
            return
        named = {level: [language.named(name, path) for name in facts[level]] for level in LEVELS}
        root = language.source_root(path, named["package"][0])
        for level, names in named.items():
            yield (level, False, ""), names
            yield (level, True, place_of(language, root, level)), names


def _git_order(path: str) -> bytes:
    return original(path) if "\\" in path else path.encode()
