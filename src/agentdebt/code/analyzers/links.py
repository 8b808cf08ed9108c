"""What a state's files and classes refer to, once a language has resolved their names."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from agentdebt.code.sources import Source


class Type(NamedTuple):
    """A class, with the file that declares it."""

    name: str  # as the file's facts spell it
    path: str | None  # None for one of a library


class LinkedClass(NamedTuple):
    """The types that a class extends, implements and uses."""

    superclasses: frozenset[Type]  # other than the root of all classes
    interfaces: frozenset[Type]
    uses: frozenset[Type]  # other than itself and the standard library's


class LinkedFile(NamedTuple):
    """A file's classes, with all their names resolved."""

    package: str
    classes: dict[Type, LinkedClass]
    depends_on: frozenset[str]  # the paths of other files


class Resolver(Protocol):
    """Resolves the names in a set of files, and again only where a change can matter."""

    def put(self, path: str, blob: str | None) -> None:
        """Add or replace a file, or remove it if it has no blob."""

    def relink(self) -> dict[str, LinkedFile | None]:
        """Return by path the files whose links may have changed since the last call.

        A file that is gone has None.
        """


def blobs_after(removed: list[Source], added: list[Source]) -> dict[str, str | None]:
    """Return the blob that each changed path has after a change, or None if its file is gone."""
    return dict.fromkeys(file.path for file in removed) | {file.path: file.blob for file in added}


def files_of(types: Iterable[Type]) -> frozenset[str]:
    """Return the paths of the files that declare these types."""
    return frozenset(each.path for each in types if each.path)
