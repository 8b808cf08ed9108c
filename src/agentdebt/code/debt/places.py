"""Where the methods of changed files stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from agentdebt.code.analyzers.violations import spans_of
from agentdebt.code.languages.outline import ClassPart
from agentdebt.code.sources import FileChange, Source, Sources, sides


def entities_in(sources: Sources, file: Source) -> Iterator[tuple[str, range]]:
    """Yield a file's classes and then its methods, each with its lines."""
    outline = sources.outline(file.blob)
    for name, lines in spans_of(outline) if outline else []:
        yield sources.language.named(name, file.path), lines


def places_of_methods(
    sources: Sources, changes: Sequence[FileChange]
) -> dict[str, tuple[str, int, int]]:
    """Map the name of each method in the changed files to its path, first line and definitions.

    That is its place after the change, if it still has one. Of several overloads it is the first
    whose text is new.
    """
    places: dict[str, tuple[str, int, int]] = {}
    removed, added = sides(changes)
    old = {part.text for file in removed for part in _parts(sources, file)}
    for files in (removed, added):
        found = [(file.path, part) for file in files for part in _parts(sources, file)]
        own = defaultdict(list)
        for path, (owner, _, _, lines, _) in sorted(found, key=lambda each: each[1].text in old):
            name = sources.language.named(f"{owner.type}#{owner.method}", path)
            own[name].append((path, lines.start))
        places |= {name: (*each[0], len(each)) for name, each in own.items()}
    return places


def _parts(sources: Sources, file: Source) -> list[ClassPart]:
    outline = sources.outline(file.blob)
    return [part for part in outline.parts if part.owner.method] if outline else []
