"""The files that a whole-repository tool is shown, by the rules that all analyzers follow."""

import tempfile
from collections.abc import Collection, Iterable
from functools import cache

from agentdebt.code.patch import Patch
from agentdebt.code.sources import Source, Sources, sides
from agentdebt.core.git.command import ISOLATED, git


class ScannedFiles:
    """Picks the source files of a tree that can be parsed, and remembers those that cannot."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.unparsable: dict[Source, str] = {}  # those met so far
        self.content = sources.store.read
        self.of = cache(self._of)
        self.tree = cache(_tree_id)

    def patched(self, patch: Patch) -> frozenset[Source]:
        """Return the files that can be read after a patch."""
        removed, added = sides(patch.changes)
        return self.of(patch.parent).difference(removed) | self._parsable(added)

    def has_class(self, file: Source) -> bool:
        return bool(self.sources.class_count(file.blob))

    def entity_at(self, file: Source, line: int | None) -> str:
        """Return the name of the method or class that holds the line, or nothing if none does."""
        outline = self.sources.outline(file.blob)
        assert outline
        spans = outline.classes + [(part.owner, part.lines) for part in outline.parts]
        holders = [owner for owner, lines in spans if line in lines]
        entity = [*holders[-1].entities()][-1][1] if holders else ""
        return self.sources.language.named(entity, file.path)

    def _of(self, tree: str) -> frozenset[Source]:
        return self._parsable(self.sources.of(tree))

    def _parsable(self, files: Collection[Source]) -> frozenset[Source]:
        parsable = frozenset(f for f in files if self.sources.class_count(f.blob) is not None)
        self.unparsable |= {f: self.sources.why_unread(f.blob) for f in files if f not in parsable}
        return parsable


def _tree_id(files: Iterable[Source]) -> str:
    """Return the id of the git tree that holds just these files.

    It is built in a temporary repository, since the project's store is another job's output.
    """
    entries = "".join(f"100644 {file.blob}\t{file.path}\0" for file in files).encode()
    kind = "sha1" if entries.index(b"\t") == len("100644 ") + 40 else "sha256"
    with tempfile.TemporaryDirectory() as folder:
        git("init", "--template=", f"--object-format={kind}", folder, env=ISOLATED)
        git("-C", folder, "update-index", "-z", "--index-info", stdin=entries)
        return git("-C", folder, "write-tree", "--missing-ok").decode().strip()
