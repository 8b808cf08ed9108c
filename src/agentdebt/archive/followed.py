"""The versions of files that a model's history can meet between the bases and the releases.

They do not depend on how any merge turns out, so they serve every variant of a history.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from agentdebt.core.git.store import File
from agentdebt.replay.chains.steps import Step, along, apply_edits


@dataclass
class _Line:
    files: dict[str, str] = field(default_factory=dict)  # the human's blobs, by path
    paths: set[str] = field(default_factory=set)  # those that are followed

    def copy(self) -> Self:
        return type(self)(dict(self.files), set(self.paths))

    def follow(self, paths: Collection[str]) -> Iterator[File]:
        """Follow these paths from here on, and return the files that they have now."""
        self.paths.update(paths)
        return (File(path, self.files[path]) for path in sorted(paths) if path in self.files)


def followed_files(steps: Sequence[Step], patched: Mapping[str, Collection[str]]) -> Iterator[File]:
    """Yield each version of the fixes' and the patches' files, from their landing on.

    `patched` has the paths that any model changes, by issue.
    """
    for position, line in along({at: step.parent for at, step in enumerate(steps)}, _Line):
        step = steps[position]
        met = (edit for edit in step.edits if step.issue or not line.paths.isdisjoint(edit[:2]))
        paths = {path for edit in met for path in edit[:2] if path}
        paths.update(patched.get(step.issue or "", ()))
        yield from line.follow(paths)
        apply_edits(line.files, step.edits)
        yield from line.follow(paths)
