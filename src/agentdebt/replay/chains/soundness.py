"""Whether merging has broken a file: it no longer parses, or uses a name that it has lost."""

from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from agentdebt.code.refusal import refusal_of
from agentdebt.code.sources import FileChange, Source, Sources


class Merged(NamedTuple):
    """A model's version of a file, with the versions that someone wrote as they are, as blobs."""

    blob: str
    human: str | None
    written: frozenset[str]


class Soundness:
    """Judges one project's merged files, each by itself and so without the files that use it."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._undefined: dict[str, frozenset[str] | None] = {}
        self._parses = cache(self._parse)
        self._blobs: dict[bytes, str] = {}  # by a hash of their content

    def blobs_of(self, contents: Sequence[bytes]) -> list[str]:
        """Return the contents' blobs, after storing those that are new."""
        keys = [sha256(content).digest() for content in contents]
        new = {k: own for k, own in zip(keys, contents, strict=True) if k not in self._blobs}
        self._blobs.update(zip(new, self._sources.store.write_all(new.values()), strict=True))
        return [self._blobs[key] for key in keys]

    def broken(self, files: Sequence[Merged]) -> set[Merged]:
        """Return the files that do not parse, or use a name that merging has left undefined."""
        self._look_at(own.blob for own in files)
        unparsed = [own for own in files if self._undefined[own.blob] is None]
        suspects = {own: _others(own) for own in files if self._undefined[own.blob]}
        self._look_at(blob for others in suspects.values() for blob in others)
        return {own for own in unparsed if not self._parses(own.blob, own.human)} | {
            own
            for own, others in suspects.items()
            if self._names(own.blob).difference(*map(self._names, others))
        }

    def _names(self, blob: str) -> frozenset[str]:
        return self._undefined[blob] or frozenset()

    def _parse(self, blob: str, human: str | None) -> bool:
        sides = (Source("", own, "production") if own else None for own in (human, blob))
        return not refusal_of(self._sources, FileChange(*sides))

    def _look_at(self, blobs: Iterable[str]) -> None:
        new = {blob: self._sources.read(blob) for blob in blobs if blob not in self._undefined}
        self._undefined |= self._sources.language.undefined_names(new)


def _others(file: Merged) -> list[str]:
    return [*file.written, *filter(None, [file.human])]
